"""The replies that the guard writes itself."""

import json

from ..answers import Decision
from ..messages import JsonObject
from .exchange import Exchange
from .jsonrpc import DENIED, INTERNAL_ERROR, Reply, failure, object_at, present, read_error, with_meta
from .options import log


def refusal(exchange: Exchange, decision: Decision) -> Reply:
    """A duplicate gets the first call's result, marked as a repeat. Any other deny gets its reason."""
    code, message = decision.reasons[0].code, decision.reasons[0].message
    previous, approval = decision.previous or {}, decision.approval
    if code == "duplicate" and "result" in previous and "task" not in exchange.params:
        return as_repeat(reply_from(exchange, previous["result"]), previous.get("decisionId"))
    if code in ("unavailable", "invalid_token"):
        log.warning("No decision could be had: %s", message)
    if code == "unavailable":
        message = "no decision could be had, so nothing was run"
    sentences = [
        f"Denied ({code}): {message.removesuffix('.')}.",
        f"Approval {approval.get('id')} is {approval.get('status')}." if approval else None,
        decision.retry_at and f"Try again after {decision.retry_at}.",
        decision.decision_id and f"Decision {decision.decision_id}.",
    ]
    facts = present(
        decisionId=decision.decision_id, reason=code, approval=approval, retryAt=decision.retry_at
    )
    return problem(exchange, DENIED, " ".join(filter(None, sentences)), facts)


def as_repeat(reply: Reply, decision_id: object) -> Reply:
    """A model never sees `_meta`, and would take the first call's result for a second effect."""
    text = f"[Repeat: nothing was run again. This is the reply to the first call, decision {decision_id}.]"
    if "error" in reply:
        return {"error": {**reply["error"], "message": f"{reply['error']['message']} {text}"}}
    result = reply["result"]
    if isinstance(result.get("content"), list):
        result = {**result, "content": [*result["content"], {"type": "text", "text": text}]}
    return {"result": with_meta(result, "octroi/repeat", {"decisionId": decision_id})}


def withheld(exchange: Exchange, note: str) -> Reply:
    return problem(exchange, INTERNAL_ERROR, note, {"decisionId": exchange.decision_id, "reason": "withheld"})


def problem(exchange: Exchange, code: int, text: str, facts: JsonObject) -> Reply:
    """A tool's problem is a result, which the model reads. Where no such result fits, it is an error."""
    is_plain_call = exchange.method == "tools/call" and "task" not in exchange.params
    if not is_plain_call and exchange.method != "tasks/result":
        return failure(code, text, facts)
    content = [{"type": "text", "text": text}]
    return {"result": {"content": content, "isError": True, "_meta": {"octroi/decision": facts}}}


def reply_from(exchange: Exchange, recorded: object) -> Reply:
    """The record holds a result or `{"error": …}`, unless an executor or a note left some other value."""
    if isinstance(recorded, dict):
        if len(recorded) == 1 and object_at(recorded, "error"):
            return read_error(recorded["error"])
        if exchange.method != "tools/call" or isinstance(recorded.get("content"), list):
            return {"result": {key: value for key, value in recorded.items() if key != "resultType"}}
    # Sent as an error, because any other result must fit the tool's output schema.
    text = recorded if isinstance(recorded, str) else json.dumps(recorded, ensure_ascii=False)
    return problem(exchange, DENIED, text, {"reason": "duplicate"})
