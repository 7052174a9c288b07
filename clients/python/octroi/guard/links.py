"""The service judges a path by its text, so the guard makes the text say where the path leads."""

import os.path
from collections.abc import Sequence

from ..messages import JsonObject


def resolve_links(arguments: JsonObject, names: Sequence[str]) -> JsonObject:
    """Resolves the links in each named argument that is an absolute path or a list of them."""
    return {name: resolve(value) if name in names else value for name, value in arguments.items()}


def resolve(path: object) -> object:
    if isinstance(path, list):
        return [resolve(one) for one in path]
    # The service refuses a path with a NUL, and says why.
    if not isinstance(path, str) or not os.path.isabs(path) or "\0" in path:
        return path
    normalized = os.path.normpath(path)
    real = os.path.realpath(normalized)
    return path if real == normalized else real
