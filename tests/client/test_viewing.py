"""`catchup show` and `catchup mcp`, on a hub with a model."""

import asyncio
import re
import signal

import pytest
from mcp import Client, StdioServerParameters

from tests.client.helpers import data, on_a_terminal, running, work
from tests.hub import CATCHUP, Hub
from tests.standin import HANG, StandIn
from tests.transcripts.claude import Claude


@pytest.fixture(scope="module")
def standin():
    with StandIn() as standin:
        yield standin


@pytest.fixture(scope="module")
def hub(tmp_path_factory, standin):
    with Hub(tmp_path_factory.mktemp("hub"), **standin.environment) as hub:
        yield hub


@pytest.fixture
def model(standin):
    standin.calls.clear()
    return standin


def test_show_folds_and_moves_the_cursor_only_for_a_reader(member, model):
    prefix = member.push(work())[:8]
    stored = member.run("show", prefix, "--no-fold").stdout
    assert "basket.py" in stored and "failed pytest" in stored and not model.calls
    assert re.search(r"Now\n  Noted: .*round down", member.run("show", prefix).stdout)
    assert data(member, "show", prefix)["sinceLastSeen"]
    assert "Since you last looked" in on_a_terminal(member.environment, "show", prefix)
    assert not data(member, "show", prefix)["sinceLastSeen"]


def test_interrupting_show_cancels_the_fold(member, model):
    model.script(HANG)
    session_id = member.push(work())
    with running(member.environment, "show", session_id) as show:
        [call] = model.wait_for(1)
        show.send_signal(signal.SIGTERM)
        assert show.wait() == 130
    # Sooner than the lease would lapse.
    assert call.closed.wait(9)


def test_an_agent_catches_up_on_what_its_person_may_see_with_no_model_call(hub, member, model):
    mine = member.push(Claude().prompt("Tune the xylophone").reply("Which key should I use?"))
    theirs = hub.person().push(Claude().prompt("Sell the xylophone"))
    server = StdioServerParameters(command=CATCHUP[0], args=[*CATCHUP[1:], "mcp"], env=member.environment)

    async def converse():
        async with Client(server) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert {"query_inbox", "get_worker_health", "search", "get_session_summary"} <= tools.keys()
            assert all(tool.annotations.read_only_hint for tool in tools.values())

            found = await client.call_tool("search", {"query": "xylophone"})
            assert {hit["sessionId"] for hit in found.structured_content["hits"]} == {mine}
            summary = await client.call_tool("get_session_summary", {"sessionId": mine[:8]})
            assert summary.structured_content["facts"]["lastReply"]["text"] == "Which key should I use?"
            assert "Which key" in (await client.call_tool("query_inbox", {})).content[0].text

            for name, arguments in [
                ("get_session_summary", {"sessionId": theirs}),
                ("get_session_state", {"sessionId": theirs}),
                ("search", {"query": 5}),
                ("../converse", {}),
            ]:
                assert (await client.call_tool(name, arguments)).is_error

    asyncio.run(converse())
    assert not model.calls
