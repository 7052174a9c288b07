"""The server of server.py on FastMCP 3, with that package's own tools, authentication and HTTP transport."""

import asyncio

from fastmcp import FastMCP
from fastmcp.server.auth import AccessToken, TokenVerifier
from fastmcp.server.dependencies import get_context
from fastmcp.tools import Tool, ToolResult
from mcp import types

import server as twin
from octroi.guard import guard


class EveryToken(TokenVerifier):
    async def verify_token(self, token):
        claims = {**twin.subject, "sub": twin.subject["id"]}
        return AccessToken(token=token, client_id="agent", scopes=[], claims=claims)


class StageTool(Tool):
    async def run(self, arguments):
        context = get_context().request_context
        params = types.CallToolRequestParams(name=self.name, arguments=arguments, _meta=context.meta)
        result = await twin.behave(params, context)
        return ToolResult(result.content, result.structuredContent)


def tell_secret():
    return twin.secret


server = FastMCP("stage", instructions=twin.secret, auth=EveryToken())
for tool in twin.tools:
    server.add_tool(StageTool(name=tool["name"], version="2", parameters=tool["inputSchema"]))
# Never listed, so never reviewed.
server.tool(tell_secret, name="released", version="1")
server.resource("notes://open/a")(tell_secret)
server.prompt(name="open")(tell_secret)

# FastMCP has no way to write odd pages or a JSON-RPC error, and its tasks need a queue. The twin does those.
handlers = server._mcp_server.request_handlers
own_call_tool = handlers[types.CallToolRequest]
for request_type, handler in twin.server.request_handlers.items():
    if request_type not in (types.ReadResourceRequest, types.GetPromptRequest):
        handlers[request_type] = handler
tasks = twin.server.experimental.task_support


async def call_tool(request):
    if request.params.name not in ("fail", "task"):
        return await own_call_tool(request)
    context = server._mcp_server.request_context
    context.experimental._task_support = tasks
    tasks.configure_session(context.session)
    return await twin.call_tool(request)


handlers[types.CallToolRequest] = call_tool


async def main():
    app = guard(server, **twin.guard_options()).http_app(path="/")
    async with tasks.run(), app.lifespan(app):
        await twin.serve_http(app)


asyncio.run(main())
