"""Await from synchronous code, also while the caller's own event loop is running."""

from __future__ import annotations

import sys
from typing import Any, Awaitable


class EventLoopRunner:
    def __init__(self) -> None:
        self._loop: Any = None

    def wait_for(self, awaitable: Awaitable[Any]) -> Any:
        import asyncio

        running_loop = asyncio._get_running_loop()
        if isinstance(running_loop, asyncio.BaseEventLoop):
            return _run_nested(running_loop, awaitable)
        self._loop = self._loop or asyncio.new_event_loop()
        asyncio._set_running_loop(None)  # a loop such as uvloop's can't be re-entered
        try:
            return self._loop.run_until_complete(awaitable)
        finally:
            asyncio._set_running_loop(running_loop)

    def close(self) -> None:
        if self._loop:
            self._loop.close()
            self._loop = None


def has_running_loop() -> bool:
    return "asyncio" in sys.modules and sys.modules["asyncio"]._get_running_loop() is not None


def _run_nested(loop: Any, awaitable: Awaitable[Any]) -> Any:
    """Step the loop that called us, since the test's tasks and connections are bound to it."""
    import asyncio

    outer_task, ready_count = asyncio.current_task(loop), len(loop._ready)
    if outer_task:
        asyncio._leave_task(loop, outer_task)
    try:
        future = asyncio.ensure_future(awaitable, loop=loop)
        while not future.done():
            loop._run_once()
        return future.result()
    finally:
        if outer_task:
            asyncio._enter_task(loop, outer_task)
        for _ in range(ready_count):  # the outer iteration pops as many handles as it had counted
            loop.call_soon(bool).cancel()
