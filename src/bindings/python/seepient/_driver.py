"""Reads one run's queue, by waiting on it or from an event loop, and calls the host's functions.

A driver outlives the `Run` that the host holds: once that is dropped the run is aborted, and the
driver stays until the last event says that the audit trail is whole.
"""

from __future__ import annotations

import atexit
import os
import time
import weakref
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from ctypes import byref
from functools import partial
from typing import TYPE_CHECKING, Any

from . import errors
from ._abi import Handle, call, decode, lib, own, take_string
from ._events import FIRST_REQUEST, NAMES, NUMBERS, Event, Request
from ._handlers import is_awaitable, respond, respond_later

if TYPE_CHECKING:
    import asyncio
    import concurrent.futures

    from ._options import Options
    from ._result import Result

    Work = asyncio.Future[Any] | concurrent.futures.Future[Any]

GLANCE_MS = 50  # how long a wait in C can keep Python from noticing Ctrl-C
PATIENCE = 2.0  # seconds that an aborted run gets to write its audit rows
BATCH = 32  # events for one turn of an event loop
_NOTICES = {name: number for name, number in NUMBERS.items() if number < FIRST_REQUEST}

_unfinished: set[weakref.ref[Driver]] = set()
_abandoned: set[Driver] = set()


class Driver:
    def __init__(self, options: Options, start: Any, *arguments: object) -> None:
        """`start` is a function of the library's that takes these and then a queue."""
        for driver in list(_abandoned):
            driver.reap()
        self.handlers = options._handlers
        self.events: deque[Event] = deque()
        self.handed_out: dict[int, Request] = {}
        self.work: dict[int, Work] = {}
        self.cancelled: set[int] = set()
        self.waiters: list[asyncio.Future[None]] = []
        self.loop: asyncio.AbstractEventLoop | None = None
        self.result: Result[Any] | None = None
        self.failure: BaseException | None = None
        self.aborted = self.is_exiting = self.wants_sse = False
        self.pid = os.getpid()
        self.queue: Handle | None = own(lib.queue_free, lib.queue_new())
        if "webhook" not in self.handlers.by_type:
            lib.queue_mute(self.queue, NUMBERS["webhook"])
        self.reference = weakref.ref(self)
        self.run_id = ""
        run = Handle(lib.run_free)
        self.run: Handle | None = run
        try:
            call(start, *arguments, self.queue, 0, byref(run))
            self.run_id = decode(lib.run_id(run))
            _unfinished.add(self.reference)
        except BaseException:
            if run:  # it started, and Ctrl-C came meanwhile
                self.stop()
            raise

    def mute_all_but(self, shown: Collection[str]) -> None:
        for name, number in _NOTICES.items():
            if name not in shown and name not in self.handlers.by_type and name != "withdrawn":
                lib.queue_mute(self.queue, number)

    def abort(self) -> None:
        self.aborted = True
        lib.run_abort(self.run)

    def fail(self, error: BaseException) -> None:
        """Ends the run, so that its reader raises this. Any thread."""
        self.failure = self.failure or error
        self.abort()

    # Taking events from the queue.

    def receive(self, function: Any, timeout_ms: int) -> bool:
        """Takes the queue's next event, if `function` gives one.

        Ctrl-C can be raised between any two steps, and to lose the last event would leave the run
        without an end. So the list gets the pointer within one call, and has it until it is dealt
        with.
        """
        held: list[int | None] = []
        try:
            held.extend(map(function, [self.queue], [timeout_ms]))
            return self.take(held)
        except BaseException:
            if held:
                self.take(held)
            raise

    def take(self, held: list[int | None]) -> bool:
        if not (pointer := held[0]):
            return False
        number = lib.event_get_type(pointer)
        if number >= FIRST_REQUEST:
            handle = Handle(lib.event_free, held.pop())
            self.take_request(Request(handle, NAMES[number], self.run_id))
        else:
            self.take_notice(pointer, Event(pointer, NAMES[number], self.run_id))
            lib.event_free(held.pop())
        return True

    def take_notice(self, pointer: int, event: Event) -> None:
        if self.wants_sse:
            event._sse = take_string(lib.event_to_sse(pointer))
        self.events.append(event)
        if event.result:
            self.end(event.result)
        elif event.type == "withdrawn":
            self.handed_out.pop(event.data["requestId"], None)
            self.cancel(event.data["requestId"])

    def take_request(self, request: Request) -> None:
        if self.aborted:
            return
        handler = self.handlers.find(request)
        if not handler:
            if self.wants_sse:
                request._sse = take_string(lib.event_to_sse(request._handle))
            self.events.append(request)
        elif self.loop:
            self.track(request, self.loop.create_task(self.respond_on_loop(request, handler)))
        elif awaitable := respond(request, handler):
            from ._background import submit

            self.track(request, submit(respond_later(request, awaitable)))

    async def respond_on_loop(self, request: Request, handler: Callable[[Request], Any]) -> None:
        if self.handlers.is_async(request, handler):
            awaitable = respond(request, handler)
        else:
            from asyncio import to_thread

            awaitable = await to_thread(self.respond_on_thread, request, handler)
        if awaitable:
            await respond_later(request, awaitable)

    def respond_on_thread(
        self, request: Request, handler: Callable[[Request], Any]
    ) -> Awaitable[Any] | None:
        try:
            return respond(request, handler)
        except BaseException as error:
            self.fail(error)
            return None

    def track(self, request: Request, work: Work) -> None:
        self.work[request.id] = work
        work.add_done_callback(partial(self.on_work_done, request))

    def on_work_done(self, request: Request, work: Work) -> None:
        self.work.pop(request.id, None)
        if work.cancelled():
            if request.is_open:
                request.fail("The host's function was cancelled.")
        elif error := work.exception():
            self.fail(error)

    def end(self, result: Result[Any]) -> None:
        self.result = result
        if not self.loop:
            self.cancel_work()
        elif self.queue and not self.loop.is_closed():
            self.loop.remove_reader(lib.queue_fd(self.queue))
            self.cancel_work()
            self.wake()
        self.queue = self.run = None
        self.handed_out.clear()
        _unfinished.discard(self.reference)
        _abandoned.discard(self)

    def cancel_work(self) -> None:
        for request_id in list(self.work):
            self.cancel(request_id)

    def cancel(self, request_id: int) -> None:
        """Only once, since a second time would cut the task's cleaning up short."""
        if (work := self.work.get(request_id)) and request_id not in self.cancelled:
            self.cancelled.add(request_id)
            work.cancel()

    def check_process(self) -> None:
        if self.pid != os.getpid():
            raise errors.ForkedError("The run belongs to the parent process. Start a new one.")

    def is_shown(self, event: Event, shown: Collection[str]) -> bool:
        if not isinstance(event, Request):
            return event.type in shown
        if event.type in shown:
            self.handed_out[event.id] = event
            return True
        lib.event_dispatch(event._handle, None)  # which answers as if nobody could
        return False

    def observer(self, event: Event) -> Callable[[Event], Any] | None:
        if self.is_exiting:
            raise SystemExit  # ends a daemon thread quietly
        return self.handlers.by_type.get(event.type)

    def last_words(self) -> Any:
        """Drops what has not been read, but lets `on_done` release what it holds."""
        last = self.events.pop() if self.events else None
        self.events.clear()
        observe = self.handlers.by_type.get("done")
        return observe(last) if observe and last and last.result else None

    # Reading by waiting.

    def pump(self, timeout_ms: int) -> bool:
        if self.receive(lib.queue_work, timeout_ms):
            return True
        self.check_process()
        return False

    def next(self, shown: Collection[str], mutes: bool = False) -> Event | None:
        if self.loop and not self.result:
            raise errors.BusyError("An event loop is reading this run. Use `await` on it.")
        try:
            if mutes:  # here, so that Ctrl-C meanwhile stops the run
                self.mute_all_but(shown)
            while self.events or not self.result:
                if not self.events:
                    self.pump(GLANCE_MS)
                    continue
                event = self.events.popleft()
                if observe := self.observer(event):
                    finish(observe(event))
                if self.is_shown(event, shown):
                    return event
        except BaseException as error:
            self.stop()
            if isinstance(error, StopIteration):  # which would pass for the end of the run
                raise RuntimeError("A handler raised StopIteration.") from error
            raise
        return None

    def can_pump(self) -> bool:
        if self.pid != os.getpid():
            return False
        if not self.loop or self.loop.is_closed():
            return True
        from asyncio import _get_running_loop

        return _get_running_loop() is self.loop

    def wait_for_end(self) -> None:
        """For a run that has been aborted."""
        deadline = time.monotonic() + PATIENCE
        while not self.result and self.can_pump() and time.monotonic() < deadline:
            self.pump(GLANCE_MS)

    def stop(self) -> None:
        if not self.result:
            self.abort()
            self.wait_for_end()
        finish(self.last_words())

    # Reading from an event loop.

    def on_readable(self) -> None:
        for _ in range(BATCH):
            if not self.receive(lib.queue_next, 0):
                break
            # Text that is left in the queue for a turn merges, which is cheaper for everyone.
            if self.result or (self.events and self.events[-1].delta_count):
                break
        if self.events:
            self.wake()

    def wake(self) -> None:
        for waiter in self.waiters:
            if not waiter.done():
                waiter.set_result(None)
        self.waiters.clear()

    def change(self) -> asyncio.Future[None]:
        """A future for the next event."""
        import asyncio

        self.check_process()
        loop = asyncio.get_running_loop()
        if loop is not self.loop:
            if self.loop:
                raise errors.BusyError("Another event loop has been reading this run.")
            descriptor = lib.queue_fd(self.queue)
            if descriptor < 0:
                raise errors.InputOutputError("No descriptor is left for a run. Raise `ulimit -n`.")
            loop.add_reader(descriptor, self.on_readable)
            self.loop = loop
        self.waiters.append(loop.create_future())
        return self.waiters[-1]

    async def next_async(self, shown: Collection[str]) -> Event | None:
        try:
            while self.events or not self.result:
                if not self.events:
                    await self.change()
                    continue
                event = self.events.popleft()
                if (observe := self.observer(event)) and is_awaitable(value := observe(event)):
                    await value
                if self.is_shown(event, shown):
                    return event
        except GeneratorExit:
            self.abort()
            raise
        except BaseException:
            await self.stop_async()
            raise
        return None

    async def stop_async(self) -> None:
        import asyncio

        if not self.result:
            self.abort()
        if not self.loop or self.loop is not asyncio._get_running_loop():
            self.wait_for_end()
        else:
            deadline = time.monotonic() + PATIENCE
            while (left := deadline - time.monotonic()) > 0 and (self.work or not self.result):
                pending = map(asyncio.wrap_future, self.work.values())
                await asyncio.wait(list(pending) if self.result else [self.change()], timeout=left)
        if is_awaitable(value := self.last_words()):
            await value

    # When nobody reads any more.

    def abandon(self) -> None:
        if self.result or self.pid != os.getpid():
            return
        self.abort()
        _abandoned.add(self)
        if not self.loop:
            self.cancel_work()

    def reap(self) -> None:
        if self.loop and not self.loop.is_closed():
            return
        while not self.result and self.pump(0):
            pass
        if not self.queue:  # the collector freed it, in a cycle with its run
            _abandoned.discard(self)
            _unfinished.discard(self.reference)

    def outlast(self, deadline: float) -> None:
        """Waits for the last event, and touches nothing that another thread may be using."""
        while (queue := self.queue) and time.monotonic() < deadline:
            event = Handle(lib.event_free, lib.queue_work(queue, 10))
            if lib.event_result(event):
                return


def finish(value: object) -> None:
    if is_awaitable(value):
        from ._background import wait_for

        wait_for(value)  # type: ignore[arg-type]


@atexit.register
def _stop_all() -> None:
    """Aborts the runs that are left, so that each action that they began has an outcome."""
    drivers = [driver for reference in list(_unfinished) if (driver := reference())]
    for driver in drivers:
        driver.is_exiting = True
        driver.abort()
    deadline = time.monotonic() + PATIENCE
    for driver in drivers:
        driver.outlast(deadline)


def _forget_all() -> None:
    _unfinished.clear()
    _abandoned.clear()


os.register_at_fork(after_in_child=_forget_all)
