"""Tell whether a fork has handed work to a thread or an event loop that only its parent has."""

from __future__ import annotations

import sys
import threading
from typing import Any


def find_wait_objects() -> list[Any]:
    """The queues and conditions that other threads are waiting on, and the running event loop."""
    frames = sys._current_frames()
    del frames[threading.get_ident()]
    objects = [sys.modules["asyncio"]._get_running_loop()] if "asyncio" in sys.modules else []
    for frame in frames.values():
        while frame:
            objects += frame.f_locals.values()
            frame = frame.f_back  # type: ignore[assignment]
    return [one for one in objects if _get_backlog(one) is not None]


def read_backlogs(wait_objects: list[Any]) -> list[int | None]:
    """These change when one of the objects is signalled. No lock is taken, as a fork can't."""
    return list(map(_get_backlog, wait_objects))


def _get_backlog(value: Any) -> int | None:
    names = {(cls.__module__, cls.__name__) for cls in type(value).__mro__}
    if ("_queue", "SimpleQueue") in names:
        return int(value.qsize())
    if ("queue", "Queue") in names:
        return int(value.unfinished_tasks)
    if ("threading", "Condition") in names:
        return len(value._waiters)
    if ("asyncio.base_events", "BaseEventLoop") in names:
        return len(value._ready)
    return None
