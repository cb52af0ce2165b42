"""The library's calls that block on the network and may call back, made so that Ctrl-C works."""

from __future__ import annotations

import contextvars
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ._abi import decode, lib, own
from ._driver import GLANCE_MS, PATIENCE, finish
from ._events import FIRST_REQUEST, NAMES, Event, Request
from ._handlers import respond, respond_later
from ._options import CancelToken, Options, receiver


def _read(pointer: int) -> Event:
    number, run_id = lib.event_get_type(pointer), decode(lib.event_run_id(pointer))
    if number < FIRST_REQUEST:
        return Event(pointer, NAMES[number], run_id)
    return Request(own(lib.event_free, lib.event_retain(pointer)), NAMES[number], run_id)


def _handle(event: Event, options: Options) -> None:
    if not isinstance(event, Request):
        finish(options._handlers.by_type[event.type](event))
    elif not (handler := options._handlers.find(event)):
        event.fail("The host has no function for this request.")
    elif awaitable := respond(event, handler):
        finish(respond_later(event, awaitable))


def run_trial(options: Options, invoke: Callable[..., Any], function: Any, *arguments: Any) -> Any:
    """Makes the call on a thread of its own, while this one calls the host's functions."""
    stop, theirs = CancelToken(), options._given.get("cancel")
    copy = own(lib.options_free, lib.options_copy(options._handle))
    lib.options_set_cancel(copy, stop._handle)
    events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
    outcome: Future[Any] = Future()

    def work() -> None:
        receiver.set(lambda pointer: events.put(_read(pointer)))
        try:
            outcome.set_result(invoke(function, copy, *arguments))
        except Exception as error:
            outcome.set_exception(error)
        events.put(None)

    def next_event() -> Event | None:
        while True:
            if theirs and theirs.cancelled:
                stop.cancel()
            try:
                return events.get(timeout=GLANCE_MS / 1000)
            except queue.Empty:
                continue

    if theirs and theirs.cancelled:
        stop.cancel()
    worker = threading.Thread(target=contextvars.Context().run, args=[work], daemon=True)
    worker.start()
    try:
        while event := next_event():
            _handle(event, options)
    finally:
        stop.cancel()
        worker.join(PATIENCE)
    return outcome.result()
