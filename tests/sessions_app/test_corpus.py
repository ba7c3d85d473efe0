import pytest

from sessions_app.readers.claude import ClaudeReader

TRUE_VALUES = {
    "ae4a77f8": (242, 49_467),
    "ef958aa1": (40, 22_901),
    "2f7a33aa": (77, 37_272),
    "7acd37a8": (71, 20_797),
    "f852ad25": (35, 3130),
    "0d3a8e6f": (14, 5057),
    "03eb5929": (2, 88),
    "f8814b3b": (0, 0),
}


@pytest.fixture
def load(corpus, owner):
    def load(prefix):
        for path in sorted(corpus.glob("*/claude/projects/**/*.jsonl"), reverse=True):
            if prefix in str(path):
                receipt = owner.send(str(path), path.read_bytes(), hints=ClaudeReader.find_hints(path, []))
                assert (receipt.error, receipt.damaged_lines) == ("", 0)
        sessions = owner.api.get("/api/sessions").json()["sessions"]
        return [owner.api.get(f"/api/sessions/{each['id']}").json() for each in sessions]

    return load


@pytest.mark.parametrize("prefix", TRUE_VALUES)
def test_real_sessions_have_their_true_counts(load, prefix):
    [session] = load(prefix)
    main, *others = session["threads"]
    assert (main["counts"]["toolCalls"], main["usage"]["outputTokens"]) == TRUE_VALUES[prefix]
    assert main["counts"]["superseded"] == (3 if prefix == "03eb5929" else 0)
    assert main["counts"]["compactions"] == (prefix == "ae4a77f8")
    spawns = [thread["spawnMessageId"] for thread in others if thread["kind"] == "subagent"]
    assert len(spawns) == len(set(spawns) - {None}) == {"ae4a77f8": 1, "ef958aa1": 6}.get(prefix, 0)
    assert (session["state"] == "failed") == (prefix == "f8814b3b")
    assert session["unknownRecords"] == 0


@pytest.mark.parametrize("prefix", ["4e27c414", "4fe49c7c", "agent-7d618812"])
def test_a_lone_summary_an_empty_file_and_a_warm_up_are_not_sessions(load, prefix):
    assert load(prefix) == []
