"""Resolves each listed path on standard input, as the guard would."""

import json
import sys

from octroi.answers import ListedPaths
from octroi.guard.resolve import resolve_paths

listed = ListedPaths.read({"paths": json.load(sys.stdin)})
json.dump([resolve_paths([one]) for one in listed.paths], sys.stdout)
