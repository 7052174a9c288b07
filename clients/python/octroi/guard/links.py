"""Where a path leads on this machine's disk."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ..messages import JsonObject

MAX_DETOURS = 40
"""Links followed and other spellings tried, for one path."""
INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
"""Unicode's default ignorable code points."""

NamesByFold = Callable[[str], dict[str, list[str]]]


class UnresolvedPathError(Exception):
    pass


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


def fold(name: str) -> str:
    """Some disks and tools ignore case, Unicode form or invisible characters. Such names fold alike."""
    visible = unicodedata.normalize("NFKD", INVISIBLE.sub("", name))
    return unicodedata.normalize("NFKD", visible.upper().casefold())


def names_by_fold(folder: str) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    # A tool can't look for another spelling in a folder that can't be listed.
    with suppress(OSError):
        for name in os.listdir(folder):
            names.setdefault(fold(name), []).append(name)
    return names


def real_paths(path: str, names_in: NamesByFold) -> list[str]:
    """Like realpath, and also through each entry that a tool may take for the same name."""
    return follow("/", path, iter(range(MAX_DETOURS)), names_in)


def follow(start: str, path: str, detours: Iterator[int], names_in: NamesByFold) -> list[str]:
    places = ["/" if path.startswith("/") else start]
    for name in filter(None, path.split("/")):
        places = [real for folder in places for real in enter(folder, name, detours, names_in)]
    return places


def enter(folder: str, name: str, detours: Iterator[int], names_in: NamesByFold) -> Iterator[str]:
    for spelling in spellings(folder, name, names_in):
        entry = os.path.normpath(os.path.join(folder, spelling))
        target = link_target(entry)
        if (target or spelling != name) and next(detours, None) is None:
            raise UnresolvedPathError("too many links")
        yield from follow(folder, target, detours, names_in) if target else [entry]


def spellings(folder: str, name: str, names_in: NamesByFold) -> list[str]:
    if name.isascii() and os.path.lexists(os.path.join(folder, name)):
        return [name]
    return [name, *(entry for entry in names_in(folder).get(fold(name), []) if entry != name)]


def link_target(entry: str) -> str | None:
    try:
        os.lstat(entry)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return os.readlink(entry) if os.path.islink(entry) else None
