"""Messages as plain JSON. A reply is `{"result": …}` or `{"error": …}`."""

from ..messages import JsonObject

Id = str | int
Reply = JsonObject

INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
# Outside the range that JSON-RPC reserves, where the SDKs keep their own codes.
DENIED = -31403


def failure(code: int, message: str, data: JsonObject | None = None) -> Reply:
    return {"error": present(code=code, message=message, data=data)}


def read_error(error: JsonObject) -> Reply:
    code, message = error.get("code"), error.get("message")
    return failure(
        code if isinstance(code, int) else INTERNAL_ERROR,
        message if isinstance(message, str) else "Internal error",
        error.get("data"),
    )


def present(**members: object) -> JsonObject:
    return {key: value for key, value in members.items() if value is not None}


def pick(parent: JsonObject, *keys: str) -> JsonObject:
    return {key: parent[key] for key in keys if key in parent}


def object_at(parent: JsonObject, key: str) -> JsonObject:
    """The object under `key`, or an empty one."""
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def objects_at(parent: JsonObject, key: str) -> list[JsonObject]:
    items = parent.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def with_meta(parent: JsonObject, key: str, value: JsonObject) -> JsonObject:
    return {**parent, "_meta": {**object_at(parent, "_meta"), key: value}}
