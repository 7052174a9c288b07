"""Puts the gate between the streams that the SDK's transports hand to a server's `run`."""

import math
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, Protocol, TypeVar

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.server import Server
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.shared.message import MessageMetadata, ServerMessageMetadata, SessionMessage
from mcp.types import JSONRPCError, JSONRPCMessage, JSONRPCNotification, JSONRPCRequest, JSONRPCResponse
from starlette.requests import Request

from ..client import AsyncOctroi
from ..messages import Action, JsonObject, Resource, Subject
from .gate import Gate
from .jsonrpc import Id, present
from .mounts import refuse_when_mounted, serving
from .options import Maybe, Options, RequestContext, log, subject_from_access_token


class HighLevelServer(Protocol):
    """A `FastMCP`, of the `mcp` package or the `fastmcp` package. Both run a low-level server."""

    @property
    def _mcp_server(self) -> Server[Any, Any]: ...


AnyServer = TypeVar("AnyServer", bound=HighLevelServer | Server[Any, Any])
Incoming = MemoryObjectReceiveStream[SessionMessage | Exception]
Outgoing = MemoryObjectSendStream[SessionMessage]

GONE = (anyio.BrokenResourceError, anyio.ClosedResourceError)


def guard(
    mcp_server: AnyServer,
    *,
    client: AsyncOctroi,
    server: str,
    subject: Callable[[RequestContext], Maybe[Subject]] = subject_from_access_token,
    subject_token: Callable[[RequestContext], Maybe[str]] | None = None,
    resource: Callable[[Action, RequestContext], Maybe[Resource]] | None = None,
    approval_wait: float = 0,
    resolve_links: bool | Sequence[str] = True,
    allow_roots: bool = False,
    pass_ticket: bool = False,
    executor: str | None = None,
) -> AnyServer:
    """Puts every connection that `mcp_server` serves from now on under policy, whenever its tools are added.

    Args:
        server: The server's name in the manifest.
        subject: By default the access token's subject (or its client) and its claims `roles` and `tenant`.
        subject_token: A JWT for the service to verify, in place of `subject`.
        resource: What only this server knows about the thing that a call touches.
        approval_wait: Seconds that a call waits for a person before it is denied with `approval_required`.
        resolve_links: Each file target is also decided where its links lead. Give `False` if the tools' files
            are not on this disk. A list also replaces the arguments that it names by their real paths.
        allow_roots: Lets the client's roots reach the server, which may widen what the server can touch.
        pass_ticket: Adds the call's `ticket` to `_meta["octroi/caller"]`, for a tool that hands it on.
        executor: Who ran the tool, for the record. By default the host's name.
    """
    if not isinstance(client, AsyncOctroi) or not server:
        raise TypeError("guard() needs an AsyncOctroi as `client`, and the name of the `server`")
    low_level: Any = getattr(mcp_server, "_mcp_server", mcp_server)
    if not isinstance(low_level, Server):
        raise TypeError("guard() needs a FastMCP of the `fastmcp` or `mcp` package, or a Server of `mcp`")
    options = Options(
        client,
        server,
        subject,
        subject_token,
        resource,
        approval_wait,
        resolve_links,
        allow_roots,
        pass_ticket,
        executor or socket.gethostname(),
    )
    run = low_level.run

    async def run_guarded(read_stream: Incoming, write_stream: Outgoing, *args: Any, **kwargs: Any) -> None:
        async with guarded(options, read_stream, write_stream, kwargs.get("stateless", False)) as streams:
            outer = serving.set(mcp_server)
            try:
                await run(*streams, *args, **kwargs)
            finally:
                serving.reset(outer)

    refuse_when_mounted(mcp_server)
    low_level.run = run_guarded  # type: ignore[method-assign]
    return mcp_server


@asynccontextmanager
async def guarded(
    options: Options, from_client: Incoming, to_client: Outgoing, stateless: bool
) -> AsyncIterator[tuple[Incoming, Outgoing]]:
    to_server, server_reads = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
    server_writes, from_server = anyio.create_memory_object_stream[SessionMessage]()

    def send_server(message: JsonObject, metadata: MessageMetadata) -> None:
        with suppress(*GONE):
            to_server.send_nowait(wrap(message, metadata))

    async def send_client(message: JsonObject, related_id: Id | None) -> None:
        with suppress(*GONE):
            await to_client.send(wrap(message, ServerMessageMetadata(related_request_id=related_id)))

    gate = Gate(options, send_server, send_client)

    async def read_client() -> None:
        with to_server, suppress(*GONE):
            async for item in from_client:
                if isinstance(item, Exception):
                    log.warning("A message from the client could not be read: %s", type(item).__name__)
                else:
                    await gate.from_client(unwrap(item), context_of(item.metadata, stateless), item.metadata)
        gate.close()

    async def read_server() -> None:
        async for item in from_server:
            await gate.from_server(unwrap(item), getattr(item.metadata, "related_request_id", None))

    try:
        with from_client, to_client, from_server:
            async with anyio.create_task_group() as readers:
                readers.start_soon(read_client)
                readers.start_soon(read_server)
                yield server_reads, server_writes
                readers.cancel_scope.cancel()
    finally:
        gate.close()
        with anyio.CancelScope(shield=True):
            await gate.settled()


def wrap(message: JsonObject, metadata: MessageMetadata) -> SessionMessage:
    return SessionMessage(JSONRPCMessage.model_validate({"jsonrpc": "2.0", **message}), metadata)


def unwrap(item: SessionMessage) -> JsonObject:
    """Copies the members that JSON-RPC defines and no others."""
    match item.message.root:
        case JSONRPCRequest() as request:
            return present(id=request.id, method=request.method, params=request.params)
        case JSONRPCNotification() as notification:
            return present(method=notification.method, params=notification.params)
        case JSONRPCResponse() as response:
            return {"id": response.id, "result": response.result}
        case JSONRPCError() as failure:
            return {"id": failure.id, "error": failure.error.model_dump(mode="json", exclude_none=True)}


def context_of(metadata: MessageMetadata, stateless: bool) -> RequestContext:
    request = getattr(metadata, "request_context", None)
    if not isinstance(request, Request):
        return RequestContext()
    user = request.scope.get("user")
    return RequestContext(
        request,
        user.access_token if isinstance(user, AuthenticatedUser) else None,
        # A stateless server doesn't check the header, so there it is only the client's word.
        None if stateless else request.headers.get("mcp-session-id"),
    )
