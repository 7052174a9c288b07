from ..answers import Screened
from ..errors import ServiceError, unavailable
from ..messages import JsonObject, ScreenRequest
from .exchange import Exchange
from .jsonrpc import Reply, failure, object_at, read_error
from .options import Options
from .outcome import record_outcome
from .replies import withheld


def object_in(screened: Screened) -> JsonObject:
    if not isinstance(screened.result, dict):
        raise unavailable("the screened value lost its shape")
    return screened.result


async def screen_object(options: Options, value: JsonObject, decision_id: str | None = None) -> JsonObject:
    """Raises if the service can't screen the value."""
    if not value:
        return value
    request = ScreenRequest(result=value, server=options.server)
    if decision_id:
        request["decisionId"] = decision_id
    return object_in(await options.client.screen(request))


async def screen_reply(exchange: Exchange, reply: Reply) -> Reply:
    """An error that can't be screened keeps only its code. A result that can't be screened raises."""
    if "result" in reply:
        return {"result": await screen_object(exchange.options, reply["result"], exchange.decision_id)}
    code = reply["error"]["code"]
    try:
        error = await screen_object(exchange.options, reply["error"], exchange.decision_id)
    except ServiceError:
        return failure(code, "The server's error is withheld because it could not be screened.")
    return read_error({**error, "code": code})


async def complete_with(exchange: Exchange, decision_id: str, reply: Reply) -> Reply:
    """Records the final reply to an allowed call, and returns what the client may have of it."""
    has_failed = "error" in reply or reply["result"].get("isError") is True
    outcome = await record_outcome(
        exchange.options, decision_id, "error" if has_failed else "ok", reply.get("result", reply)
    )
    if isinstance(outcome, str):
        return withheld(exchange, outcome)
    if "result" in reply:
        return {"result": object_in(outcome)}
    return read_error({**object_at(object_in(outcome), "error"), "code": reply["error"]["code"]})
