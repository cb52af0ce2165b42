"""All that a run tells you or asks of you."""

from __future__ import annotations

from collections.abc import Mapping
from ctypes import string_at
from typing import TYPE_CHECKING, Any, Literal, get_args

from . import _json, errors
from ._abi import Handle, call, decode, encode, error_of, lib, optional, own
from ._draft import Draft
from ._result import Result

# Both are in the order of their numbers in event.h.
NoticeType = Literal[
    "text",
    "reasoning",
    "model_start",
    "model_end",
    "tool_call",
    "tool_result",
    "step",
    "withdrawn",
    "error",
    "done",
    "tool_output",
    "widget",
    "warning",
    "log",
    "compaction",
]
RequestType = Literal[
    "tool",
    "prepare",
    "approval",
    "token",
    "model",
    "read_file",
    "commit_files",
    "webhook",
    "before_tool",
    "before_run",
    "after_run",
    "elicitation",
    "login",
]
EventType = Literal[NoticeType, RequestType]
Scope = Literal["once", "run", "session", "project"]

FIRST_REQUEST = 32
NAMES: dict[int, Any] = {
    **dict(enumerate(get_args(NoticeType), 1)),
    **dict(enumerate(get_args(RequestType), FIRST_REQUEST)),
}
NUMBERS: dict[str, int] = {name: number for number, name in NAMES.items()}
_STALE = 5

if TYPE_CHECKING:
    Answer = bool | str | bytes | Mapping[str, Any] | Draft


class Event:
    """Something that happened in a run. event.h says what text and data each type has.

    Attributes:
        type: Such as "text" or "tool_call".
        text: The next piece of the answer, a tool's output, or a message.
        delta_count: How many of the provider's deltas were merged into the text.
        time: Seconds since 1970.
        result: What the run had, if the type is "done".
    """

    __slots__ = (
        "_data",
        "_json",
        "_sse",
        "delta_count",
        "result",
        "run_id",
        "text",
        "time",
        "type",
    )
    __match_args__ = ("type", "text")
    _sse: bytes

    def __init__(self, event: Handle | int, type: EventType, run_id: str) -> None:
        self.type: EventType = type
        self.run_id = run_id
        length = lib.event_text_length(event)
        self.text: str = decode(string_at(lib.event_text(event), length)) if length else ""
        self.delta_count: int = lib.event_delta_count(event) if length else 0
        self.time: float = lib.event_time(event) / 1000
        self._json: bytes = b"{}" if type == "text" else lib.event_json(event)
        self._data: dict[str, Any] | None = None
        self.result: Result[Any] | None = None
        if type == "done":
            self.result = Result(own(lib.result_free, lib.result_retain(lib.event_result(event))))

    @property
    def data(self) -> dict[str, Any]:
        if self._data is None:
            self._data = _json.loads(self._json)
        return self._data

    @property
    def name(self) -> str:
        """The tool that the event is about, or ""."""
        return self.data.get("name") or ""

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments of the call that the event is about, or {}."""
        return self.data.get("arguments") or {}

    def __repr__(self) -> str:
        data = self.data | ({"authToken": ...} if self.data.get("authToken") else {})
        return f"{type(self).__name__}({self.type!r}, text={self.text!r}, data={data!r})"


class Request(Event):
    """An event that the run waits on. Answer it once, at any time and from any thread.

    Each way of answering returns False if the request was answered or withdrawn before, as it is
    when the run is aborted. It raises `InvalidArgumentError` if the request takes no such answer.
    """

    __slots__ = ("_deferred", "_handle", "id")

    def __init__(self, event: Handle, type: EventType, run_id: str) -> None:
        super().__init__(event, type, run_id)
        self._handle = event
        self._deferred = False
        self.id: int = lib.event_request_id(event)

    @property
    def is_open(self) -> bool:
        """Whether the run still waits. A slow tool can poll this to stop early."""
        return bool(lib.event_is_open(self._handle))

    @property
    def metadata(self) -> dict[str, Any]:
        """The run's `metadata` option, for a tool or a middleware."""
        return self.data.get("metadata") or {}

    def answer(self, value: Answer) -> bool:
        """Answers with text, JSON or a draft. True allows, and False denies."""
        if isinstance(value, str):
            value = value.encode(errors="replace")
        if isinstance(value, bytes):
            return self._accepted(lib.event_answer_bytes(self._handle, value, len(value)), "text")
        if isinstance(value, bool):
            return self.allow() if value else self.deny()
        if isinstance(value, Draft):
            return self._unless_stale(lib.event_answer_draft, value._handle)
        return self._unless_stale(lib.event_answer_json, _json.dumps(value))

    def allow(self, scope: Scope = "once") -> bool:
        """Allows it. For an approval, any scope but "once" adds a grant for the same targets."""
        scopes = get_args(Scope)
        if scope not in scopes:
            raise errors.InvalidArgumentError(f"{scope!r} is no scope. Use one of {scopes}.")
        return self._accepted(lib.event_allow(self._handle, scopes.index(scope)), "a verdict")

    def deny(self, message: str | None = None) -> bool:
        """Denies it. The model reads the message."""
        return self._accepted(lib.event_deny(self._handle, optional(message)), "a verdict")

    def fail(self, message: str) -> bool:
        """Says that the request could not be met."""
        text = message.replace("\0", "\\0").encode(errors="replace")
        return self._accepted(lib.event_fail(self._handle, text), "a failure")

    def stream(self, text: str) -> bool:
        """Sends part of the answer to a "model" request, which stays open."""
        return self._accepted(lib.event_stream(self._handle, encode(text)), "a stream")

    def suspend(self) -> bool:
        """Stores the run in place of answering an approval or a webhook: see `SuspendedError`."""
        return self._unless_stale(lib.event_suspend)

    def defer(self) -> None:
        """Lets a handler return without an answer, because you will give one later."""
        self._deferred = True

    def put_artifact(self, content: bytes) -> dict[str, int]:
        """Keeps bytes with a "prepare" request, and returns what names them in a JSON draft."""
        number = lib.event_put_artifact(self._handle, bytes(memoryview(content)), len(content))
        if not number:
            raise errors.InvalidArgumentError('Only an open "prepare" request takes an artifact.')
        return {"artifact": number}

    def _accepted(self, status: int, kind: str) -> bool:
        if status and status != _STALE:
            raise error_of(status, f"The {self.type!r} request could not be answered with {kind}.")
        return not status

    def _unless_stale(self, function: Any, *arguments: object) -> bool:
        try:
            call(function, self._handle, *arguments)
        except errors.StaleError:
            return False
        return True
