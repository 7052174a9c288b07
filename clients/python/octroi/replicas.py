"""What the blocking and the async client share: encoding, failover and errors."""

import json
import ssl
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import httpx

from .errors import Remedy, ServiceError, unavailable
from .messages import JsonObject

MAX_ANSWER_BYTES = 128 * 1024 * 1024
# Shorter than the service keeps an idle connection, so that it never closes one that is being taken.
IDLE_SECONDS = 2
LEAST_SECONDS = 0.01


def http_settings(token: str | None, tls: ssl.SSLContext | None) -> dict[str, Any]:
    if not token or not token.strip():
        raise ValueError("Octroi needs an enforcer's `token`")
    return {
        "headers": {"authorization": f"Bearer {token.strip()}", "content-type": "application/json"},
        "verify": tls or True,
        "limits": httpx.Limits(max_connections=32, keepalive_expiry=IDLE_SECONDS),
        # A proxy from the environment could read the token and answer in the service's place.
        "trust_env": False,
    }


def encode(request: Mapping[str, object]) -> bytes:
    try:
        text = json.dumps(request, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError, RecursionError) as error:
        raise ServiceError(
            "invalid_request", f"the request cannot be sent as JSON: {error}", "mend"
        ) from error
    # A lone surrogate becomes its JSON escape.
    return text.encode("utf-8", "backslashreplace")


@dataclass
class Attempt:
    """One attempt at a call, on one replica."""

    replica: str
    seconds: float

    def __post_init__(self) -> None:
        self._deadline = time.monotonic() + self.seconds
        self._received = bytearray()

    def receive(self, chunk: bytes) -> None:
        self._received += chunk
        if time.monotonic() > self._deadline:
            raise TimeoutError
        if len(self._received) > MAX_ANSWER_BYTES:
            raise unavailable(f"{self.replica}: the answer is too large")

    def answer(self, status: int) -> JsonObject:
        try:
            answer = json.loads(self._received)
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            raise refusal(status, {"detail": f"{self.replica} answered {status} without a JSON object"})
        if status != 200:
            raise refusal(status, answer)
        return answer

    def failure(self, error: Exception) -> ServiceError:
        """The error to report if no other replica answers. An error that is final is raised at once."""
        if not isinstance(error, ServiceError):
            return unavailable(f"{self.replica}: {str(error) or 'no answer in time'}")
        if error.remedy != "retry":
            raise error
        return error


def refusal(status: int, problem: JsonObject) -> ServiceError:
    is_final = 400 <= status < 500 and status not in (408, 429)
    remedy: Remedy = "mend" if status in (400, 413) else "stop" if is_final else "retry"
    code = problem.get("code") or ("too_large" if status == 413 else "unavailable")
    return ServiceError(str(code), str(problem.get("detail") or f"the service answered {status}"), remedy)


class Replicas:
    """Prefers the replica that last answered, and divides a call's timeout among the rest."""

    def __init__(self, url: str | Sequence[str] | None, timeout: float) -> None:
        given = url.split(",") if isinstance(url, str) else url or []
        self._urls = [one.strip().rstrip("/") for one in given if one.strip()]
        self._timeout = timeout
        if not self._urls:
            raise ValueError("Octroi needs the service's `url`")
        if not all(httpx.URL(one).scheme in ("http", "https") for one in self._urls):
            raise ValueError("The service's URL must start with http:// or https://")
        if not timeout > 0:
            raise ValueError("`timeout` must be a positive number of seconds")

    def attempts(self, body: bytes) -> Iterator[Attempt]:
        deadline = time.monotonic() + self._timeout + len(body) / 2**20
        urls = self._urls
        # A lone replica is asked twice, since an allow whose answer was lost would keep its idempotency key.
        for tried, url in enumerate(urls if len(urls) > 1 else urls * 2):
            left = deadline - time.monotonic()
            if tried > 0 and left < LEAST_SECONDS:
                return
            self._urls = urls[tried:] + urls[:tried]
            yield Attempt(url, left / max(len(urls) - tried, 1))
