"""Run an LLM agent inside your program, and stay in control of it."""

from typing import TYPE_CHECKING

from . import errors, stores
from ._admin import Admin
from ._agent import Agent, History
from ._draft import Draft, Risk
from ._events import Event, EventType, Request, Scope
from ._handlers import Middleware
from ._image import Image
from ._options import CancelToken, Options, Runtime
from ._result import Result, ToolCall, Usage
from ._run import Reader, Run, ask, ask_async, printable, sse_headers, stream
from ._tools import Tool, prepared_tool, tool
from .errors import Error, ToolError

__all__ = [
    "Admin",
    "Agent",
    "CancelToken",
    "Draft",
    "Error",
    "Event",
    "EventType",
    "History",
    "Image",
    "Middleware",
    "Options",
    "Reader",
    "Request",
    "Result",
    "Risk",
    "Run",
    "Runtime",
    "Scope",
    "Tool",
    "ToolCall",
    "ToolError",
    "Usage",
    "ask",
    "ask_async",
    "errors",
    "prepared_tool",
    "printable",
    "sse_headers",
    "stores",
    "stream",
    "tool",
]

if TYPE_CHECKING:
    __version__: str
else:

    def __getattr__(name):
        if name != "__version__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._abi import lib

        return lib.version().decode()
