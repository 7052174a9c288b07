"""FastMCP 3 calls a mounted server's tools directly, past the streams that the gate sits between."""

import sys
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

from mcp.server.lowlevel.server import request_ctx

from .options import log

# The guarded server whose connection the current task belongs to.
serving: ContextVar[object] = ContextVar("serving", default=None)

MOUNTED = "A guarded server was reached through another one, so nothing ran: guard only the outermost server."


def refuse_when_mounted(server: Any) -> None:
    """Refuses a client's request that reaches `server` by any connection but its own."""
    # The package is optional, and a server of it means that it is loaded.
    fastmcp = sys.modules.get("fastmcp")
    if not (fastmcp and isinstance(server, fastmcp.FastMCP)):
        return

    async def middleware(context: Any, call_next: Callable[[Any], Awaitable[Any]]) -> Any:
        if request_ctx.get(None) and serving.get() is not server:
            log.error(MOUNTED)
            raise fastmcp.exceptions.ToolError(MOUNTED)
        return await call_next(context)

    server.middleware.insert(0, middleware)
