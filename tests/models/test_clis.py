import asyncio
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from summaries_app import backends
from summaries_app.backends.base import Choice, ModelError, UnusableSetting
from tests.models.installs import CLIS, REAL, write
from tests.models.test_contract import PROMPT, failure_of
from tests.standin import HANG, Answer

only_fakes = pytest.mark.skipif(bool(REAL), reason="only a fake reports how it was run")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_nothing_is_left(run):
    deadline = time.monotonic() + 20
    while not all(map(has_ended, run["pids"])) or Path(run["cwd"]).exists():
        assert time.monotonic() < deadline, "A process or its folder outlived the call."
        time.sleep(0.02)


@only_fakes
@pytest.mark.parametrize("name", [*CLIS, "custom"])
def test_a_cli_gets_none_of_the_hubs_secrets_and_leaves_nothing_behind(name, machine, model):
    for variable in ("CATCHUP_MODEL_KEY", "CATCHUP_SECRET_KEY", "CATCHUP_TOKEN", "PGPASSWORD", "BANK_PIN"):
        machine.setenv(variable, "hub-secret")
    asyncio.run(backends.complete(machine.install(name, key="hub-secret"), PROMPT))
    run = model.calls[0].body["run"]
    assert "hub-secret" not in str(run)
    assert not {"DATABASE_URL", "REDIS_URL"} & set(run["environment"])
    assert PROMPT.text not in str(run["arguments"])
    assert Path(run["cwd"]).name.startswith("catchup-summary-")
    assert_nothing_is_left(run)


def test_cancelling_kills_the_whole_process_group(machine, model):
    async def leave():
        task = asyncio.create_task(backends.complete(machine.install("custom"), PROMPT))
        await asyncio.to_thread(model.wait_for, 1)
        task.cancel()

    model.default = HANG
    asyncio.run(leave())
    assert_nothing_is_left(model.calls[0].body["run"])


def test_a_command_does_not_outlive_a_killed_worker(machine, model):
    model.default = HANG
    command = machine.install("custom").command
    worker = subprocess.Popen(
        [
            *(sys.executable, "-c"),
            "import asyncio, sys; from summaries_app.backends import Choice, Prompt, complete;"
            "choice = Choice(backend='custom', model='', command=sys.argv[1]);"
            "asyncio.run(complete(choice, Prompt('', '', {})))",
            command,
        ]
    )
    try:
        [call] = model.wait_for(1)
    finally:
        worker.kill()
        worker.wait()
    assert_nothing_is_left(call.body["run"])


def test_a_custom_commands_values_stay_single_arguments(machine, model):
    choice = replace(machine.install("custom"), model="a b; touch c", effort="low")
    asyncio.run(
        backends.complete(replace(choice, command="summarise -m {model} --think={effort} '$HOME'"), PROMPT)
    )
    assert model.calls[0].body["run"]["arguments"] == ["-m", "a b; touch c", "--think=low", "$HOME"]


def test_json_in_a_code_block_is_unwrapped(machine, model):
    model.default = Answer('```json\n{"ok": true}\n```')
    assert asyncio.run(backends.complete(machine.install("custom"), PROMPT)).text == '{"ok": true}'


def test_endless_output_is_refused_by_name():
    assert "MAX_MODEL_REPLY_BYTES" in str(failure_of(Choice(backend="custom", model="", command="yes")))


@pytest.mark.parametrize("command", ["", "'unclosed", "no-such-program"])
def test_an_unusable_command_is_named(command):
    with pytest.raises(UnusableSetting, match="CATCHUP_MODEL_COMMAND"):
        backends.BACKENDS["custom"].destination(Choice(backend="custom", model="", command=command))


def test_gemini_is_kept_from_reading_a_path_and_quotes_still_match(machine, model):
    model.default = lambda call: Answer({"quote": call.text.splitlines()[-1]})
    reply = asyncio.run(backends.complete(machine.install("gemini"), replace(PROMPT, text="see @notes.txt")))
    assert "see \\@notes.txt" in model.calls[0].text
    assert reply.text == '{"quote": "see @notes.txt"}'


@pytest.mark.parametrize("name", CLIS)
def test_each_cli_lists_its_models(name, machine):
    choice = machine.install(name)
    (machine.home / ".codex/config.toml").unlink(missing_ok=True)
    machine.setenv("COPILOT_PROVIDER_BASE_URL", "")
    offers = asyncio.run(backends.discover(choice))
    assert any(offer.efforts for offer in offers) == (name != "gemini")
    assert not {"dark", "provider/model"} & {offer.model for offer in offers}


def test_a_list_that_is_not_the_providers_is_not_offered(machine):
    with pytest.raises(ModelError, match="cannot list"):
        asyncio.run(backends.discover(machine.install("codex")))


def test_an_old_cli_is_told_to_update(machine):
    script = "#!/bin/sh\necho \"error: unknown option '--safe-mode'\" >&2; exit 1\n"
    write(machine.home / "bin/claude", script).chmod(0o755)
    failure = failure_of(Choice(backend="claude", model="haiku"))
    assert failure.permanent
    assert "Update it" in str(failure)
