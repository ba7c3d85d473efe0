"""Real transcripts, sent by `catchup push` and read back through the REST API."""

from collections import Counter

import pytest

FOLDERS = ("*/codex", "*/pi", "*/gemini", "*/copilot", "*/opencode", "cctrace")


class Reading:
    def __init__(self, api):
        self.api = api
        self.sessions = self.get("/api/sessions", limit=200)["sessions"]

    def get(self, path, **query):
        response = self.api.get(path, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def session(self, prefix):
        [found] = [each for each in self.sessions if each["sourceId"].startswith(prefix)]
        return self.get(f"/api/sessions/{found['id']}")

    def threads(self, prefix, kind):
        return [thread for thread in self.session(prefix)["threads"] if thread["kind"] == kind]

    def main(self, prefix):
        [thread] = self.threads(prefix, "main")
        return thread

    def rail(self, prefix, kind):
        nodes = self.get(f"/api/sessions/{self.session(prefix)['id']}/rail")["nodes"]
        return [node for node in nodes if node["kind"] == kind]


@pytest.fixture(scope="module")
def read(corpus, hub):
    person = hub.person()
    person.run("push", *(folder for pattern in FOLDERS for folder in corpus.glob(pattern)))
    return Reading(person.api)


def test_every_session_is_found_and_none_is_damaged(read):
    agents = Counter(session["agent"] for session in read.sessions)
    assert agents == {"codex": 9, "pi": 3, "gemini": 4, "copilot": 4, "opencode": 1, "cctrace": 4}
    assert {read.session(session["sourceId"])["damagedLines"] for session in read.sessions} == {0}


@pytest.mark.parametrize(
    ("prefix", "tool_calls", "output_tokens"),
    [
        ("019a085e", 18, 14_976),
        ("019d6f34", 43, 7_945),
        ("019e7584", 0, 5),
        ("01a011e2", 2, 177),
        ("d703a1a9", 391, 83_156),
        ("f7cc36c0", 4, 1_380),
        ("ses_1fc4b59e", 10, 1_480),
    ],
)
def test_tool_calls_and_output_tokens(read, prefix, tool_calls, output_tokens):
    main = read.main(prefix)
    assert (main["counts"]["toolCalls"], main["usage"]["outputTokens"]) == (tool_calls, output_tokens)


def test_repeated_totals_and_a_forks_replay_are_not_counted(read):
    assert read.main("019a085e")["usage"]["totalTokens"] == 230_731
    assert read.main("019e7584")["usage"]["totalTokens"] == 29_259
    assert read.session("019e7584")["originId"] == read.session("019e7583")["id"]


@pytest.mark.parametrize(("prefix", "linked"), [("f7cc36c0", 1), ("fc7a4387", 3), ("198gwlu1", 3)])
def test_subagents_are_linked_to_different_calls(read, prefix, linked):
    calls = [
        thread["spawnMessageId"] for thread in read.threads(prefix, "subagent") if thread["spawnMessageId"]
    ]
    assert len(calls) == len(set(calls)) == linked


def test_the_trace_with_five_models(read):
    [thread] = read.session("fab1e000")["threads"]
    assert (thread["usage"]["requests"], thread["usage"]["outputTokens"]) == (44, 43_681)
    assert (thread["counts"]["superseded"], thread["counts"]["compactions"]) == (4, 0)
    assert (len(thread["models"]), thread["models"][0]["model"]) == (5, "claude-fable-5")
    epochs = [
        node["model"].removeprefix("claude-").removesuffix("-20251001")
        for node in read.rail("fab1e000", "epoch")
    ]
    assert epochs == ["fable-5", "opus-4-8", "opus-4-6", "sonnet-5", "haiku-4-5", "fable-5"]
    assert len(read.rail("fab1e000", "superseded")) == 4
    turns = read.rail("fab1e000", "turn")
    assert sum(turn.get("unattributed", False) for turn in turns) == 2
    # Of cctrace's 63 visible turns, 10 are the harness's system entries, which are not messages here.
    assert len(turns) == 63 - 10


def test_the_trace_with_a_compaction(read):
    assert sum(len(read.session(prefix)["threads"]) for prefix in ("1pwkb8a1", "198gwlu1")) == 11
    main = read.main("198gwlu1")
    assert (main["usage"]["requests"], main["usage"]["outputTokens"]) == (29, 22_904)
    assert (main["counts"]["superseded"], main["counts"]["compactions"]) == (4, 1)
    [boundary] = read.rail("198gwlu1", "compaction")
    assert [boundary["compaction"][name] for name in ("mode", "turnsBefore", "turnsAfter")] == ["fold", 45, 4]
    assert sum(turn.get("unattributed", False) for turn in read.rail("198gwlu1", "turn")) == 1


def test_the_trace_of_chat_completions(read):
    [thread] = read.session("trace-kimi")["threads"]
    assert (thread["usage"]["requests"], thread["usage"]["outputTokens"]) == (4, 251)
    turns = read.rail("trace-kimi", "turn")
    assert [turn["messageKind"] for turn in turns] == [
        "prompt",
        "reply",
        "prompt",
        "tool",
        "reply",
        "prompt",
        "reply",
    ]
    assert not any(turn.get("unattributed") for turn in turns)
