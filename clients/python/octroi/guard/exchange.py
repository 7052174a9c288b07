import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, cast

from mcp.shared.message import MessageMetadata

from ..answers import FilteredTools
from ..messages import FilterToolsRequest, JsonObject
from .jsonrpc import Id, Reply, object_at, present
from .options import Options, RequestContext, maybe_await


class AbandonedError(Exception):
    """The client cancelled its request, or left."""


@dataclass
class Catalog:
    """The server's tool definitions, cached for one connection."""

    definitions: dict[str, JsonObject | None] = field(default_factory=dict)
    until: float = 0
    changes: int = 0
    """Counted so that a listing that overlapped a change is not kept."""

    def forget(self) -> None:
        self.until = 0
        self.changes += 1


class ServerLink:
    """The guard's requests to the server.

    They get ids of the guard's own, which are never reused, so that no choice of ids by a client can send a
    reply down the wrong path. They are looked up as text, which is how FastMCP names a related request.
    """

    def __init__(self, send: Callable[[JsonObject, MessageMetadata], None]) -> None:
        self._send = send
        self._waiting: dict[str, tuple[Exchange, asyncio.Future[Reply]]] = {}
        self._last_id = 0

    async def ask(self, owner: "Exchange", method: str, params: JsonObject) -> Reply:
        if owner.abandoned.done():
            raise AbandonedError
        self._last_id = own_id = self._last_id + 1
        reply: asyncio.Future[Reply] = asyncio.Future()
        self._waiting[str(own_id)] = (owner, reply)
        self._send({"id": own_id, "method": method, "params": params}, owner.metadata)
        either: list[asyncio.Future[Any]] = [reply, owner.abandoned]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        del self._waiting[str(own_id)]
        if reply.done():
            return reply.result()
        self._send({"method": "notifications/cancelled", "params": {"requestId": own_id}}, None)
        raise AbandonedError

    def settle(self, own_id: Id, reply: Reply) -> None:
        _, waiting = self._waiting.get(str(own_id), (None, None))
        if waiting is not None and not waiting.done():
            waiting.set_result(reply)

    def owner_of(self, own_id: Id | None) -> "Exchange | None":
        owner, _ = self._waiting.get(str(own_id), (None, None))
        return owner


@dataclass(eq=False)
class Exchange:
    """One request of the client's, from its arrival to its reply."""

    id: Id
    method: str
    params: JsonObject
    context: RequestContext
    metadata: MessageMetadata
    options: Options
    catalog: Catalog
    server: ServerLink
    abandoned: asyncio.Future[None] = field(default_factory=asyncio.Future)
    """A future rather than a task's cancellation, so that a decision in flight still finishes."""
    decision_id: str | None = None
    """The allow that covers this request, whose masks then apply to its progress and logs too."""

    @property
    def meta(self) -> JsonObject:
        return object_at(self.params, "_meta")

    @property
    def environment(self) -> JsonObject:
        return present(server=self.options.server, session=self.context.session_id)

    async def ask(self, params: JsonObject, method: str | None = None) -> Reply:
        """Sends the server a request on this one's behalf."""
        return await self.server.ask(self, method or self.method, params)

    async def identity(self) -> JsonObject:
        if self.options.subject_token:
            return present(subjectToken=await maybe_await(self.options.subject_token(self.context)))
        return present(subject=await maybe_await(self.options.subject(self.context)))

    async def filter(self, method: str, items: list[JsonObject]) -> FilteredTools:
        """Which of `items` this subject may use with `method`."""
        request = {**await self.identity(), "environment": self.environment, "method": method, "tools": items}
        return await self.options.client.filter_tools(cast(FilterToolsRequest, request))


Handler = Callable[[Exchange], Awaitable[Reply]]
