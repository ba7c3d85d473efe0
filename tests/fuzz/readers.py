"""Fuzzes one reader: `uv run --with atheris python -m tests.fuzz.readers codex -max_total_time=120`."""

import ast
import os
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sessions_app"]):
    from sessions_app.readers import READERS
    from tests.readers.reading import read

from tests.fuzz.mutations import mutate
from tests.readers.samples import WRITERS, eventful


def samples(format):
    """Written ones, and stretches of the real ones under CATCHUP_TEST_CORPUS."""
    transcripts = [eventful(name, turns=4) for name, writer in WRITERS.items() if writer().format == format]
    transcripts += [each.fork().prompt("Again").reply("Ok.") for each in transcripts if hasattr(each, "fork")]
    yield from ((each.path, bytes(each)) for each in transcripts)
    corpus = os.environ.get("CATCHUP_TEST_CORPUS")
    for path in sorted(Path(corpus).glob(f"*/{format}/**/*.jsonl")) if corpus else ():
        lines = [line for line in path.read_bytes().splitlines(keepends=True) if len(line) < 30_000]
        for start in range(0, len(lines), 200):
            yield str(path), b"".join(lines[:1] + lines[start + 1 : start + 25])


def vocabulary(format):
    """The short strings in the reader's source: its record types, field names and markers."""
    folder = Path("sessions_app/readers")
    trees = (ast.parse(path.read_text()) for path in [*(folder / format).glob("*.py"), folder / "calls.py"])
    constants = (node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant))
    texts = [value for value in constants if isinstance(value, str)]
    return sorted({word for text in texts for word in (text, *text.split()) if len(word) < 50})


def main(format, *options):
    files, words = list(samples(format)), vocabulary(format)

    def try_one(seed):
        choices = atheris.FuzzedDataProvider(seed)

        def pick(number):
            return choices.ConsumeIntInRange(0, number - 1)

        path, data = files[pick(len(files))]
        data = READERS[format].redact(mutate(data, pick, lambda: choices.ConsumeUnicode(pick(20)), words))
        whole, pieces = (read(format, data, cuts, path=path) for cuts in ((), [pick(256) for _ in range(3)]))
        assert whole.everything == pieces.everything
        assert (whole.damaged, whole.unknown) == (pieces.damaged, pieces.unknown)

    atheris.Setup([sys.argv[0], "-timeout=10", "-len_control=0", "-max_len=256", *options], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
