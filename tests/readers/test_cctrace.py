import json

import pytest
import zstandard

from sessions_app.models import Segment, Session
from sessions_app.transcript.values import Compaction, Kind
from tests.readers.samples import chat
from tests.readers.shown import entries, spent, steps, story
from tests.transcripts.cctrace import Trace, events, text


def stored():
    return b"".join(zstandard.decompress(segment.data) for segment in Segment.objects.all())


def test_credentials_in_headers_urls_other_traffic_and_damaged_lines_are_never_stored(owner):
    trace = Trace().prompt("hi").reply("ok")
    trace.exchange(
        "https://auth.example/token?key=url-credential", {"refresh": "body-credential"}, {"body": {}}
    )
    data = bytes(trace)
    receipt = owner.send(trace.path, data + data[: data.index(b'"body"')] + b"\n", format="cctrace")
    assert b"credential" not in stored()
    assert b"cookie" not in stored()
    assert (receipt.damaged_lines, spent(Session.objects.get()).requests) == (1, 1)


@pytest.mark.parametrize("in_a_call", [False, True])
def test_a_secret_split_between_deltas_is_neither_shown_nor_stored(owner, in_a_call):
    secret = "ghp_" + "Zq7Rt2Lm9Xw4Kp8Vb3Nc6Hd1Jf5Gs0Ya2Ue7"
    trace = Trace().prompt("hi")
    session = owner.push(trace.shell(f"login {secret}") if in_a_call else trace.reply(f"login {secret}"))
    assert entries(session)[1].text.startswith("login ")
    assert b"Kp8V" not in stored() + repr(entries(session)).encode()
    assert b"text_delta" not in stored()
    assert spent(session).output_tokens == 10


def test_notices_that_shift_the_history_change_nothing(owner):
    trace = Trace().prompt("one").reply("1")
    trace.history.insert(1, {"role": "system", "content": "A notice."})
    trace.prompt("two").reply("2").history.pop(1)
    session = owner.push(trace.prompt("three").reply("3"))
    assert story(session) == [
        "prompt: one",
        "reply: 1",
        "prompt: two",
        "reply: 2",
        "prompt: three",
        "reply: 3",
    ]
    assert [entry.request for entry in entries(session)[1::2]] == [record["id"] for record in trace.records]


def test_replies_from_before_the_trace_began_are_unattributed(owner):
    trace = chat(Trace(), 2)
    del trace.records[0]
    assert [entry.detail.unattributed for entry in entries(owner.push(trace))] == [False, True, False, False]


def test_exchanges_out_of_order_are_attributed_all_the_same(owner, teammate):
    trace = Trace().prompt("one").shell("ls", "a.py").reply("1").prompt("two").reply("2")
    in_order = entries(owner.push(trace))
    trace.records.reverse()
    reversed_order = entries(teammate.push(trace))
    for one, other in zip(in_order, reversed_order, strict=True):
        assert (one.key, one.request, one.tool, one.output) == (
            other.key,
            other.request,
            other.tool,
            other.output,
        )


def test_a_second_trace_of_a_resumed_session_adds_only_what_is_new(owner):
    trace = Trace().prompt("one").shell("ls").reply("1")
    before = entries(session := owner.push(trace))
    trace.records.clear()
    owner.send("/traces/later.jsonl", bytes(trace.prompt("two").reply("2")), format="cctrace")
    assert [(each.id, each.request) for each in entries(session)[:3]] == [
        (each.id, each.request) for each in before
    ]
    assert story(session)[3:] == ["prompt: two", "reply: 2"]


def test_a_fold_keeps_its_tail_once_and_records_the_collapse(owner):
    session = owner.push(chat(Trace(), 8).compact(keep=3).prompt("Go on").reply("Going."))
    boundary, summary, *rest = entries(session)[16:]
    assert boundary.detail.compaction == Compaction("fold", None, 15, 5, 100, 100)
    assert boundary.detail.exchange
    assert (summary.kind, [entry.text for entry in rest]) == (Kind.CONTINUATION, ["Go on", "Going."])


def test_a_summary_is_known_by_its_place_whatever_its_words(owner):
    trace = chat(Trace(), 8).rewind_to(0).prompt("Earlier, in short.").reply("Going.")
    assert story(owner.push(trace))[16:] == [
        "compaction: ",
        "continuation: Earlier, in short.",
        "reply: Going.",
    ]


def test_a_conversation_that_speaks_again_was_not_compacted(owner):
    trace = chat(Trace(), 8)
    trace.now = trace.beside().prompt("Something else").reply("Aside.").now
    session = owner.push(trace.prompt("Go on").reply("Going."))
    assert session.threads.get().compactions == 0
    assert [line for line in story(session) if line[0] != "["][15:] == [
        "reply: answer to question 7",
        "notice: A separate conversation ran here",
        "prompt: Go on",
        "reply: Going.",
    ]


