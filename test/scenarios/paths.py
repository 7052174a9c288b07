"""Resolves each listed path on standard input, as the guard would."""

import json
import sys

from octroi.answers import ListedPath
from octroi.guard.resolve import resolve_paths

json.dump([resolve_paths([ListedPath(**one)]) for one in json.load(sys.stdin)], sys.stdout)
