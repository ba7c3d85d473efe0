import pytest

from sessions_app.transcript import commands, tools
from sessions_app.transcript.commands import Check, Commit
from tests.events.steps import finished, shell


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "cd api && CI=1 uv run --with pytest-cov pytest -q tests/",
        ".venv/bin/python -m pytest -x",
        "python3 -m unittest discover",
        "python manage.py test shop",
        "timeout 120 go test ./...",
        "cargo nextest run",
        "npm run test:unit -- --watch=false",
        "pnpm --filter web test",
        "npx vitest run",
        "bundle exec rspec spec/models",
        "./gradlew :app:testDebugUnitTest",
        "mvn -q clean verify",
        "make -j4 test",
        "scripts/test",
        "docker compose exec -T web pytest",
        "bash -lc 'cd /srv && npm test'",
        "(cd web; yarn test)",
    ],
)
def test_a_test_run_is_recognised(command):
    assert commands.checks(shell(command, exit_code=1)) == {Check.TEST: True}
    assert commands.checks(shell(command)) == {Check.TEST: False}


@pytest.mark.parametrize("command", ["npm run build", "cargo build --release", "make", "npx tsc --noEmit"])
def test_a_build_is_recognised(command):
    assert commands.checks(shell(command, exit_code=2)) == {Check.BUILD: True}


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn pytest .",
        "pip install pytest",
        "cat tests/test_cart.py",
        "test -f setup.py",
        "git commit -m 'Fix it; pytest passes'",
        "cat > run.sh <<'EOF'\npytest\nEOF",
        "pytest --version",
        "pytest > log 2>&1 &",
        "ls build",
        "# pytest is next\nls",
    ],
)
def test_naming_a_runner_is_not_running_it(command):
    assert commands.checks(shell(command, exit_code=1)) == {}


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "failed"),
    [
        ("pytest 2>&1 | tail -5", "2 failed, 10 passed in 1s", 0, True),
        ("pytest 2>&1 | tail -5", "12 passed, 1 xfailed in 1s", 0, False),
        ("go test ./... || true", "--- FAIL: TestCart (0.00s)", 0, True),
        ("cargo test | tail", "test result: ok. 8 passed; 0 failed", 0, False),
        ('npm test; echo "exit code: $?"', "exit code: 1", 0, True),
        ("pytest | grep FAILED", "Exit code 1", 1, False),
        ("pytest && git push", "Exit code 1\n12 passed\nrejected", 1, False),
        ("pytest && git push", "Killed", 137, True),
        ("pytest 2>&1", "test_reports_3_failed\nlogged: 3 failed\n9 passed", 0, False),
    ],
)
def test_the_output_decides_when_the_exit_code_is_another_commands(command, output, exit_code, failed):
    assert commands.checks(shell(command, output, exit_code)) == {Check.TEST: failed}


def test_a_run_with_no_verdict_yet_is_not_a_run():
    assert commands.checks(tools.shell("", "Bash", "pytest")) == {}
    assert commands.checks(shell("pytest", "Command running in background with ID: b1")) == {}


def test_commits_come_from_what_git_printed():
    step = shell("git add . && git commit -m Start && git push", "[main (root-commit) 1a2b3c4] Start\nno", 1)
    assert commands.commits(step) == [Commit("1a2b3c4", "Start")]
    assert commands.commits(shell("git commit -qm 'Be quiet'")) == [Commit("", "Be quiet")]
    assert commands.commits(shell("git commit -qm x", "nothing to commit", 1)) == []
    assert commands.commits(shell("cat commit.log", "[main 1a2b3c4] Start")) == []


def test_a_pull_request_counts_only_when_it_was_opened():
    url = "https://github.com/acme/shop/pull/12"
    assert commands.pull_request(shell("git push && gh pr create --fill", url)) == url
    assert (
        commands.pull_request(finished(tools.other("", "mcp__github__create_pull_request", {}), url)) == url
    )
    assert commands.pull_request(shell("gh pr create", f"a pull request already exists:\n{url}", 1)) == ""
    assert commands.pull_request(shell("gh pr view 12", url)) == ""
