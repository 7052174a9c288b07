import inspect
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from mcp.server.auth.provider import AccessToken
from starlette.requests import Request

from ..client import AsyncOctroi
from ..messages import Action, Resource, Subject

T = TypeVar("T")
Maybe: TypeAlias = T | Awaitable[T | None] | None

log = logging.getLogger("octroi")
"""Receives the errors that are hidden from the model, such as the address of a service that is down."""


@dataclass(frozen=True)
class RequestContext:
    """What the transport knows about a request. It holds nothing from the message itself."""

    request: Request | None = None
    access_token: AccessToken | None = None
    """What the SDK's bearer middleware verified."""
    session_id: str | None = None


@dataclass(frozen=True)
class Options:
    client: AsyncOctroi
    server: str
    subject: Callable[[RequestContext], Maybe[Subject]]
    subject_token: Callable[[RequestContext], Maybe[str]] | None
    resource: Callable[[Action, RequestContext], Maybe[Resource]] | None
    approval_wait: float
    resolve_links: bool | Sequence[str]
    allow_roots: bool
    pass_ticket: bool
    executor: str


async def maybe_await(value: Maybe[T]) -> T | None:
    return await value if inspect.isawaitable(value) else value


def subject_from_access_token(context: RequestContext) -> Subject | None:
    token = context.access_token
    if token is None:
        return None
    claims = token.claims or {}
    subject: Subject = {"id": token.subject or claims.get("sub") or token.client_id}
    if token.client_id:
        subject["agent"] = token.client_id
    if "roles" in claims:
        subject["roles"] = claims["roles"]
    if "tenant" in claims:
        subject["tenant"] = claims["tenant"]
    return subject
