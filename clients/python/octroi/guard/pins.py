"""The digest of a tool's live definition, which the service compares with the reviewed one."""

import hashlib
import json
import time
from typing import NamedTuple

from ..errors import ServiceError
from ..messages import JsonObject
from .exchange import Exchange
from .jsonrpc import objects_at, present
from .memory import Memory


class Pin(NamedTuple):
    digest: str
    no_files: bool = False


# For a tool that the server doesn't list, or lists in two ways. It matches no reviewed definition.
NO_PIN = Pin("sha256:" + "0" * 64)

MAX_PAGES = 1000
# Bounds the trust in a server that changes its tools without saying so.
CATALOG_SECONDS = 60

# A definition can have two digests. The service gives the one that the manifest names, and manifests change.
pins = Memory[Pin](10_000, CATALOG_SECONDS)


async def live_pin(exchange: Exchange, name: str, ask_again: bool = False) -> Pin:
    """With `ask_again`, what the service said of the tool earlier is not used."""
    catalog = exchange.catalog
    known = catalog.definitions.get(name) if catalog.until > time.monotonic() else None
    definition = known or (await list_tools(exchange)).get(name)
    return await pin_of(exchange, definition, ask_again) if definition else NO_PIN


async def list_tools(exchange: Exchange) -> dict[str, JsonObject | None]:
    catalog, changes = exchange.catalog, exchange.catalog.changes
    definitions = await read_pages(exchange)
    if definitions and catalog.changes == changes:
        catalog.definitions, catalog.until = definitions, time.monotonic() + CATALOG_SECONDS
    return definitions


async def read_pages(exchange: Exchange) -> dict[str, JsonObject | None]:
    """An empty cursor is valid, so it is followed. But many servers end their last page with one, or with
    the cursor that they were given, and then repeat a page or refuse it."""
    definitions: dict[str, JsonObject | None] = {}
    cursor, followed = None, set[str]()
    for _ in range(MAX_PAGES):
        reply = await exchange.ask(present(cursor=cursor), "tools/list")
        if "error" in reply:
            return definitions if cursor == "" else {}
        names_before = len(definitions)
        for tool in objects_at(reply["result"], "tools"):
            definitions[tool["name"]] = tool if definitions.get(tool["name"], tool) == tool else None
        cursor = reply["result"].get("nextCursor")
        if not isinstance(cursor, str) or (cursor in followed and len(definitions) == names_before):
            return definitions
        followed.add(cursor)
    return {}


async def pin_of(exchange: Exchange, definition: JsonObject, ask_again: bool) -> Pin:
    key = hashlib.sha256(json.dumps([exchange.options.server, definition]).encode()).digest()
    if not ask_again and (known := pins.get(key)):
        return known
    try:
        filtered = await exchange.filter("tools/call", [definition])
    except ServiceError as error:
        # A refusal, such as for a bad subject token, is left for the decision to repeat and record.
        if error.remedy == "retry" and error.code != "no_policy":
            raise
        return NO_PIN
    if not (digest := filtered.pins.get(definition["name"])):
        return NO_PIN
    pins.set(key, pin := Pin(digest, definition["name"] in filtered.no_files))
    return pin
