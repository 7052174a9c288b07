"""Stands between one client and one server, and sees every message of either."""

import asyncio
from collections.abc import Awaitable, Callable

from mcp.shared.message import MessageMetadata

from ..errors import ServiceError
from ..messages import JsonObject
from .exchange import AbandonedError, Catalog, Exchange, ServerLink
from .jsonrpc import INTERNAL_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, Id, Reply, failure, object_at, pick
from .methods import HANDLERS, clean_params, client_may_answer, client_may_notify, server_may_send
from .options import Options, RequestContext, log
from .screening import screen_object

MAX_OPEN_REQUESTS = 5000


class Gate:
    def __init__(
        self,
        options: Options,
        to_server: Callable[[JsonObject, MessageMetadata], None],
        to_client: Callable[[JsonObject, Id | None], Awaitable[None]],
    ) -> None:
        self._options = options
        self._to_server = to_server
        self._to_client = to_client
        self._server = ServerLink(to_server)
        self._catalog = Catalog()
        self._open: dict[Id, Exchange] = {}
        self._serving: set[asyncio.Task[None]] = set()

    async def from_client(
        self, message: JsonObject, context: RequestContext, metadata: MessageMetadata
    ) -> None:
        method, params = message.get("method"), clean_params(self._options, object_at(message, "params"))
        if method is None:
            if client_may_answer(self._options, message):
                self._to_server(message, metadata)
        elif "id" in message:
            exchange = Exchange(
                message["id"], method, params, context, metadata, self._options, self._catalog, self._server
            )
            await self._accept(exchange)
        elif method == "notifications/cancelled":
            self._abandon(params.get("requestId"))
        elif client_may_notify(self._options, method):
            self._to_server({"method": method, "params": params}, metadata)

    async def from_server(self, message: JsonObject, related_id: Id | None) -> None:
        """Takes one message at a time, so that progress and logs stay ahead of the result that follows."""
        if "method" not in message:
            return self._server.settle(message["id"], pick(message, "result", "error"))
        if message["method"] == "notifications/tools/list_changed":
            self._catalog.forget()
        if not server_may_send(self._options, message["method"]):
            return self._block(message, METHOD_NOT_FOUND, "Method not found")
        params = object_at(message, "params")
        call = self._server.owner_of(related_id) or self._call_with_token(params.get("progressToken"))
        try:
            screened = await screen_object(self._options, params, call.decision_id if call else None)
        except ServiceError as error:
            log.warning("The server's %s could not be screened: %s", message["method"], error)
            return self._block(message, INTERNAL_ERROR, "It could not be screened")
        relayed = {**message, "params": screened} if params else message
        await self._to_client(relayed, call.id if call and self._open.get(call.id) is call else None)

    def close(self) -> None:
        """The client or the server has gone."""
        for request_id in list(self._open):
            self._abandon(request_id)

    async def settled(self) -> None:
        """Returns when every request has been answered or given up, and its outcome sent to the service."""
        await asyncio.gather(*self._serving)

    async def _accept(self, exchange: Exchange) -> None:
        if exchange.method not in HANDLERS:
            await self._reply(exchange, failure(METHOD_NOT_FOUND, "Method not found"))
        elif exchange.id in self._open:
            await self._reply(
                exchange, failure(INVALID_REQUEST, "A request with this id is still in progress")
            )
        elif len(self._open) >= MAX_OPEN_REQUESTS:
            await self._reply(exchange, failure(INTERNAL_ERROR, "Too many requests are in progress"))
        else:
            self._open[exchange.id] = exchange
            serving = asyncio.create_task(self._serve(exchange))
            self._serving.add(serving)
            serving.add_done_callback(self._serving.discard)

    async def _serve(self, exchange: Exchange) -> None:
        try:
            reply = await HANDLERS[exchange.method](exchange)
        except AbandonedError:
            return
        except Exception as error:
            reply = explain(exchange, error)
        if not exchange.abandoned.done():
            del self._open[exchange.id]
            await self._reply(exchange, reply)

    async def _reply(self, exchange: Exchange, reply: Reply) -> None:
        await self._to_client({"id": exchange.id, **reply}, None)

    def _abandon(self, request_id: object) -> None:
        if isinstance(request_id, Id) and request_id in self._open:
            self._open.pop(request_id).abandoned.set_result(None)

    def _call_with_token(self, token: object) -> Exchange | None:
        calls = (call for call in self._open.values() if call.meta.get("progressToken") == token)
        return None if token is None else next(calls, None)

    def _block(self, message: JsonObject, code: int, cause: str) -> None:
        if "id" in message:
            self._to_server({"id": message["id"], **failure(code, cause)}, None)


def explain(exchange: Exchange, error: Exception) -> Reply:
    """Says why there is no reply. It never quotes the error, which has not been screened."""
    log.warning("The reply to %s is withheld: %r", exchange.method, error)
    cause = "error"
    if isinstance(error, ServiceError):
        cause = "unavailable" if error.remedy == "retry" else error.code
    effect = (
        f" The call may have taken effect. Decision {exchange.decision_id}." if exchange.decision_id else ""
    )
    return failure(INTERNAL_ERROR, f"The reply is withheld ({cause}).{effect}")
