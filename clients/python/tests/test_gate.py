"""The gate between a scripted client and a server that never answers."""

import asyncio

from octroi import AsyncOctroi
from octroi.guard.gate import MAX_OPEN_REQUESTS, Gate
from octroi.guard.options import Options, RequestContext


def relay(url, messages):
    """What the server and the client are sent for these messages of the client's."""
    to_server, to_client = [], []

    async def send_client(message, _):
        to_client.append(message)

    async def run():
        async with AsyncOctroi(url, "token") as client:
            options = Options(client, "notes", lambda _: None, None, None, 0, (), False, False, "host")
            gate = Gate(options, lambda message, _: to_server.append(message), send_client)
            for message in messages:
                await gate.from_client(message, RequestContext(), None)
            gate.close()
            await gate.settled()

    asyncio.run(run())
    return to_server, to_client


def test_a_client_cannot_answer_with_roots(dead_url):
    declined = {"id": 1, "result": {"action": "decline"}}
    to_server, _ = relay(dead_url, [{"id": 0, "result": {"roots": [{"uri": "file:///"}]}}, declined])
    assert to_server == [declined]


def test_open_requests_are_bounded(dead_url):
    _, to_client = relay(dead_url, [{"id": n, "method": "ping"} for n in range(MAX_OPEN_REQUESTS + 1)])
    assert [(reply["id"], reply["error"]["code"]) for reply in to_client] == [(MAX_OPEN_REQUESTS, -32603)]
