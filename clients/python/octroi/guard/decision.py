"""Asks the service about a call, until there is an answer to act on."""

import asyncio
import re
import time
from dataclasses import replace
from typing import cast

from ..answers import Decision
from ..messages import Action, DecideRequest, JsonObject
from .exchange import AbandonedError, Exchange
from .jsonrpc import present
from .options import Options, log, maybe_await
from .outcome import record_outcome
from .pins import NO_PIN, Pin, live_pin
from .resolve import with_real_paths

FIRST_POLL_SECONDS = 0.2
LONGEST_POLL_SECONDS = 3
TRACEPARENT = re.compile(r"00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


async def decide_call(exchange: Exchange, action: Action) -> Decision:
    """The decision's `subject` is set whenever one is known."""
    try:
        identity = await exchange.identity()
    except Exception:
        log.exception("The caller could not be identified")
        return Decision.denial("unauthenticated", "the caller could not be identified")
    try:
        decision = await wait_for_approval(exchange, identity, action)
    except AbandonedError:
        raise
    except Exception as error:
        return Decision.denial_for(error)
    return replace(decision, subject=decision.subject or identity.get("subject"))


async def wait_for_approval(exchange: Exchange, identity: JsonObject, action: Action) -> Decision:
    deadline, pause = time.monotonic() + exchange.options.approval_wait, FIRST_POLL_SECONDS
    while True:
        pin = await live_pin(exchange, action["name"]) if exchange.method == "tools/call" else None
        request = await request_for(exchange, identity, action, pin)
        # Before each request, because a link may change during a wait for approval.
        request = await with_disk_facts(exchange.options, request, pin)
        if exchange.abandoned.done():
            raise AbandonedError
        decision = await exchange.options.client.decide(request)
        if await has_gained_files(exchange, action, pin, decision):
            continue
        left = deadline - time.monotonic()
        if decision.allow or (decision.approval or {}).get("status") != "pending" or left <= 0:
            return decision
        await asyncio.wait([exchange.abandoned], timeout=min(pause, left))
        pause = min(pause * 1.5, LONGEST_POLL_SECONDS)


async def with_disk_facts(options: Options, request: DecideRequest, pin: Pin | None) -> DecideRequest:
    if options.resolve_links is False:
        return request
    names = () if options.resolve_links is True else options.resolve_links
    if pin and pin.no_files and not any(name in request["action"].get("arguments", {}) for name in names):
        # If the tool has since gained a file target, the service finds it unresolved and denies the call.
        return {**request, "environment": {**request.get("environment", {}), "resolved": {}}}
    return await with_real_paths(options.client, request, names)


async def has_gained_files(exchange: Exchange, action: Action, pin: Pin | None, decision: Decision) -> bool:
    if not pin or not pin.no_files or decision.allow or decision.reasons[0].code != "invalid_target":
        return False
    fresh = await live_pin(exchange, action["name"], ask_again=True)
    return fresh is not NO_PIN and not fresh.no_files


async def request_for(
    exchange: Exchange, identity: JsonObject, action: Action, pin: Pin | None
) -> DecideRequest:
    describe, traceparent = exchange.options.resource, exchange.meta.get("traceparent")
    request = present(
        **identity,
        action=present(**action, pin=pin.digest if pin else None),
        resource=await maybe_await(describe(action, exchange.context)) if describe else None,
        environment=exchange.environment,
        idempotencyKey=exchange.meta.get("octroi/idempotencyKey"),
        traceparent=traceparent if TRACEPARENT.fullmatch(str(traceparent)) else None,
    )
    return cast(DecideRequest, request)


async def release(exchange: Exchange, decision: Decision) -> None:
    """Reports an allow as unused, which frees its idempotency key and its share of a budget."""
    await record_outcome(exchange.options, decision.decision_id, "not_run")
