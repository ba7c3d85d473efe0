import pytest

from tests.readers.shown import spent, steps, story
from tests.transcripts.copilot import Copilot


def test_input_tokens_are_unknown_until_a_shutdown_gives_them(owner):
    copilot = Copilot().prompt("one").reply("1")
    assert spent(owner.push(copilot)).input_tokens is None
    usage = spent(owner.push(copilot.shutdown(input=500, output=10)))
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (1, 500, 10)


@pytest.mark.parametrize("second", [{"input": 1200, "output": 20}, {"input": 700, "output": 10}])
def test_a_resumed_run_is_counted_once_whether_or_not_its_totals_start_again(owner, second):
    copilot = Copilot().prompt("one").reply("1").shutdown(input=500, output=10)
    usage = spent(owner.push(copilot.add("session.resume").prompt("two").reply("2").shutdown(**second)))
    assert (usage.input_tokens, usage.output_tokens) == (1200, 20)


def test_interleaved_subagents_with_one_prompt_each_have_their_own_call(owner):
    copilot = Copilot().prompt("Fan out")
    children = [copilot.call("task", {"prompt": "Look", "agent_type": "explore"}).call_id for _ in range(2)]
    for copilot.agent_id in reversed(children):
        copilot.add("subagent.started", toolCallId=copilot.agent_id, agentName="explore").prompt("Look")
    for copilot.agent_id in children:
        copilot.reply(copilot.agent_id)
    session = owner.push(copilot)
    for child, call in zip(children, steps(session), strict=True):
        assert story(session, child) == ["brief: Look", f"reply: {child}"]
        assert session.threads.get(key=child).spawn_message_id == call.id


def test_a_rewind_takes_lines_out_of_the_file(owner):
    copilot = Copilot().prompt("one").reply("1")
    kept = len(copilot.records)
    owner.push(copilot.prompt("two").reply("2"))
    del copilot.records[kept:]
    session = owner.push(copilot.add("session.info", infoType="rewind", message="Rewound."), rewrite=True)
    assert story(session) == ["prompt: one", "reply: 1", "[prompt: two]", "[reply: 2]", "notice: Rewound."]


def test_a_question_lists_its_choices(owner):
    [step] = steps(
        owner.push(Copilot().prompt("Go").call("ask_user", {"question": "Which?", "choices": ["A", "B"]}))
    )
    assert (step.tool.action, step.tool.status, step.body) == ("ask", "running", "Which?\n- A\n- B")
