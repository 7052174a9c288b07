"""A call that becomes a task stays one decision, completed by the task's final result."""

from ..answers import Decision
from ..messages import Subject
from .exchange import Exchange
from .jsonrpc import INTERNAL_ERROR, INVALID_PARAMS, Reply, failure, object_at, objects_at, pick
from .memory import Memory
from .screening import complete_with, screen_object, screen_reply

decisions = Memory[str](100_000, 24 * 3600)


def key_of(exchange: Exchange, subject: Subject | None, task_id: object) -> tuple[object, ...]:
    """A task belongs to the subject who started it, whichever token that subject holds by now."""
    owner = subject and (subject.get("tenant"), subject["id"])
    return (exchange.options.server, exchange.context.session_id, owner, repr(task_id))


def remember_task(exchange: Exchange, task_id: str, decision: Decision) -> None:
    decisions.set(key_of(exchange, decision.subject, task_id), decision.decision_id)


async def verified_subject(exchange: Exchange) -> Subject | None:
    return (await exchange.filter("tools/call", [])).subject


async def guard_task(exchange: Exchange) -> Reply:
    """tasks/get, tasks/result and tasks/cancel."""
    key = key_of(exchange, await verified_subject(exchange), exchange.params.get("taskId"))
    exchange.decision_id = decision_id = decisions.get(key)
    if decision_id is None:
        return failure(INVALID_PARAMS, "Task not found")
    reply = await exchange.ask(pick(exchange.params, "taskId", "_meta"))
    if exchange.method == "tasks/result":
        return await complete_with(exchange, decision_id, reply)
    if (status := object_at(reply, "result").get("status")) in ("cancelled", "failed"):
        await complete_with(exchange, decision_id, failure(INTERNAL_ERROR, f"The task ended as {status}."))
    return await screen_reply(exchange, reply)


async def guard_task_list(exchange: Exchange) -> Reply:
    subject = await verified_subject(exchange)
    reply = await exchange.ask(pick(exchange.params, "cursor", "_meta"))
    if "error" in reply:
        return await screen_reply(exchange, reply)
    tasks = [
        await screen_object(exchange.options, task, decision_id)
        for task in objects_at(reply["result"], "tasks")
        if (decision_id := decisions.get(key_of(exchange, subject, task.get("taskId"))))
    ]
    return {"result": {**pick(reply["result"], "nextCursor"), "tasks": tasks}}
