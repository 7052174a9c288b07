"""Checks the shape of the service's answers. A malformed answer never counts as an allow."""

import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self, TypeVar

from .errors import ServiceError, unavailable
from .messages import Action, Environment, JsonObject, Resource, Subject

T = TypeVar("T")

MALFORMED = "the service's answer is malformed"
UUID7_TIME = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7)")


def required(parent: object, key: str, kind: type[T]) -> T:
    value = parent.get(key) if isinstance(parent, dict) else None
    if not isinstance(value, kind):
        raise unavailable(MALFORMED)
    return value


def optional(parent: JsonObject, key: str, kind: type) -> Any:
    return required(parent, key, kind) if key in parent else None


def timestamp(parent: JsonObject, key: str) -> datetime:
    try:
        return datetime.fromisoformat(required(parent, key, str)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise unavailable(MALFORMED) from None


@dataclass(frozen=True)
class Reason:
    code: str
    message: str


@dataclass(frozen=True)
class Decision:
    """True when it allows. The decisive reason comes first. `decision_id` is empty if it is not on record."""

    allow: bool
    reasons: list[Reason]
    decision_id: str = ""
    revision: str | None = None
    arguments: JsonObject | None = None
    """The normalized arguments: the only ones that an allow covers."""
    name: str | None = None
    """The normalized name, when it differs from the request's."""
    subject: Subject | None = None
    expires_at: datetime | None = None
    ticket: str | None = None
    approval: JsonObject | None = None
    previous: JsonObject | None = None
    retry_at: str | None = None
    _asked_at: float | None = field(default=None, compare=False, repr=False)

    def __bool__(self) -> bool:
        return self.allow

    @property
    def expired(self) -> bool:
        if self.expires_at is None or self.expires_at <= datetime.now(UTC):
            return True
        # This host's clock may be behind, so time since the request counts too.
        # A decision's id begins with the service's time.
        decided = UUID7_TIME.match(self.decision_id)
        if not decided or self._asked_at is None:
            return False
        lifetime = self.expires_at.timestamp() - int(decided[0].replace("-", ""), 16) / 1000
        return time.monotonic() - self._asked_at >= lifetime

    @classmethod
    def denial(cls, code: str, message: str, decision_id: str = "") -> Self:
        return cls(False, [Reason(code, message)], decision_id)

    @classmethod
    def denial_for(cls, error: Exception) -> Self:
        if isinstance(error, ServiceError) and error.code == "invalid_token":
            return cls.denial(error.code, str(error))
        is_invalid = isinstance(error, ServiceError) and error.remedy == "mend"
        return cls.denial("invalid_request" if is_invalid else "unavailable", str(error))

    @classmethod
    def read(cls, answer: JsonObject, asked_at: float | None = None) -> Self:
        allow, decision_id = required(answer, "allow", bool), required(answer, "decisionId", str)
        reasons = [
            Reason(required(reason, "code", str), required(reason, "message", str))
            for reason in required(answer, "reasons", list)
        ]
        if not (decision_id if allow else reasons):
            raise unavailable(MALFORMED)
        return cls(
            allow,
            reasons,
            decision_id,
            revision=optional(answer, "revision", str),
            arguments=optional(answer, "arguments", dict),
            name=optional(answer, "name", str),
            subject=optional(answer, "subject", dict),
            expires_at=timestamp(answer, "expiresAt") if allow else None,
            ticket=optional(answer, "ticket", str),
            approval=optional(answer, "approval", dict),
            previous=optional(answer, "previous", dict),
            retry_at=optional(answer, "retryAt", str),
            _asked_at=asked_at,
        )


@dataclass(frozen=True)
class Screened:
    """What the model may read: `text` or `result`, whichever was sent."""

    text: str | None
    result: Any
    redactions: dict[str, int]
    """The number of masks, by kind."""
    truncated: bool

    @classmethod
    def read(cls, answer: JsonObject) -> Self:
        redactions = {
            required(redaction, "kind", str): required(redaction, "count", int)
            for redaction in required(answer, "redactions", list)
        }
        truncated = required(answer, "truncated", bool)
        return cls(optional(answer, "text", str), answer.get("result"), redactions, truncated)


@dataclass(frozen=True)
class FilteredTools:
    tools: list[JsonObject]
    pins: dict[str, str]
    """The digest of every tool that was sent, by name."""
    revision: str | None
    subject: Subject | None
    no_files: frozenset[str] = frozenset()
    """The tools whose calls can't name a file, so that there are no paths to list."""

    @classmethod
    def read(cls, answer: JsonObject) -> Self:
        tools = required(answer, "tools", list)
        if not all(isinstance(tool, dict) for tool in tools):
            raise unavailable(MALFORMED)
        pins = {
            required(pin, "name", str): required(pin, "digest", str) for pin in required(answer, "pins", list)
        }
        no_files = frozenset(pin["name"] for pin in answer["pins"] if pin.get("noFiles"))
        return cls(
            tools, pins, optional(answer, "revision", str), optional(answer, "subject", dict), no_files
        )


@dataclass(frozen=True)
class ListedPath:
    path: str
    """Absolute. It is the key in `environment.resolved`."""
    glob: bool
    search: list[str]
    """The classified patterns to look for below it."""
    exceptions: dict[str, list[str]] = field(default_factory=dict)
    """For a pattern in `search`, the patterns of the files that it leaves out."""


@dataclass(frozen=True)
class ListedPaths:
    paths: list[ListedPath]
    arguments: JsonObject | None
    """The normalized arguments, if the manifest admits the call."""

    @classmethod
    def read(cls, answer: JsonObject) -> Self:
        paths = [
            ListedPath(
                required(one, "path", str),
                required(one, "glob", bool),
                required(one, "search", list),
                optional(one, "except", dict) or {},
            )
            for one in required(answer, "paths", list)
        ]
        return cls(paths, optional(answer, "arguments", dict))


@dataclass(frozen=True)
class RedeemedCall:
    """A call exactly as it was decided."""

    decision_id: str
    expires_at: datetime
    subject: Subject
    action: Action
    resource: Resource | None
    environment: Environment | None

    @classmethod
    def read(cls, answer: JsonObject) -> Self:
        required(answer.get("subject"), "id", str)
        required(answer.get("action"), "name", str)
        return cls(
            required(answer, "decisionId", str),
            timestamp(answer, "expiresAt"),
            answer["subject"],
            answer["action"],
            optional(answer, "resource", dict),
            optional(answer, "environment", dict),
        )
