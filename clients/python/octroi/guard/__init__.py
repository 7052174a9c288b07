"""Puts a server of the official `mcp` package, or of FastMCP 3, under policy."""

from .options import RequestContext
from .streams import guard

__all__ = ["RequestContext", "guard"]
