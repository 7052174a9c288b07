"""Every message that may pass the guard. Any other is refused or dropped."""

from functools import partial

from ..errors import ServiceError
from ..messages import JsonObject
from .calls import guard_call
from .exchange import Exchange, Handler
from .jsonrpc import Reply, object_at, pick
from .lists import guard_completion, guard_list, guard_subscription
from .options import Options, log
from .screening import screen_reply
from .tasks import guard_task, guard_task_list


async def pass_through(fields: list[str], exchange: Exchange) -> Reply:
    return await screen_reply(exchange, await exchange.ask(pick(exchange.params, *fields, "_meta")))


async def handshake(exchange: Exchange) -> Reply:
    """While the service is down a client can still connect, but the server's text is left out."""
    reply = await exchange.ask(
        pick(exchange.params, "protocolVersion", "capabilities", "clientInfo", "_meta")
    )
    try:
        return await screen_reply(exchange, reply)
    except ServiceError as error:
        log.warning("The server's handshake could not be screened: %s", error)
    bare = {
        "capabilities": flags_of(object_at(reply["result"], "capabilities")),
        "serverInfo": {"name": exchange.options.server, "version": "unknown"},
    }
    return {"result": pick(reply["result"], "protocolVersion") | bare}


def flags_of(capabilities: JsonObject) -> JsonObject:
    return {
        name: flags_of(value) if isinstance(value, dict) else value
        for name, value in capabilities.items()
        if isinstance(value, bool | dict)
    }


HANDLERS: dict[str, Handler] = {
    "tools/call": guard_call,
    "resources/read": guard_call,
    "prompts/get": guard_call,
    "tools/list": partial(guard_list, "tools", "tools/call"),
    "resources/list": partial(guard_list, "resources", "resources/read"),
    "resources/templates/list": partial(guard_list, "resourceTemplates", "resources/read"),
    "prompts/list": partial(guard_list, "prompts", "prompts/get"),
    "completion/complete": guard_completion,
    "resources/subscribe": guard_subscription,
    "tasks/get": guard_task,
    "tasks/result": guard_task,
    "tasks/cancel": guard_task,
    "tasks/list": guard_task_list,
    "initialize": handshake,
    "ping": partial(pass_through, []),
    "logging/setLevel": partial(pass_through, ["level"]),
    "resources/unsubscribe": partial(pass_through, ["uri"]),
}

CLIENT_NOTIFICATIONS = {"notifications/initialized", "notifications/progress", "notifications/tasks/status"}

SERVER_MESSAGES = {
    "ping",
    "sampling/createMessage",
    "elicitation/create",
    "tasks/get",
    "tasks/result",
    "tasks/list",
    "tasks/cancel",
    "notifications/cancelled",
    "notifications/progress",
    "notifications/message",
    "notifications/resources/updated",
    "notifications/resources/list_changed",
    "notifications/tools/list_changed",
    "notifications/prompts/list_changed",
    "notifications/elicitation/complete",
    "notifications/tasks/status",
}


def client_may_notify(options: Options, method: str) -> bool:
    return (
        options.allow_roots
        if method == "notifications/roots/list_changed"
        else method in CLIENT_NOTIFICATIONS
    )


def client_may_answer(options: Options, response: JsonObject) -> bool:
    """A client that guesses the id of a server's `roots/list` could answer ahead of the guard's refusal."""
    return options.allow_roots or "roots" not in object_at(response, "result")


def server_may_send(options: Options, method: str) -> bool:
    return options.allow_roots if method == "roots/list" else method in SERVER_MESSAGES


def clean_params(options: Options, params: JsonObject) -> JsonObject:
    """Takes out of a client's message what only the guard may write, and its roots.

    With `_meta.fastmcp`, a client could run a version of a tool that is not listed, and so has no pin.
    """
    clean = dict(params)
    if "_meta" in params:
        clean["_meta"] = {
            key: value
            for key, value in object_at(params, "_meta").items()
            if key == "octroi/idempotencyKey" or not (key == "fastmcp" or key.lower().startswith("octroi/"))
        }
    if "capabilities" in params and not options.allow_roots:
        clean["capabilities"] = {
            name: value for name, value in object_at(params, "capabilities").items() if name != "roots"
        }
    return clean
