"""A FastMCP 3 server that is mounted in another. The rest of its behaviour is in test/scenarios."""

import asyncio

import pytest
from fastmcp import Client, FastMCP

from octroi import AsyncOctroi
from octroi.guard import guard


@pytest.mark.parametrize(
    ("guarded", "answer"), [("outer", "Denied (unavailable)"), ("inner", "guard only the outermost server")]
)
def test_a_mounted_tool_never_runs_undecided(dead_url, caplog, guarded, answer):
    runs = []
    servers = {name: FastMCP(name) for name in ("outer", "inner")}
    servers["inner"].tool(lambda: runs.append("ran"), name="save")
    servers["outer"].mount(servers["inner"])

    async def use():
        async with AsyncOctroi(dead_url, "token") as client:
            guard(servers[guarded], client=client, server="notes")
            async with Client(servers["outer"]) as session:
                return await session.call_tool_mcp("save", {})

    result = asyncio.run(use())
    assert result.isError
    assert answer in result.content[0].text + caplog.text
    assert runs == []
