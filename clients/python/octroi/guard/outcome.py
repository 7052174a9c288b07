"""Records how a call ended, and retries while the service is down."""

import asyncio
import json
import time
from uuid import uuid4

from ..answers import Screened
from ..client import AsyncOctroi
from ..errors import ServiceError
from ..messages import CompleteRequest, JsonObject, Status
from .options import Options, log

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 10
RETRY_FOR_SECONDS = 15 * 60
# A large result may itself be why the service doesn't answer in time, so a short note is soon sent instead.
LARGE_RESULT_LENGTH = 1024 * 1024
LARGE_RESULT_RETRIES = 2

# They outlive their connection, and the event loop holds a task only weakly.
retries: set[asyncio.Task[None]] = set()


async def record_outcome(
    options: Options, decision_id: str, status: Status, result: JsonObject | None = None
) -> Screened | str:
    """The screened result, or the note that the model gets in its place.

    If the service can't be reached, the completion is retried in the background. If it refuses the result,
    the note is recorded instead.
    """
    request = CompleteRequest(
        decisionId=decision_id, status=status, executor=options.executor, requestId=str(uuid4())
    )
    if result is not None:
        request["result"] = result
    try:
        return await complete_or_screen(options.client, request)
    except ServiceError as error:
        log.warning("Decision %s could not be completed: %s", decision_id, error)
        note, remedy = withheld_note(decision_id, error), error.remedy
    if remedy == "mend":
        request["result"] = note
    if remedy == "retry" or (remedy == "mend" and not await try_again(options.client, request)):
        retry = asyncio.create_task(retry_in_background(options.client, request))
        retries.add(retry)
        retry.add_done_callback(retries.discard)
    return note


def withheld_note(decision_id: str, error: ServiceError) -> str:
    if error.code == "too_large":
        cause = "it is too large to screen. Ask for less"
    elif error.remedy == "mend":
        cause = f"it cannot be screened: {error}"
    else:
        cause = "it could not be screened"
    return f"The call did run, but its result is withheld because {cause}. Decision {decision_id}."


async def complete_or_screen(client: AsyncOctroi, request: CompleteRequest) -> Screened:
    """A task's result may be fetched twice, and an executor with the ticket completes the call itself."""
    try:
        return await client.complete(request)
    except ServiceError as error:
        if error.code not in ("already_completed", "not_yours") or "result" not in request:
            raise
    return await client.screen({"decisionId": request["decisionId"], "result": request["result"]})


async def try_again(client: AsyncOctroi, request: CompleteRequest, is_last: bool = False) -> bool:
    """True if no retry is needed. If the result is refused, or this try `is_last`, a note replaces it."""
    try:
        await client.complete(request)
    except ServiceError as error:
        if error.remedy == "mend" or is_last:
            request["result"] = withheld_note(request["decisionId"], error)
        return error.remedy == "stop"
    return True


async def retry_in_background(client: AsyncOctroi, request: CompleteRequest) -> None:
    deadline, pause, retry = time.monotonic() + RETRY_FOR_SECONDS, FIRST_PAUSE_SECONDS, 1
    is_large = len(json.dumps(request.get("result"))) > LARGE_RESULT_LENGTH
    while time.monotonic() < deadline:
        await asyncio.sleep(pause)
        if await try_again(client, request, is_last=is_large and retry == LARGE_RESULT_RETRIES):
            return
        pause, retry = min(pause * 2, LONGEST_PAUSE_SECONDS), retry + 1
