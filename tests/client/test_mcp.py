import asyncio

from mcp import Client, StdioServerParameters

from tests.hub import CATCHUP
from tests.transcripts.claude import Claude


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