def test_commands_read_as_typed_and_their_expansions_are_not_prompts(owner):
    def command(name):
        return text(f"<command-name>/{name}</command-name><command-args>x</command-args>")

    trace = Trace().user(
        command("clear"), text("<local-command-stdout></local-command-stdout>"), text("Hello")
    )
    trace.reply("Hi.").user(command("review"), text("Review the following, carefully.")).reply("Fine.")
    expected = ["command: /clear x", "prompt: Hello", "reply: Hi.", "command: /review x", "reply: Fine."]
    assert story(owner.push(trace)) == expected


def test_a_failed_request_and_its_retry_share_one_prompt(owner):
    session = owner.push(Trace().prompt("Go").api_error("Overloaded").send(None).reply("Gone."))
    assert story(session) == [
        "prompt: Go",
        "error: HTTP 529: Overloaded",
        "error: The request got no response",
        "reply: Gone.",
    ]
    assert (spent(session).requests, spent(session).errors) == (3, 2)


def test_sessions_never_merge_and_utility_calls_stand_apart(owner):
    trace = Trace()
    trace.beside().prompt("hi").reply("#", max_tokens=1)
    trace.beside().prompt("hi").reply("A title", tools=[], system="Generate a short title for this.")
    trace.prompt("hi").reply("ok").beside("second").prompt("hi").reply("ok")
    owner.push(trace)
    first, second = (Session.objects.get(source_id=each) for each in (trace.session_id, "second"))
    assert sorted(first.threads.values_list("kind", flat=True)) == ["main", "utility", "utility"]
    assert story(first) == story(second) == ["prompt: hi", "reply: ok"]


def test_subagents_with_one_prompt_pair_with_their_calls_in_order(owner):
    calls = [
        {"type": "tool_use", "id": f"call{n}", "name": "Agent", "input": {"prompt": "Look"}} for n in range(2)
    ]
    trace = Trace().prompt("Fan out").answer(*calls)
    for agent in ("b", "a"):
        trace.now = trace.beside(**{"x-claude-code-agent-id": agent}).prompt("Look").reply("Seen.").now
    session = owner.push(trace)
    assert [session.threads.get(key=key).spawn_message_id for key in "ba"] == [
        step.id for step in steps(session)
    ]


def test_slimmed_exchanges_are_read_with_the_history_of_the_one_they_name(owner):
    trace = chat(Trace(), 3).slim(0, keeper=2).slim(1, keeper=2)
    session = owner.push(trace)
    assert [entry.request for entry in entries(session)[1::2]] == [record["id"] for record in trace.records]
    assert spent(session).output_tokens == 30


def test_a_streamed_chat_completion_counts_its_last_usage_and_its_cached_tokens_once(owner):
    url, messages = "https://api.example/v1/chat/completions", [{"role": "system", "content": "Be brief."}]
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 80}}
    call = {"index": 0, "id": "c1", "function": {"name": "bash", "arguments": '{"comm'}}
    deltas = [{"tool_calls": [call]}, {"tool_calls": [{"index": 0, "function": {"arguments": 'and":"ls"}'}}]}]
    stream = events(*({"choices": [{"delta": each}], "usage": {"completion_tokens": 1}} for each in deltas))
    messages.append({"role": "user", "content": "List"})
    trace = Trace().exchange(
        url, {"messages": [*messages]}, {"bodyRaw": stream + events({"choices": [], "usage": usage})}
    )
    whole = {"id": "c1", "function": {"name": "bash", "arguments": json.dumps({"command": "ls"})}}
    messages += [
        {"role": "assistant", "tool_calls": [whole]},
        {"role": "tool", "tool_call_id": "c1", "content": "a.py"},
    ]
    trace.exchange(url, {"messages": messages}, {"body": {"choices": [{"message": {"content": "One."}}]}})
    session = owner.push(trace)
    assert story(session) == ["prompt: List", "tool: ls", "reply: One."]
    assert (steps(session)[0].output, steps(session)[0].detail.unattributed) == ("a.py", False)
    assert (spent(session).input_tokens, spent(session).cache_read_tokens, spent(session).output_tokens) == (
        100,
        80,
        7,
    )


def test_a_streamed_response_of_the_responses_api(owner):
    items = [{"role": "user", "content": [text(words)]} for words in ("<environment_context>x", "Hello")]
    reply = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Hi."}]}
    completed = {"model": "gpt-5", "output": [], "usage": {"input_tokens": 9, "output_tokens": 2}}
    stream = events(
        {"type": "response.output_text.delta", "delta": "Hi."},
        {"type": "response.output_item.done", "item": reply},
        {"type": "response.completed", "response": completed},
    )
    trace = Trace().exchange(
        "https://api.example/responses", {"input": items}, {"bodyRaw": stream}, **{"Session-Id": "s1"}
    )
    session = owner.push(trace)
    assert (session.source_id, story(session), spent(session).total_tokens) == (
        "s1",
        ["prompt: Hello", "reply: Hi."],
        11,
    )
