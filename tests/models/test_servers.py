import asyncio

import pytest
from msgspec.structs import replace

from summaries_app import backends
from summaries_app.backends.base import ContextTooSmall, CutOff, Offer
from tests.models.test_contract import PROMPT, failure_of
from tests.standin import RATE_LIMITED, SERVER_ERROR, Answer, error


@pytest.fixture(params=["openai", "anthropic"])
def choice(request, machine):
    return machine.install(request.param)


def test_the_schema_effort_and_key_are_sent_and_no_tool(choice, model):
    asyncio.run(backends.complete(replace(choice, key="k-1", effort="low"), PROMPT))
    [call] = model.calls
    assert call.schema == PROMPT.schema
    assert "tools" not in call.body
    if choice.backend == "openai":
        assert (call.headers["authorization"], call.body["reasoning_effort"]) == ("Bearer k-1", "low")
    else:
        assert (call.headers["x-api-key"], call.body["output_config"]["effort"]) == ("k-1", "low")


def test_the_machines_own_keys_and_proxy_are_not_used(choice, machine, model):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        machine.setenv(variable, "ambient")
    machine.setenv("HTTP_PROXY", model.origin)
    asyncio.run(backends.complete(choice, PROMPT))
    assert "ambient" not in str(model.calls[0].headers)
    assert model.calls[0].path.startswith("/v1/")


def test_a_rate_limit_says_how_long_to_wait(choice, model):
    model.default = RATE_LIMITED
    assert failure_of(choice).retry_after == 1


@pytest.mark.parametrize(
    "answer", [SERVER_ERROR, Answer(body="<html>"), Answer(body={}), Answer(stop="refusal")]
)
def test_a_fault_is_worth_another_try(choice, model, answer):
    model.default = answer
    assert not failure_of(choice).permanent


def test_an_empty_account_is_not_retried(choice, model):
    model.default = error(429, "Out of quota.", code="insufficient_quota")
    assert failure_of(choice).permanent


def test_a_redirect_is_not_followed(choice, model):
    model.script(Answer(status=307, headers={"Location": f"{model.url}/chat/completions"}))
    assert failure_of(choice).permanent
    assert len(model.calls) == 1


def test_a_cut_off_reply_is_still_billed(choice, model):
    model.default = Answer('{"ok', stop="length", output_tokens=4000)
    failure = failure_of(choice)
    assert isinstance(failure, CutOff)
    assert failure.spent.output_tokens == 4000


def test_a_prompt_that_ollama_shortened_is_not_taken_as_read(machine, model):
    choices = [{"message": {"content": "{}"}}]
    model.default = Answer(
        body={"system_fingerprint": "fp_ollama", "choices": choices, "usage": {"prompt_tokens": 2}}
    )
    assert isinstance(failure_of(machine.install("openai")), ContextTooSmall)


def test_anthropic_lists_each_models_efforts(machine, model):
    effort = {"supported": True, "low": {"supported": True}, "max": {"supported": False}, "xhigh": None}
    model.models = [{"id": "new", "capabilities": {"effort": effort}}, {"id": "old", "capabilities": {}}]
    assert asyncio.run(backends.discover(machine.install("anthropic"))) == [
        Offer("new", ("low",)),
        Offer("old"),
    ]
