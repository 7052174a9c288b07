"""The service reads a path as text. The guard is on the tool's disk, and tells it where the text leads."""

import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from ..answers import ListedPath
from ..client import AsyncOctroi
from ..messages import DecideRequest
from .links import NamesByFold, UnresolvedPathError, names_by_fold, real_paths, resolve_links
from .walk import Listing, expand_glob, find_matches

MAX_OTHER_PATHS = 1000


async def with_real_paths(client: AsyncOctroi, request: DecideRequest, names: Sequence[str]) -> DecideRequest:
    """The request with its paths resolved. The named arguments are also replaced by their real paths."""
    listed, action = await client.list_paths(request), request["action"]
    # Only the service can make a relative path absolute.
    arguments = listed.arguments or action.get("arguments")
    if arguments and action.get("method") == "tools/call":
        real = await asyncio.to_thread(resolve_links, arguments, names)
        # The listed arguments hold the schema's defaults too, which must not pass for sent ones.
        if moved := {name: value for name, value in real.items() if value != arguments[name]}:
            sent = {**action.get("arguments", {}), **moved}
            request = {**request, "action": {**action, "arguments": sent}}
            listed = await client.list_paths(request)
    resolved = await asyncio.to_thread(resolve_paths, listed.paths)
    return {**request, "environment": {**request.get("environment", {}), "resolved": resolved}}


def resolve_paths(paths: Sequence[ListedPath]) -> dict[str, list[str]]:
    """A path that can't be resolved is left out. The service denies the call for it, on the record."""
    resolved, listing, names_in = {}, Listing(), cache(names_by_fold)
    for listed in paths:
        with suppress(OSError, UnresolvedPathError, UnicodeError):
            resolved[listed.path] = other_paths(listed, listing, names_in)
    return resolved


def other_paths(listed: ListedPath, listing: Listing, names_in: NamesByFold) -> list[str]:
    """Where the path's links lead, and the classified names that lie below it."""
    # A shell passes on a glob that matches nothing as it is.
    spelled = [listed.path]
    if listed.glob:
        spelled = [*expand_glob(listed.path, listing), re.sub(r"\\(.)", r"\1", listed.path)]
    others: set[str] = set()
    for spelling in spelled:
        # `cd` takes `..` off the text before it follows links, and other programs after.
        tidy = os.path.normpath(spelling)
        reals = {real for one in {spelling, tidy} for real in real_paths(one, names_in)}
        others |= reals - {tidy}
        # With zsh's globdots a wildcard matches a hidden name. For `**` the folder is searched.
        if "**" not in listed.path and spelling.count("/.") > listed.path.count("/."):
            others.add(tidy)
        # A pattern may name the folder by its link or by its real path.
        for folder in reals | {tidy}:
            others.update(find_matches(folder, listed, listing))
        if len(others) > MAX_OTHER_PATHS:
            raise UnresolvedPathError("too many other paths")
    # A name that is not UTF-8 can't be sent, and fails here.
    return sorted(others, key=str.encode)
