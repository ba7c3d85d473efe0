"""What every back end does, with fake CLIs or with the real ones."""

import asyncio

import pytest
from msgspec.structs import replace

from summaries_app import backends
from summaries_app.backends.base import ContextTooSmall, ModelError, Prompt
from summaries_app.ledger.prompt import object_schema
from tests.standin import HANG, RATE_LIMITED, Answer, error

PROMPT = Prompt(
    "Describe it.", "The café’s 日本語 menu; $(reboot) `id`", object_schema(ok={"type": "boolean"})
)


@pytest.fixture(params=backends.BACKENDS)
def choice(request, machine):
    return machine.install(request.param)


def failure_of(choice):
    with pytest.raises(ModelError) as raised:
        asyncio.run(backends.complete(choice, PROMPT))
    return raised.value


def test_the_prompt_arrives_whole_and_the_reply_comes_back_with_its_tokens(choice, model):
    model.default = Answer({"ok": "é"}, input_tokens=321, output_tokens=45)
    long = replace(PROMPT, text=PROMPT.text + " and more" * 20_000)
    reply = asyncio.run(backends.complete(choice, long))
    [call] = model.calls
    assert long.text in call.text
    assert PROMPT.system in call.system + call.text
    assert reply.text == '{"ok": "\\u00e9"}'
    assert reply.model
    assert (reply.input_tokens, reply.output_tokens) == (
        (None, None) if choice.backend == "custom" else (321, 45)
    )


def test_cancelling_closes_the_connection(choice, model):
    async def leave():
        task = asyncio.create_task(backends.complete(choice, PROMPT))
        await asyncio.to_thread(model.wait_for, 1)
        task.cancel()
        await asyncio.wait([task])

    model.default = HANG
    asyncio.run(leave())
    assert model.calls[0].closed.wait(20)


def test_a_model_that_hangs_runs_into_the_timeout(choice, model):
    model.default = HANG
    failure = failure_of(replace(choice, timeout=0.1))
    assert "timeout (0.1 s)" in str(failure)
    assert not failure.permanent


def test_a_rate_limit_is_worth_another_try(choice, model):
    model.default = RATE_LIMITED
    failure = failure_of(choice)
    assert "limiting the rate" in str(failure)
    assert not failure.permanent


def test_a_prompt_that_does_not_fit_is_told_apart(choice, model):
    model.default = error(
        400, "prompt is too long: 9000 tokens > 8192 maximum", code="context_length_exceeded"
    )
    assert isinstance(failure_of(choice), ContextTooSmall)


def test_a_refused_key_is_permanent_and_the_providers_words_are_not_repeated(choice, model):
    model.default = error(401, f"Bad key, for the text {PROMPT.text}", code="authentication_error")
    failure = failure_of(choice)
    assert failure.permanent
    assert "menu" not in str(failure)


def test_it_says_where_a_prompt_would_go(choice, model):
    expected = "summarise" if choice.backend == "custom" else f"127.0.0.1:{model.server_port}"
    assert expected in backends.BACKENDS[choice.backend].destination(choice)
