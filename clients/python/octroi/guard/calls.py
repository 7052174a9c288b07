"""The requests that need a decision: tools/call, resources/read and prompts/get."""

from ..answers import Decision
from ..messages import Action, JsonObject
from .decision import decide_call, release
from .exchange import AbandonedError, Exchange
from .jsonrpc import INTERNAL_ERROR, INVALID_PARAMS, Reply, failure, object_at, pick, present, with_meta
from .replies import refusal
from .screening import complete_with, screen_reply
from .tasks import remember_task

CANCELLED = failure(INTERNAL_ERROR, "The call was cancelled while it ran, and may have taken effect.")


async def guard_call(exchange: Exchange) -> Reply:
    action = read_action(exchange)
    if action is None:
        return failure(INVALID_PARAMS, f"Invalid params for {exchange.method}")
    decision = await decide_call(exchange, action)
    if not decision.allow:
        return refusal(exchange, decision)
    if exchange.abandoned.done() or decision.expired:
        await release(exchange, decision)
        too_late = "the decision expired before the call could start"
        return refusal(exchange, Decision.denial("expired", too_late, decision.decision_id))
    return await run(exchange, action, decision)


def read_action(exchange: Exchange) -> Action | None:
    is_read = exchange.method == "resources/read"
    name = exchange.params.get("uri" if is_read else "name")
    arguments = None if is_read else exchange.params.get("arguments")
    key = exchange.meta.get("octroi/idempotencyKey")
    if not (isinstance(name, str) and isinstance(arguments, dict | None) and isinstance(key, str | None)):
        return None
    action = Action(name=name, method=exchange.method)
    return action if arguments is None else {**action, "arguments": arguments}


async def run(exchange: Exchange, action: Action, decision: Decision) -> Reply:
    exchange.decision_id = decision.decision_id
    try:
        reply = await exchange.ask(decided_params(exchange, action, decision))
    except AbandonedError:
        await complete_with(exchange, decision.decision_id, CANCELLED)
        raise
    task_id = object_at(object_at(reply, "result"), "task").get("taskId")
    if "task" in exchange.params and isinstance(task_id, str):
        remember_task(exchange, task_id, decision)
        return await screen_reply(exchange, reply)
    return await complete_with(exchange, decision.decision_id, reply)


def decided_params(exchange: Exchange, action: Action, decision: Decision) -> JsonObject:
    """Built from the decision, so that the server gets exactly what was decided."""
    name = decision.name or action["name"]
    is_read = exchange.method == "resources/read"
    decided = {"uri": name} if is_read else present(name=name, arguments=decision.arguments)
    caller = present(
        subject=decision.subject and decision.subject["id"],
        tenant=decision.subject and decision.subject.get("tenant"),
        decisionId=decision.decision_id,
        ticket=decision.ticket if exchange.options.pass_ticket else None,
    )
    return with_meta(decided | pick(exchange.params, "task", "_meta"), "octroi/caller", caller)
