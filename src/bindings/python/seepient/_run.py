"""Running one prompt, and reading a run."""

from __future__ import annotations

from collections.abc import Callable, Collection, Generator, Mapping
from ctypes import POINTER, c_char_p, cast
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import errors
from ._abi import decode, lib, take_string
from ._driver import Driver
from ._events import NUMBERS, Event, EventType, Request
from ._options import Options, options_of
from ._result import Result, T, conclude

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from ._options import Settings

Item = TypeVar("Item")

_EVERYTHING = frozenset(NUMBERS)
_FOR_BROWSERS = frozenset(
    "text reasoning tool_call tool_output tool_result widget approval withdrawn error done".split()
)


class Reader(Generic[Item]):
    """Some of a run's events, for `for` or `async for`."""

    def __init__(
        self, run: Run[Any], shown: Collection[str], pick: Callable[[Event], Item]
    ) -> None:
        self._run = run
        self._shown = shown
        self._pick = pick

    def __iter__(self) -> Self:
        return self

    def __aiter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        if event := self._run._driver.next(self._shown):
            return self._pick(event)
        self._run._check_end()
        raise StopIteration

    async def __anext__(self) -> Item:
        if event := await self._run._driver.next_async(self._shown):
            return self._pick(event)
        self._run._check_end()
        raise StopAsyncIteration


class Run(Generic[T]):
    """A run that has started. Read it in one way, with or without asyncio, and then its result.

    None of your functions is called until you read it or wait for it. Leaving its `with` block or
    dropping it aborts it. So does an exception while it waits, such as Ctrl-C or a cancellation.
    """

    def __init__(self, options: Options, start: Any, *arguments: object) -> None:
        self._convert = options._convert
        self._shown: Collection[str] | None = None
        self._driver = Driver(options, start, *arguments)

    @property
    def id(self) -> str:
        return self._driver.run_id

    def events(self, *types: EventType) -> Reader[Event]:
        """The events of these types, or else all. A `Request` among them is yours to answer.

        If the run fails, its error is raised after the last event, unless you aborted it.
        """
        if unknown := [name for name in types if name not in NUMBERS]:
            raise errors.InvalidArgumentError(
                f"{unknown[0]!r} is no type of event. Use any of: {', '.join(NUMBERS)}."
            )
        return self._read(frozenset(types) or _EVERYTHING, lambda event: event)

    def text(self) -> Reader[str]:
        """The pieces of the answer. It ends as `events` does."""
        return self._read(frozenset(["text"]), attrgetter("text"))

    def sse(self) -> Reader[bytes]:
        """The body of a response of server-sent events, which also tell the client of a failure."""
        reader: Reader[bytes] = self._read(_FOR_BROWSERS, attrgetter("_sse"), as_sse=True)
        return reader

    def request(self, id: int) -> Request | None:
        """The request with this id that was read from this run, if it is still open."""
        request = self._driver.handed_out.get(id)
        return request if request and request.is_open else None

    def result(self) -> Result[T]:
        """Waits for the end, and raises unless the answer is whole. With asyncio, `await run`."""
        self._driver.next((), mutes=True)
        return self._conclude()

    def __await__(self) -> Generator[Any, None, Result[T]]:
        self._driver.mute_all_but(())
        yield from self._driver.next_async(()).__await__()
        return self._conclude()

    def abort(self) -> None:
        """Closes its connections and withdraws its requests. Any thread may call this."""
        self._driver.abort()

    def __iter__(self) -> Reader[Event]:
        return self.events()

    def __aiter__(self) -> Reader[Event]:
        return self.events()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._driver.stop()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._driver.stop_async()

    def __del__(self) -> None:
        if hasattr(self, "_driver"):
            self._driver.abandon()

    def _read(
        self, shown: frozenset[str], pick: Callable[[Event], Item], as_sse: bool = False
    ) -> Reader[Item]:
        if self._shown is None:
            self._shown, self._driver.wants_sse = shown, as_sse
            self._driver.mute_all_but(shown)
        elif (shown, as_sse) != (self._shown, self._driver.wants_sse):
            raise errors.InvalidArgumentError(
                "The run is being read in another way, which has turned the other events off. "
                "Ask events() for all the types that you need."
            )
        return Reader(self, shown, pick)

    def _conclude(self) -> Result[T]:
        if self._driver.failure:
            raise self._driver.failure
        result = self._driver.result
        assert result
        conclude(result, self._convert)
        return result

    def _check_end(self) -> None:
        if self._driver.failure or not (self._driver.aborted or self._driver.wants_sse):
            self._conclude()


def stream(
    prompt: str,
    options: Options | Mapping[str, Any] | None = None,
    /,
    *,
    output: type[T] | None = None,
    **settings: Unpack[Settings],
) -> Run[T]:
    """Starts one prompt, and returns at once. The arguments are those of `Options`."""
    chosen = options_of(options, output, settings)
    return Run(chosen, lib.start, check_prompt(prompt), chosen._handle)


def ask(
    prompt: str,
    options: Options | Mapping[str, Any] | None = None,
    /,
    *,
    output: type[T] | None = None,
    **settings: Unpack[Settings],
) -> Result[T]:
    """Runs one prompt to its end. Unless the answer is whole, raises an `Error` that has it."""
    return stream(prompt, options, output=output, **settings).result()


async def ask_async(
    prompt: str,
    options: Options | Mapping[str, Any] | None = None,
    /,
    *,
    output: type[T] | None = None,
    **settings: Unpack[Settings],
) -> Result[T]:
    """`ask` for asyncio. Cancelling the task aborts the run."""
    return await stream(prompt, options, output=output, **settings)


def check_prompt(prompt: object) -> str:
    if not isinstance(prompt, str):
        raise TypeError(f"A prompt is a str, and not a {type(prompt).__name__}.")
    return prompt


def sse_headers() -> dict[str, str]:
    """The headers of a response whose body is `Run.sse()`."""
    items, headers = cast(lib.sse_headers(), POINTER(c_char_p)), {}  # type: ignore[var-annotated]
    while name := items[2 * len(headers)]:
        headers[decode(name)] = decode(items[2 * len(headers) + 1])
    return headers


def printable(text: str) -> str:
    """The text with all that could steer a terminal written out as escapes."""
    data = text.encode(errors="surrogatepass")
    return decode(take_string(lib.string_to_display(data, len(data))))
