"""Which of the host's functions an event goes to, and how what it returns becomes an answer."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from . import errors
from ._events import Request
from ._tools import Tool, as_answer

if TYPE_CHECKING:
    from ._events import Answer

    Handler = Callable[[Request], Answer | None | Awaitable[Answer | None]]

_TO_TOOLS = ("tool", "prepare")
TO_MIDDLEWARE = ("before_run", "after_run")
_ALLOWED_BY_SILENCE = ("before_tool", *TO_MIDDLEWARE)


class Middleware:
    """Goes around each run. Override either method, as plain or async.

    Return None to let the run go on, and False, or `request.deny(why)`, to end it.
    """

    def before_run(self, request: Request) -> Answer | None | Awaitable[Answer | None]:
        """`request.text` is the prompt, or a steering message.

        Return text to answer in the model's place, or a dict to change `prompt`, `systemPrompt`,
        `model`, `temperature`, `maxTokens` or `traceparent` for this turn.
        """
        return None

    def after_run(self, request: Request) -> Answer | None | Awaitable[Answer | None]:
        """`request.text` is the answer. Return text to replace it."""
        return None


class Handlers:
    def __init__(self) -> None:
        self.by_type: dict[str, Callable[[Any], Any]] = {}
        self.tools: dict[str, Tool[..., Any]] = {}
        self.middleware: dict[str, Middleware] = {}

    def find(self, request: Request) -> Callable[[Request], Any] | None:
        if request.type in _TO_TOOLS and (tool := self.tools.get(request.name)):
            return tool._invoke
        if request.type in TO_MIDDLEWARE and request.name in self.middleware:
            method: Callable[[Request], Any] = getattr(self.middleware[request.name], request.type)
            return method
        return self.by_type.get(request.type)

    def is_async(self, request: Request, handler: Callable[[Request], Any]) -> bool:
        if request.type in _TO_TOOLS and (tool := self.tools.get(request.name)):
            return tool._signature.is_async
        from inspect import iscoroutinefunction

        return iscoroutinefunction(handler)


def is_awaitable(value: object) -> bool:
    return hasattr(value, "__await__")


def settle(request: Request, value: Any) -> None:
    """Answers with what the handler returned, unless the handler has answered or will."""
    if request._deferred:
        return
    if request.type == "tool":
        request.answer(as_answer(value))
    elif not request.is_open:
        return
    elif value is not None:
        request.answer(value)
    elif request.type in _ALLOWED_BY_SILENCE:
        request.allow()
    else:
        raise TypeError(
            f"The handler of a {request.type!r} request returned no answer. Return one, or call "
            "request.defer() to give it later."
        )


def absorb(request: Request, error: Exception) -> bool:
    """A tool's exception is the model's to read. That of any other handler ends the run."""
    if isinstance(error, errors.ToolError):
        request.fail(str(error))
    elif request.type in _TO_TOOLS:
        import logging

        logging.getLogger("seepient").info("The tool %s raised", request.name, exc_info=error)
        request.fail(f"{type(error).__name__}: {error}")
    else:
        return False
    return True


def respond(request: Request, handler: Callable[[Request], Any]) -> Awaitable[Any] | None:
    """Calls the handler on this thread. Gives back what has yet to be awaited for an answer."""
    if not request.is_open:  # withdrawn while it waited for its turn, so a tool must not act
        return None
    try:
        value = handler(request)
        if is_awaitable(value):
            awaitable: Awaitable[Any] = value
            return awaitable
        settle(request, value)
    except Exception as error:
        if not absorb(request, error):
            raise
    return None


async def respond_later(request: Request, awaitable: Awaitable[Any]) -> None:
    try:
        settle(request, await awaitable)
    except Exception as error:
        if not absorb(request, error):
            raise
