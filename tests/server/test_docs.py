import re
from pathlib import Path

from config import limits

ROOT = Path(__file__).parents[2]
UNITS = {"": 1, " KiB": limits.KIB, " MiB": limits.MIB}


def test_every_limit_is_documented_with_its_value():
    rows = re.findall(r"`(MAX_\w+)` \| ([\d,]+)( .iB)?", (ROOT / "docs/api.md").read_text())
    documented = {name: int(number.replace(",", "")) * UNITS[unit] for name, number, unit in rows}
    assert documented == {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
