"""A subject may list, complete and subscribe to only what it may use."""

from ..messages import JsonObject
from .exchange import Exchange
from .jsonrpc import DENIED, Reply, failure, object_at, objects_at, pick
from .screening import screen_object, screen_reply

# Well within what the service takes in one request.
ITEMS_AT_ONCE = 1000

HIDDEN = failure(DENIED, "Denied (no_grant): there is no such item, or it is not granted.")


async def guard_list(field: str, method: str, exchange: Exchange) -> Reply:
    """Filters the items under `field` by whether the subject may use them with `method`."""
    if field == "tools":
        # What the client is about to see may be newer than what the guard saw.
        exchange.catalog.forget()
    reply = await exchange.ask(pick(exchange.params, "cursor", "_meta"))
    if "error" in reply:
        return await screen_reply(exchange, reply)
    visible = await visible_of(exchange, method, objects_at(reply["result"], field))
    rest = {key: value for key, value in reply["result"].items() if key != field}
    return {"result": {field: visible, **await screen_object(exchange.options, rest)}}


async def visible_of(exchange: Exchange, method: str, items: list[JsonObject]) -> list[JsonObject]:
    """An empty list is asked about too, so that a caller who can't be identified gets an error."""
    visible: list[JsonObject] = []
    for start in range(0, len(items) or 1, ITEMS_AT_ONCE):
        visible += (await exchange.filter(method, items[start : start + ITEMS_AT_ONCE])).tools
    return visible


async def pass_if_visible(exchange: Exchange, method: str, item: JsonObject, params: JsonObject) -> Reply:
    if not (await exchange.filter(method, [item])).tools:
        return HIDDEN
    return await screen_reply(exchange, await exchange.ask(params))


async def guard_completion(exchange: Exchange) -> Reply:
    given = object_at(exchange.params, "ref")
    rest = pick(exchange.params, "argument", "context", "_meta")
    if given.get("type") == "ref/prompt":
        params = {"ref": pick(given, "type", "name"), **rest}
        return await pass_if_visible(exchange, "prompts/get", pick(given, "name"), params)
    params = {"ref": pick(given, "type", "uri"), **rest}
    return await pass_if_visible(exchange, "resources/read", {"uriTemplate": given.get("uri")}, params)


async def guard_subscription(exchange: Exchange) -> Reply:
    params = pick(exchange.params, "uri", "_meta")
    return await pass_if_visible(exchange, "resources/read", pick(params, "uri"), params)
