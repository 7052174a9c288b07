"""The clients. `decide` always returns a decision; the other calls raise a ServiceError."""

import asyncio
import ssl
import time
from collections.abc import Mapping, Sequence
from typing import Self
from uuid import uuid4

import httpx

from .answers import Decision, FilteredTools, ListedPaths, RedeemedCall, Screened
from .errors import ServiceError
from .messages import CompleteRequest, DecideRequest, FilterToolsRequest, JsonObject, ScreenRequest
from .replicas import Replicas, encode, http_settings

FAILURES = (ServiceError, httpx.HTTPError, OSError)


def with_request_id(request: Mapping[str, object]) -> JsonObject:
    """The id stays the same from one replica to the next, so that nothing is claimed or charged twice."""
    return {**request, "requestId": request.get("requestId") or str(uuid4())}


class Octroi:
    """A client that blocks. Threads can share it.

    Args:
        url: `http(s)://`. Several, as a list or with commas between them, are tried in turn.
        token: An enforcer's token.
        timeout: Seconds for one call, over all URLs. A large request gets one more for each MiB.
        tls: For a private certificate authority or a client certificate.
    """

    def __init__(
        self,
        url: str | Sequence[str] | None,
        token: str | None,
        *,
        timeout: float = 5,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self._replicas = Replicas(url, timeout)
        self._http = httpx.Client(**http_settings(token, tls))

    def decide(self, request: DecideRequest) -> Decision:
        """Asks whether a call may run. Any failure is a deny, whose reason names the cause."""
        asked_at = time.monotonic()
        try:
            return Decision.read(self._post("/v1/decide", with_request_id(request)), asked_at)
        except Exception as error:
            return Decision.denial_for(error)

    def complete(self, request: CompleteRequest) -> Screened:
        """Records how an allowed call ended, and returns its result as the model may read it."""
        return Screened.read(self._post("/v1/complete", with_request_id(request)))

    def screen(self, request: ScreenRequest) -> Screened:
        """Screens any other text or value that is bound for the model."""
        return Screened.read(self._post("/v1/screen", request))

    def filter_tools(self, request: FilterToolsRequest) -> FilteredTools:
        """Keeps the listed items that a subject may see. With no items, it just identifies the subject."""
        return FilteredTools.read(self._post("/v1/tools/filter", request))

    def list_paths(self, request: DecideRequest) -> ListedPaths:
        """Lists the paths that a call names, for `environment.resolved`. Nothing is decided or recorded."""
        return ListedPaths.read(self._post("/v1/paths", request))

    def redeem(self, ticket: str) -> RedeemedCall:
        """Spends a ticket, once, and takes over the right to complete its call."""
        return RedeemedCall.read(self._post("/v1/redeem", {"ticket": ticket}))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _post(self, path: str, request: Mapping[str, object]) -> JsonObject:
        body = encode(request)
        for attempt in self._replicas.attempts(body):
            try:
                with self._http.stream(
                    "POST", attempt.replica + path, content=body, timeout=attempt.seconds
                ) as reply:
                    for chunk in reply.iter_bytes():
                        attempt.receive(chunk)
                return attempt.answer(reply.status_code)
            except FAILURES as error:
                failure = attempt.failure(error)
        raise failure


class AsyncOctroi:
    """`Octroi` for asyncio, with the same arguments and calls. It belongs to one event loop."""

    def __init__(
        self,
        url: str | Sequence[str] | None,
        token: str | None,
        *,
        timeout: float = 5,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self._replicas = Replicas(url, timeout)
        self._http = httpx.AsyncClient(**http_settings(token, tls), timeout=None)

    async def decide(self, request: DecideRequest) -> Decision:
        asked_at = time.monotonic()
        try:
            return Decision.read(await self._post("/v1/decide", with_request_id(request)), asked_at)
        except Exception as error:
            return Decision.denial_for(error)

    async def complete(self, request: CompleteRequest) -> Screened:
        return Screened.read(await self._post("/v1/complete", with_request_id(request)))

    async def screen(self, request: ScreenRequest) -> Screened:
        return Screened.read(await self._post("/v1/screen", request))

    async def filter_tools(self, request: FilterToolsRequest) -> FilteredTools:
        return FilteredTools.read(await self._post("/v1/tools/filter", request))

    async def list_paths(self, request: DecideRequest) -> ListedPaths:
        return ListedPaths.read(await self._post("/v1/paths", request))

    async def redeem(self, ticket: str) -> RedeemedCall:
        return RedeemedCall.read(await self._post("/v1/redeem", {"ticket": ticket}))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _post(self, path: str, request: Mapping[str, object]) -> JsonObject:
        body = encode(request)
        for attempt in self._replicas.attempts(body):
            try:
                async with (
                    asyncio.timeout(attempt.seconds),
                    self._http.stream("POST", attempt.replica + path, content=body) as reply,
                ):
                    async for chunk in reply.aiter_bytes():
                        attempt.receive(chunk)
                return attempt.answer(reply.status_code)
            except FAILURES as error:
                failure = attempt.failure(error)
        raise failure
