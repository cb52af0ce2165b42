"""One event loop, on one thread, for the async functions of runs that are read without asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import os
import threading
from collections.abc import Awaitable
from concurrent.futures import Future
from typing import Any

# By process, since a fork leaves no thread, and by depth: a function on one of these loops that
# makes a blocking call holds that loop up, so the functions of that call need the next.
_loops: dict[tuple[int, int], asyncio.AbstractEventLoop] = {}
_thread = threading.local()


def _serve(loop: asyncio.AbstractEventLoop, depth: int) -> None:
    _thread.depth = depth
    while True:
        # These two stop a loop. Whoever waits for the task that raised one still gets it.
        with contextlib.suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()


def _loop() -> asyncio.AbstractEventLoop:
    depth = getattr(_thread, "depth", 0) + 1
    key = (os.getpid(), depth)
    if key not in _loops:
        made = asyncio.new_event_loop()
        if _loops.setdefault(key, made) is made:
            threading.Thread(None, _serve, "seepient-async", [made, depth], daemon=True).start()
        else:
            made.close()
    return _loops[key]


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
