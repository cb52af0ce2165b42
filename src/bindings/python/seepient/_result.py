"""What a run had when it ended."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, cast

from . import _json, errors
from ._abi import Handle, decode, lib, read_error, read_value

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    T = TypeVar("T", default=Any)
else:
    from typing import TypeVar

    T = TypeVar("T")


class Usage(NamedTuple):
    """Tokens, and their cost in US dollars, which is None if it is not known."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int
    cached_tokens: int
    reasoning_tokens: int
    cost: float | None


class ToolCall(NamedTuple):
    """A call that the model made, and what it got back."""

    id: str
    name: str
    arguments: Any
    result: str
    success: bool


def read_usage(usage: Mapping[str, Any]) -> Usage:
    return Usage(*(usage[key] for key in _json.camel_case(dict.fromkeys(Usage._fields))))


class Result(Generic[T]):
    """The outcome of a run. If the run failed, this is the `result` of its error.

    Attributes:
        text: The model's last message.
        output: The answer as the type that `output` named, or else None.
        finish_reason: "stop" for a whole answer. Else "max_steps", "length", "refusal", "budget",
            "suspended", "aborted" or "error".
        run_id: What the audit trail and `Admin.undo` know the run by.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.text = decode(lib.result_text(handle))
        self.output = cast("T", None)
        self.finish_reason = decode(lib.result_finish_reason(handle))
        self.run_id = decode(lib.result_run_id(handle))

    @cached_property
    def data(self) -> dict[str, Any]:
        """All of it, as `seepient ask --json` prints it."""
        text = lib.result_json(self._handle)
        if text is None:
            raise MemoryError
        return cast("dict[str, Any]", _json.loads(text))

    @property
    def reasoning(self) -> str:
        return self.data["reasoning"] or ""

    @property
    def usage(self) -> Usage:
        return read_usage(self.data["usage"])

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [ToolCall(*map(call.get, ToolCall._fields)) for call in self.data["toolCalls"]]

    @property
    def steps(self) -> list[dict[str, Any]]:
        return list(self.data["steps"])

    @property
    def messages(self) -> list[dict[str, Any]]:
        return list(self.data["messages"])

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Result(text={self.text!r}, finish_reason={self.finish_reason!r})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"data": self.data, "_handle": None}


def conclude(result: Result[Any], convert: Callable[[Any], Any] | None) -> None:
    """Gives the result its `output`, or raises the error that the run ended with."""
    failure = lib.result_error(result._handle)
    if failure:
        error = read_error(failure)
        error.result = result
        raise error
    output = lib.result_output(result._handle)
    if not output or result.output is not None:
        return
    value = read_value(output)
    try:
        result.output = convert(value) if convert else value
    except ValueError as cause:
        error = errors.InvalidOutputError(f"The answer fits the schema but not the type: {cause}")
        error.result = result
        raise error from cause
