"""One event loop, on one thread, for the async functions of runs that are read without asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import os
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from typing import Any

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork leaves no thread


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # These two stop a loop. Whoever waits for the task that raised one still gets it.
        with contextlib.suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()


def _loop() -> asyncio.AbstractEventLoop:
    if os.getpid() not in _loops:
        made = asyncio.new_event_loop()
        if _loops.setdefault(os.getpid(), made) is made:
            threading.Thread(target=_serve, args=[made], name="seepient-async", daemon=True).start()
        else:
            made.close()
    return _loops[os.getpid()]


def submit(awaitable: Awaitable[Any]) -> Future[Any]:
    async def wait() -> Any:
        return await awaitable

    return asyncio.run_coroutine_threadsafe(wait(), _loop())


def wait_for(awaitable: Awaitable[Any]) -> None:
    future = submit(awaitable)
    try:
        future.result()
    finally:
        future.cancel()
