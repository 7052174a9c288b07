"""A client of the Octroi policy decision service. The guard for MCP servers is in `octroi.guard`."""

from .answers import Decision, FilteredTools, ListedPaths, Reason, RedeemedCall, Screened
from .client import AsyncOctroi, Octroi
from .errors import ServiceError
from .messages import (
    Action,
    CompleteRequest,
    DecideRequest,
    Environment,
    FilterToolsRequest,
    Resource,
    ScreenRequest,
    Subject,
)

__all__ = [
    "Action",
    "AsyncOctroi",
    "CompleteRequest",
    "DecideRequest",
    "Decision",
    "Environment",
    "FilterToolsRequest",
    "FilteredTools",
    "ListedPaths",
    "Octroi",
    "Reason",
    "RedeemedCall",
    "Resource",
    "ScreenRequest",
    "Screened",
    "ServiceError",
    "Subject",
]
