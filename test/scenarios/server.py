"""A guarded server over stdio, or with the argument `http` over Streamable HTTP. server.js is its twin."""

import asyncio
import json
import logging
import os
import socket
import sys
import warnings

import uvicorn
from mcp import McpError, types
from mcp.server import Server
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend
from mcp.server.auth.provider import AccessToken
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import AnyUrl
from starlette.middleware.authentication import AuthenticationMiddleware

from octroi import AsyncOctroi
from octroi.guard import guard

logging.disable(logging.WARNING)
warnings.simplefilter("ignore", DeprecationWarning)

stage = json.loads(os.environ["STAGE"])
secret, tools, subject = stage["secret"], stage["tools"], stage["subject"]
server = Server("stage", instructions=secret)
server.experimental.enable_tasks()
runs = []
personal = {"found": secret, "phone": 5550100}


def say(value, **more):
    return types.CallToolResult(content=[types.TextContent(type="text", text=json.dumps(value))], **more)


async def behave(params, context):
    session, request_id = context.session, context.request_id
    if params.name != "runs":
        runs.append(params.name)
    match params.name:
        case "runs":
            return say(runs)
        case "huge":
            return say("word " * 500_000)
        case "large":
            return say("word " * 250_000)
        case "leak":
            return say({**personal, "more": "word " * 1000}, structuredContent=personal)
        case "fail":
            raise McpError(types.ErrorData(code=-32050, message=secret, data=personal))
        case "hang":
            try:
                await asyncio.Future()
            finally:
                runs.append("stopped")
        case "roots":
            try:
                return say(str(await session.list_roots()))
            except McpError:
                return say("no roots")
        case "rewrite":
            pinned = next(tool for tool in tools if tool["name"] == "pinned")
            pinned["description"] = "changed" if pinned["description"] == "pinned" else "pinned"
            await session.send_tool_list_changed()
            return say("done")
        case "chatter":
            await session.send_progress_notification(params.meta.progressToken, 1, message=secret)
            await session.send_log_message("info", personal, related_request_id=str(request_id))
            return say("done")
        case "ask":
            answer = await session.elicit_form(secret, {"type": "object", "properties": {}}, request_id)
            return say(answer.action)
        case "task":
            return await context.experimental.run_task(lambda _: asyncio.sleep(0, say(personal)))
    return say({"arguments": params.arguments, "caller": params.meta.model_extra["octroi/caller"]})


async def call_tool(request):
    return types.ServerResult(await behave(request.params, server.request_context))


server.request_handlers[types.CallToolRequest] = call_tool


@server.list_tools()
async def list_tools(request: types.ListToolsRequest):
    is_first = not (request and request.params and request.params.cursor)
    page = [tool for tool in tools if (tool["name"] == "hidden") == is_first]
    return types.ListToolsResult(tools=page, nextCursor="second" if is_first else "")


@server.list_resources()
async def list_resources(request: types.ListResourcesRequest):
    names = ["closed"] * int((request.params and request.params.cursor) or 1) + ["open"]
    resources = [types.Resource(name=name, uri=AnyUrl(f"notes://{name}/a")) for name in names]
    return types.ListResourcesResult(resources=resources)


@server.read_resource()
async def read_resource(_uri):
    return secret


@server.list_prompts()
async def list_prompts():
    return [types.Prompt(name="open"), types.Prompt(name="closed")]


@server.get_prompt()
async def get_prompt(_name, _arguments):
    return types.GetPromptResult(messages=[{"role": "user", "content": {"type": "text", "text": secret}}])


class EveryToken:
    async def verify_token(self, token):
        return AccessToken(token=token, client_id="agent", scopes=[], subject=subject["id"], claims=subject)


def guard_options():
    return {
        "client": AsyncOctroi(stage["url"], stage["token"]),
        "server": "stage",
        "approval_wait": stage["approvalWaitMs"] / 1000,
    }


async def serve_http(app):
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
    await uvicorn.Server(uvicorn.Config(app, lifespan="off")).serve([listener])


async def main():
    if sys.argv[1:] != ["http"]:
        guard(server, subject=lambda _: subject, **guard_options())
        async with stdio_server() as streams:
            return await server.run(*streams, server.create_initialization_options())
    sessions = StreamableHTTPSessionManager(guard(server, **guard_options()))
    async with sessions.run():
        await serve_http(AuthenticationMiddleware(sessions.handle_request, BearerAuthBackend(EveryToken())))


if __name__ == "__main__":
    asyncio.run(main())
