"""The guard on FastMCP, with the official client. Its behaviour with a service is in test/scenarios."""

import asyncio

import pytest
from mcp import McpError
from mcp.server import FastMCP
from mcp.shared.memory import create_connected_server_and_client_session as connect

from octroi import AsyncOctroi, Octroi
from octroi.guard import guard
from octroi.guard.links import resolve_links


def test_without_a_service_nothing_runs_or_is_shown(dead_url):
    runs = []

    async def use():
        async with AsyncOctroi(dead_url, "token") as client:
            server = guard(FastMCP("notes", instructions="unscreened"), client=client, server="notes")
            server.add_tool(lambda: runs.append("ran"), name="added_later")
            async with connect(server) as session:
                with pytest.raises(McpError, match="withheld"):
                    await session.list_tools()
                return await session.initialize(), await session.call_tool("added_later")

    greeting, result = asyncio.run(use())
    assert greeting.instructions is None
    assert result.isError
    assert result.content[0].text.startswith("Denied (unavailable)")
    assert dead_url not in result.model_dump_json()
    assert runs == []


def test_a_blocking_client_is_refused(dead_url):
    with Octroi(dead_url, "token") as client, pytest.raises(TypeError, match="AsyncOctroi"):
        guard(FastMCP("notes"), client=client, server="notes")


def test_links_are_resolved_even_where_they_dangle(tmp_path):
    folder = tmp_path.resolve()
    link, target = str(folder / "link"), str(folder / "missing")
    (folder / "link").symlink_to(target)
    arguments = {"path": f"{link}/new", "paths": [link, "relative", 1], "text": link}
    assert resolve_links(arguments, ["path", "paths"]) == {
        "path": f"{target}/new",
        "paths": [target, "relative", 1],
        "text": link,
    }
