"""Looks through folders for what a glob or a classified pattern matches. Both may find too much."""

import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import reduce
from glob import escape

from ..answers import ListedPath
from .links import UnresolvedPathError, fold

MAX_ENTRIES = 1_000_000
"""For all the paths of one call together."""
MAX_HITS = 100
GLOB_TOKEN = re.compile(r"\\(.)|(\[.*\]|[*?])|(.)", re.DOTALL)

Rests = set[tuple[str, ...]]
"""What is left of each pattern, by segment."""


class Listing:
    """Lists folders, up to the limit of entries."""

    def __init__(self) -> None:
        self._count = 0

    def __call__(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as scan:
                entries = list(scan)
        except (FileNotFoundError, NotADirectoryError):
            return []
        self._count += len(entries)
        if self._count > MAX_ENTRIES:
            raise UnresolvedPathError("too many entries")
        return entries


def expand_glob(glob: str, listing: Listing) -> list[str]:
    """The paths that a shell could expand `glob` to, whatever its options and locale."""
    paths = [""]
    for segment in filter(None, glob.split("/")):
        pieces = literal_pieces(segment)
        if len(pieces) == 1:
            paths = [f"{path}/{pieces[0]}" for path in paths]
            continue
        folders, paths, pattern = paths, list(paths) if segment == "**" else [], folded_pattern(pieces)
        # The list of folders grows as `**` descends.
        for folder in folders:
            for entry in listing(f"{folder}/"):
                if fnmatchcase(fold(entry.name), pattern):
                    paths.append(f"{folder}/{entry.name}")
                if segment == "**" and entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}/{entry.name}")
        paths = list(dict.fromkeys(paths))
    return [path or "/" for path in paths]


def literal_pieces(segment: str) -> list[str]:
    """The text between a segment's wildcards. `?` and a bracket expression are taken for `*`."""
    pieces = [""]
    for escaped, wildcard, plain in GLOB_TOKEN.findall(segment):
        if wildcard:
            pieces.append("")
        else:
            pieces[-1] += escaped or plain
    return pieces


def folded_pattern(pieces: Iterable[str]) -> str:
    return "*".join(escape(fold(piece)) for piece in pieces)


def find_matches(folder: str, listed: ListedPath, listing: Listing) -> list[str]:
    """The entries below `folder` that match one of the patterns. Links are not followed."""
    parsed = {parse(pattern) for pattern in listed.search}
    hits: list[str] = []
    folders = [(folder, reduce(advance, filter(None, folder.split("/")), expand(parsed)))]
    for path, rests in folders:
        for entry in listing(path) if any(rests) else []:
            following = advance(rests, entry.name)
            if () in following and (entry.is_dir() or not is_excepted(entry.path, listed)):
                hits.append(entry.path)
            if len(hits) > MAX_HITS:
                raise UnresolvedPathError("too many classified names")
            if entry.is_dir(follow_symlinks=False):
                folders.append((entry.path, following))
    return hits


def parse(pattern: str) -> tuple[str, ...]:
    return tuple(folded_pattern(text.split("*")) for text in pattern.split("/") if text)


def is_excepted(path: str, listed: ListedPath) -> bool:
    """An exception holds only as it is spelled, and the service judges what is left in doubt."""
    names = path.split("/")[1:]
    return all(
        any(re.fullmatch(as_expression(one), path) for one in listed.exceptions.get(pattern, []))
        for pattern in listed.search
        if () in reduce(advance, names, expand({parse(pattern)}))
    )


def as_expression(pattern: str) -> str:
    return re.escape(pattern).replace(r"/\*\*", "(?:/.+)?").replace(r"\*", "[^/]*")


def advance(rests: Rests, name: str) -> Rests:
    folded = fold(name)
    matching = (rest for rest in rests if rest and fnmatchcase(folded, rest[0]))
    return expand({rest if rest[0] == "**" else rest[1:] for rest in matching})


def expand(rests: Rests) -> Rests:
    """`**` may also stand for no segment at all."""
    shorter = {rest[1:] for rest in rests if rest[:1] == ("**",)}
    return rests | expand(shorter) if shorter else rests
