"""What is particular to Python. The behaviour that both languages share is in test/scenarios."""

import asyncio
import socket
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from octroi import AsyncOctroi, Decision, Octroi, ServiceError

REQUEST = {"subject": {"id": "u"}, "action": {"name": "read"}}


class Dripping(BaseHTTPRequestHandler):
    """Answers a byte at a time until the client leaves, so that no single read ever times out."""

    def do_POST(self):
        self.send_response(200)
        self.end_headers()
        try:
            while True:
                self.wfile.write(b" ")
                time.sleep(0.01)
        except OSError:
            return


@pytest.fixture
def dripping_url():
    with HTTPServer(("127.0.0.1", 0), Dripping) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"


def decide_blocking(url, request, **options):
    with Octroi(url, "token", **options) as client:
        return client.decide(request)


def decide_async(url, request, **options):
    async def decide():
        async with AsyncOctroi(url, "token", **options) as client:
            return await client.decide(request)

    return asyncio.run(decide())


both = pytest.mark.parametrize("decide", [decide_blocking, decide_async])


@both
def test_a_deny_is_false(decide, dead_url):
    decision = decide(dead_url, REQUEST)
    assert not decision
    assert decision.expired
    assert decision.reasons[0].code == "unavailable"


@pytest.mark.parametrize(("seconds_ago", "expired"), [(0, False), (31, True)])
def test_an_allow_expires_though_this_clock_is_behind(seconds_ago, expired):
    decided = int(time.time()) + 3600
    stamp = f"{decided * 1000:012x}"
    answer = {
        "allow": True,
        "reasons": [],
        "decisionId": f"{stamp[:8]}-{stamp[8:]}-7000-8000-000000000000",
        "expiresAt": datetime.fromtimestamp(decided + 30, UTC).isoformat(),
    }
    assert Decision.read(answer, time.monotonic() - seconds_ago).expired is expired


@both
def test_the_timeout_covers_the_whole_answer(decide, dripping_url):
    assert "no answer in time" in decide(dripping_url, REQUEST, timeout=0.2).reasons[0].message


cycle = []
cycle.append(cycle)


@both
@pytest.mark.parametrize(
    "value", [float("nan"), b"bytes", {1, 2}, cycle], ids=["nan", "bytes", "set", "cycle"]
)
def test_what_json_cannot_carry_is_denied(decide, dead_url, value):
    decision = decide(dead_url, {**REQUEST, "action": {"name": "read", "arguments": {"a": value}}})
    assert (decision.allow, decision.reasons[0].code) == (False, "invalid_request")


@both
def test_a_proxy_in_the_environment_is_not_used(decide, dead_url, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        decide(dead_url, REQUEST, timeout=0.2)
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


@pytest.mark.parametrize(
    ("url", "token", "timeout", "cause"),
    [
        (None, "token", 1, "`url`"),
        ("grpc://octroi.test", "token", 1, "http://"),
        ("https://octroi.test", " ", 1, "`token`"),
        ("https://octroi.test", "token", 0, "`timeout`"),
    ],
)
def test_bad_settings_are_named(url, token, timeout, cause):
    with pytest.raises(ValueError, match=cause):
        Octroi(url, token, timeout=timeout)


def test_a_refused_token_is_not_an_outage():
    decision = Decision.denial_for(ServiceError("invalid_token", "the token has expired", "stop"))
    assert (decision.allow, decision.reasons[0].code) == (False, "invalid_token")
