"""Options, and the handles that they can hold."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Literal

from . import _json, errors
from ._abi import call, encode, lib, make, own
from ._events import NUMBERS, Event
from ._handlers import TO_MIDDLEWARE, Handlers, Middleware
from ._image import Image
from ._tools import as_tool

if TYPE_CHECKING:
    from typing import TypedDict

    from _typeshed import StrPath
    from typing_extensions import Self, Unpack

    from ._handlers import Handler
    from .stores import Store

    Observer = Callable[[Event], object]

    class Settings(TypedDict, total=False):
        """The everyday options, and those that JSON cannot hold. None unsets one."""

        provider: str | None
        model: str | None
        base_url: str | None
        api_key: str | None
        system_prompt: str | None
        temperature: float | None
        max_tokens: int | None
        max_steps: int | None
        consent_mode: Literal["ask-everything", "edit-enabled", "autonomous"] | None
        approval_broker: bool | None
        suspend_on_wait: bool | None
        cwd: StrPath | None
        state_dir: StrPath | Literal[False] | None
        session_id: str | None
        principal_id: str | None
        metadata: Mapping[str, Any] | None
        tools: Sequence[Callable[..., Any] | str | Mapping[str, Any]] | None
        middleware: Sequence[Middleware | Mapping[str, Any]] | None
        stores: Sequence[Store] | str | None
        images: Sequence[Image] | None
        secrets: Mapping[str, str] | None
        runtime: Runtime | None
        cancel: CancelToken | None
        on_text: Observer | None
        on_reasoning: Observer | None
        on_model_start: Observer | None
        on_model_end: Observer | None
        on_tool_call: Observer | None
        on_tool_output: Observer | None
        on_tool_result: Observer | None
        on_step: Observer | None
        on_widget: Observer | None
        on_withdrawn: Observer | None
        on_warning: Observer | None
        on_compaction: Observer | None
        on_log: Observer | None
        on_error: Observer | None
        on_done: Observer | None
        on_approval: Handler | None
        on_before_tool: Handler | None
        on_tool: Callable[..., Any] | None
        on_prepare: Handler | None
        on_token: Handler | None
        on_model: Handler | None
        on_read_file: Handler | None
        on_commit_files: Handler | None
        on_webhook: Handler | None
        on_elicitation: Handler | None
        on_login: Handler | None


_HANDLER_KEYS = _json.camel_case({f"on_{name}": name for name in NUMBERS})

# Runs are read from queues. Only the few calls of `Admin` that have no queue call back into here.
receiver: ContextVar[Callable[[int], None]] = ContextVar("receiver")
_callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(
    lambda event, _: receiver.get()(event)
)


@functools.lru_cache(maxsize=256)
def _output_shape(hint: Any, _written: str) -> tuple[dict[str, Any], Callable[[Any], Any]]:
    """`_written` keeps apart hints that are equal and yet differ, as `A | B` and `B | A` do."""
    from ._schema import shape_of

    return shape_of(hint)


def _listed(document: dict[str, Any], key: str) -> Sequence[Any]:
    if not isinstance(document[key], list | tuple):
        raise errors.InvalidOptionError(f"`{key}` must be a list. Put it in square brackets.")
    return list(document[key])


class Options:
    """Settings to use many times. They never change: `Options(base, model="x")` makes new ones.

    Args:
        base: Other options, or a document with the library's keys, as docs/options.md has them.
        output: The type of a structured answer.
        settings: The same keys in snake case, which replace those of `base`.
    """

    def __init__(
        self,
        base: Options | Mapping[str, Any] | None = None,
        /,
        *,
        output: Any = None,
        **settings: Unpack[Settings],
    ) -> None:
        inherited = base._given if isinstance(base, Options) else base or {}
        given = {**inherited, **_json.camel_case(settings)}
        if output is not None:
            given["output"] = output
        self._given: dict[str, Any] = {
            key: value.copy() if isinstance(value, list | dict) else value
            for key, value in given.items()
        }
        self._handle = own(lib.options_free, lib.options_new())
        self._handlers = Handlers()
        self._convert: Callable[[Any], Any] | None = None

        document = {key: value for key, value in given.items() if value is not None}
        secrets = document.pop("secrets", {})
        self._take_handles(document)
        self._take_functions(document)
        self._take_output(document)
        if "images" in document:
            images = _listed(document, "images")
            document["images"] = [i._entry() if isinstance(i, Image) else i for i in images]
        unset = {key: None for key in given if given[key] is None and key not in _NOT_JSON}
        call(lib.options_set_json, self._handle, _write(document | unset))
        for name, secret in secrets.items():
            lib.options_set_secret(self._handle, encode(name), encode(secret))

    def _take_handles(self, document: dict[str, Any]) -> None:
        if runtime := _take(document, "runtime", Runtime):
            lib.options_set_runtime(self._handle, runtime._handle)
            self._handlers.middleware |= runtime._middleware
        if cancel := _take(document, "cancel", CancelToken):
            lib.options_set_cancel(self._handle, cancel._handle)
        if not isinstance(document.get("stores", ""), str):
            from ._store_server import attach

            for store in _listed(document, "stores"):
                lib.options_set_store(self._handle, attach(store))
            del document["stores"]

    def _take_functions(self, document: dict[str, Any]) -> None:
        if "tools" in document:
            document["tools"] = [self._add_tool(item) for item in _listed(document, "tools")]
        if "middleware" in document:
            listed = _listed(document, "middleware")
            document["middleware"] = [self._add_middleware(item) for item in listed]
        for name in self._handlers.middleware:
            lib.options_add_middleware(self._handle, encode(name), _callback, None, None)
        for key in document.keys() & _HANDLER_KEYS.keys():
            name, handler = _HANDLER_KEYS[key], document.pop(key)
            if name in TO_MIDDLEWARE:
                raise errors.InvalidOptionError(f"Only a Middleware has {name}(). List one.")
            if not callable(handler):
                raise errors.InvalidOptionError(f"`on_{name}` must be a function.")
            self._handlers.by_type[name] = handler
            # This also turns on what the handler needs, such as the log or `approvalBroker`.
            lib.options_on(self._handle, NUMBERS[name], _callback, None, None)

    def _take_output(self, document: dict[str, Any]) -> None:
        if "output" not in document:
            return
        hint = document.pop("output")
        if isinstance(hint, Mapping):
            document["outputSchema"] = hint
            return
        try:
            hash(hint)
            read = _output_shape
        except TypeError:  # as for an Annotated that holds a dict
            read = _output_shape.__wrapped__  # type: ignore[assignment]
        document["outputSchema"], self._convert = read(hint, repr(hint))

    def _add_tool(self, item: Any) -> Any:
        if not callable(item):
            return item
        made = as_tool(item)
        self._handlers.tools[made.name] = made
        return made.entry

    def _add_middleware(self, item: Any) -> Any:
        if isinstance(item, Mapping):
            return item
        if not isinstance(item, Middleware):
            raise errors.InvalidOptionError(f"{item!r} is no dict and no instance of Middleware.")
        name = type(item).__name__
        # A run's middleware must not take the name, and so the place, of its runtime's.
        while self._handlers.middleware.setdefault(name, item) is not item:
            name += "'"
        return {"use": "host", "name": name}

    def __repr__(self) -> str:
        return f"<Options with {', '.join(self._given) or 'the defaults'}>"


_NOT_JSON = {"output", "runtime", "cancel", "secrets", *_HANDLER_KEYS}


def _write(document: dict[str, Any]) -> str:
    members = []
    for key, value in document.items():
        try:
            members.append(f"{_json.dumps(key)}:{_json.dumps(value)}")
        except (TypeError, ValueError) as fault:
            remedy = str(fault)
            if key.startswith("on"):
                from difflib import get_close_matches

                [nearest] = get_close_matches(key, _HANDLER_KEYS, n=1, cutoff=0)
                remedy = f"Did you mean on_{_HANDLER_KEYS[nearest]}?"
            raise errors.InvalidOptionError(f"`{key}` cannot be set to that. {remedy}") from fault
    return f"{{{','.join(members)}}}"


def _take(document: dict[str, Any], key: str, kind: type) -> Any:
    value = document.pop(key, None)
    if value is not None and not isinstance(value, kind):
        raise errors.InvalidOptionError(f"`{key}` must be a seepient.{kind.__name__}.")
    return value


def options_of(base: Options | Mapping[str, Any] | None, output: Any, settings: Any) -> Options:
    if isinstance(base, Options) and output is None and not settings:
        return base
    return Options(base, output=output, **settings)


class CancelToken:
    """Aborts every run whose options hold it, now or later."""

    def __init__(self) -> None:
        self._handle = own(lib.cancel_free, lib.cancel_new())
        self._cancelled = False

    @property
    def cancelled(self) -> bool:
        return self._cancelled

    def cancel(self) -> None:
        self._cancelled = True
        lib.cancel_trigger(self._handle)


class Runtime:
    """An I/O thread with its connections and stores. Without one, runs share a default one.

    Its options' accounts, network settings, state and middleware are the defaults of its runs.
    """

    def __init__(
        self, options: Options | Mapping[str, Any] | None = None, /, **settings: Unpack[Settings]
    ) -> None:
        defaults = options_of(options, None, settings)
        self._handle = make(lib.runtime_free, lib.runtime_new, defaults._handle)
        self._middleware = defaults._handlers.middleware

    def close(self) -> None:
        """Aborts its runs, writes their audit rows and joins its threads."""
        call(lib.runtime_close, self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
