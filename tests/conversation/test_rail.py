from collections import Counter
from itertools import pairwise

import pytest

from sessions_app import rail
from tests.transcripts.claude import Claude


def nodes_of(member, session, **query):
    response = member.api.get(f"/api/sessions/{session.id}/rail", query)
    assert response.status_code == 200, response.content
    return response.json()["nodes"]


def shape(nodes):
    return [(node["kind"], node["label"]) for node in nodes]


def outline_of(member, session, number=0):
    return member.browser.get(f"/sessions/{session.id}/outline/{number}").text


def with_subagents(member):
    main = Claude().prompt("Survey the shop")
    for name in ("a1", "a2"):
        main.call("Task", {"description": f"map {name}", "prompt": "Look around", "subagent_type": "explore"})
        main.result("Done.", toolUseResult={"agentId": name})
        member.push(Claude(main.session_id, agent_id=name).prompt("Look around").shell("ls").reply("Seen."))
    return member.push(main.reply("Both are back."))


def test_a_request_is_one_turn_whatever_it_wrote(owner):
    transcript = Claude().prompt("Fix it").reply("Looking.", id="one", stop="tool_use")
    transcript.call("Bash", {"command": "ls"}, id="one").result().shell("false", exit_code=1).reply("Done.")

    epoch, prompt, looking, failing, _ = nodes = nodes_of(owner, owner.push(transcript))

    assert [node["label"] for node in nodes] == [
        transcript.model,
        "Fix it",
        "Looking.",
        "Bash false",
        "Done.",
    ]
    assert (epoch["kind"], epoch["messageId"]) == ("epoch", prompt["messageId"])
    assert looking["tools"] == ["Bash"]
    assert looking["tokens"] == {"inputTokens": 100, "outputTokens": 10, "cacheHit": 0.95}
    assert failing["failedTools"] == 1


def test_a_prompt_joins_the_epoch_of_its_reply(owner):
    transcript = Claude()
    for number, transcript.model in enumerate(["first", "first", "second", "first"]):
        transcript.prompt(f"Ask {number}").reply("Answer")
    session = owner.push(transcript)

    nodes = nodes_of(owner, session)

    starts = [(node["label"], after["label"]) for node, after in pairwise(nodes) if node["kind"] == "epoch"]
    assert starts == [("first", "Ask 0"), ("second", "Ask 2"), ("first", "Ask 3")]
    assert "→ second" in outline_of(owner, session)


def test_superseded_exchanges_stay_where_they_stood(owner):
    transcript = Claude().prompt("Start").reply("Ready.")
    fork = transcript.tail
    transcript.prompt("Wrong").shell("ls").reply("Hm.").prompt("Worse").reply("Oh.")
    session = owner.push(transcript.rewind_to(fork).prompt("Right").reply("Good."))

    assert shape(nodes_of(owner, session))[3:] == [
        ("superseded", "Wrong"),
        ("superseded", "Worse"),
        ("turn", "Right"),
        ("turn", "Good."),
    ]


def test_a_compaction_is_a_break_and_its_summary_no_prompt(owner):
    session = owner.push(Claude().prompt("Go").reply("Going.").compact().reply("Still going."))

    nodes = nodes_of(owner, session)

    assert [node["kind"] for node in nodes] == ["epoch", "turn", "turn", "compaction", "turn"]
    assert nodes[3]["compaction"]["tokensBefore"] == 150_000
    assert "compacted · 150k → 9k tokens" in outline_of(owner, session)
    assert "continuation summary" in outline_of(owner, session)


def test_each_subagent_branches_at_its_own_call(owner):
    session = with_subagents(owner)

    branches = [node for node in nodes_of(owner, session) if node["kind"] == "branch"]

    spawned = session.threads.filter(kind="subagent").order_by("key")
    assert [node["messageId"] for node in branches] == [str(thread.spawn_message_id) for thread in spawned]
    assert "· 2 turns · $0.0004" in outline_of(owner, session)
    assert shape(nodes_of(owner, session, thread=spawned[0].id))[1] == ("turn", "Look around")


def test_the_status_line_is_not_a_label(owner):
    session = owner.push(Claude().prompt("Go").reply('Done.\nAGENT_NOTIFY_SUMMARY {"status":"done"}'))
    assert nodes_of(owner, session)[-1]["label"] == "Done."


@pytest.mark.parametrize("limit", [1, 2, 5])
def test_pages_add_up_to_the_whole_rail(owner, limit):
    session = with_subagents(owner)
    nodes, url = [], f"/api/sessions/{session.id}/rail?limit={limit}"
    while url:
        page = owner.api.get(url).json()
        assert len(page["nodes"]) <= limit
        nodes, url = nodes + page["nodes"], page["next"]
    assert nodes == nodes_of(owner, session)


def test_reading_in_stretches_equals_reading_whole(owner, monkeypatch):
    transcript = Claude()
    for number in range(12):
        transcript.model = f"model-{number // 4}"
        transcript.prompt("Go").reply("On it.", id=f"m{number}", stop="tool_use")
        transcript.call("Bash", {"command": "ls"}, id=f"m{number}").result().reply("Done.")
    session = owner.push(transcript)
    whole = nodes_of(owner, session)

    monkeypatch.setattr(rail, "STRIDE", 5)
    monkeypatch.setattr(rail, "MARGIN", 3)

    assert nodes_of(owner, session) == whole
    assert Counter(node["kind"] for node in whole) == {"epoch": 3, "turn": 36}


def test_the_outline_folds_a_run_of_tool_calls_and_shows_its_failures(owner):
    transcript = Claude().prompt("Go").shell("ls").edit("/srv/shop/a.py").shell("false", exit_code=1)
    html = outline_of(owner, owner.push(transcript.reply("Done.")))
    assert "3 tool calls · Bash, Edit" in html
    assert "1 failed" in html


def test_replayed_history_names_its_origin_only_to_those_who_may_see_it(owner, teammate):
    first = Claude().prompt("Secret plans").reply("Noted.")
    origin = owner.push(first)
    fork = owner.push(first.fork().prompt("Carry on").reply("Fine."), share=True)

    for member, allowed in ((owner, True), (teammate, False)):
        assert "Replayed history" in outline_of(member, fork)
        assert (str(origin.id) in outline_of(member, fork)) is allowed
        assert (str(origin.id) in member.browser.get(fork.get_absolute_url()).text) is allowed


def test_the_rail_is_private_and_checks_its_query(owner, teammate, anonymous):
    url = f"/api/sessions/{owner.push(Claude().prompt('Go')).id}/rail"
    assert teammate.api.get(url).status_code == 404
    assert anonymous.get(url).status_code == 401
    assert owner.api.get(url, {"limit": 201}).status_code == 400
    assert owner.api.get(url, {"start": 10**30, "skip": 10**30, "limit": 1}).json()["nodes"] == []
