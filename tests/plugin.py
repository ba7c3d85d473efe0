"""Gives each run real PostgreSQL and Redis servers and a scratch home, before Django's settings load."""

import os
import re
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from catchup.server import embedded
from catchup.server.paths import cache_dir

pytest_plugins = ["tests.running", "tests.browser"]

AGENTS = ("claude", "codex", "gemini", "copilot", "pi")
# Whatever could point a test at the developer's own hub, transcripts or model accounts.
PERSONAL = re.compile(
    r"CATCHUP_(?!TEST_|CACHE_DIR)|XDG_|CLAUDE|ANTHROPIC|CODEX|OPENAI|GEMINI|COPILOT|OPENCODE|PI_|.*_API_KEY$"
)
NOT_DURABLE = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    stack = ExitStack()
    early_config.add_cleanup(stack.close)
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="catchup-test-")))
    _isolate(scratch)
    # xdist workers share the run's PostgreSQL, with a database each. Redis's channels ignore its
    # database number, so each worker needs a server.
    if os.environ.get("REDIS_URL") == os.environ.get("CATCHUP_TEST_OWN_REDIS"):
        os.environ.pop("REDIS_URL", None)
    servers = stack.enter_context(embedded.servers(scratch, os.environ, NOT_DURABLE))
    if "REDIS_URL" not in os.environ:
        os.environ["CATCHUP_TEST_OWN_REDIS"] = servers.urls["REDIS_URL"]
    os.environ.update(servers.urls)


def _isolate(scratch):
    os.environ["CATCHUP_CACHE_DIR"] = str(cache_dir())
    for name in [name for name in os.environ if PERSONAL.match(name)]:
        del os.environ[name]
    (scratch / "home").mkdir()
    system = os.defpath.split(os.pathsep)
    os.environ["PATH"] = os.pathsep.join(
        folder
        for folder in os.get_exec_path()
        if folder in system or not any(shutil.which(agent, path=folder) for agent in AGENTS)
    )
    os.environ["HOME"] = str(scratch / "home")
    os.environ["CATCHUP_DATA_DIR"] = str(scratch / "data")


@pytest.fixture(scope="session")
def corpus():
    """A folder of real transcripts."""
    if not os.environ.get("CATCHUP_TEST_CORPUS"):
        pytest.skip("CATCHUP_TEST_CORPUS is not set")
    return Path(os.environ["CATCHUP_TEST_CORPUS"]).resolve(strict=True)
