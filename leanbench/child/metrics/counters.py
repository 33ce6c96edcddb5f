"""Running totals that a benchmark counts its cost in: its own counter, or a function's calls."""

from __future__ import annotations

import sys
import threading
from contextlib import contextmanager, nullcontext
from typing import Any, Callable, ContextManager, Iterator

from ..loading.resolver import load_function
from ..module_origins import prefer_standard_library
from ..protocol.errors import FatalError, format_error
from ..protocol.messages import Code, Setup

GetTotal = Callable[[], int]


def load_counter(setup: Setup) -> Callable[[], ContextManager[GetTotal]]:
    codes = setup["codes"]
    if "calls" in codes:
        return _CallCounter(load_function(Code._make(codes["calls"]))).count_calls
    counter = load_function(Code._make(codes["counter"]))

    def get_total() -> int:
        try:
            total = counter()
        except Exception as error:
            raise build_counter_error(f"the counter raised {format_error(error)}") from None
        if not hasattr(total, "__index__"):
            kind = type(total).__name__
            raise build_counter_error(f"the counter must return a whole number, not {kind}")
        return int(total)

    return lambda: nullcontext(get_total)


def build_counter_error(message: str) -> FatalError:
    return FatalError({"failure": "load", "error": message})


class _CallCounter:
    """Uses the profiler's hook. A patch would miss callers that hold their own reference."""

    def __init__(self, function: Any) -> None:
        with prefer_standard_library():
            import inspect

        inner = inspect.unwrap(
            inspect.getattr_static(function, "__init__") if isinstance(function, type) else function
        )
        self._instance = None
        if not (inspect.isroutine(inner) or hasattr(inner, "__code__")):  # such as a mock
            self._instance, inner = inner, type(inner).__call__
        self._code = getattr(inner, "__code__", None)
        self._name = getattr(inner, "__name__", "")
        self._owner = getattr(inner, "__objclass__", None)  # of a method in compiled code
        self._function, self._count = inner, 0
        resumable = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
        self._is_resumable = getattr(self._code, "co_flags", 0) & resumable
        self._started_frames: dict[int, Any] = {}  # held, so that no id is reused

    def _on_event(self, frame: Any, event: str, callee: Any) -> None:
        if event == "call" and frame.f_code is self._code and id(frame) not in self._started_frames:
            if self._is_resumable:
                self._started_frames[id(frame)] = frame
            matches = self._instance is None or frame.f_locals.get("self") is self._instance
            self._count += matches
        elif event == "c_call" and callee.__name__ == self._name:
            is_bound = self._owner and isinstance(callee.__self__, self._owner)
            self._count += bool(is_bound or callee == self._function)

    @contextmanager
    def count_calls(self) -> Iterator[GetTotal]:
        previous_profiler = sys.getprofile()
        _set_profiler_in_all_threads(self._on_event)
        try:
            yield lambda: self._count
        finally:
            _set_profiler_in_all_threads(None)
            sys.setprofile(previous_profiler)


def _set_profiler_in_all_threads(profiler: Any) -> None:
    if sys.version_info >= (3, 12):
        threading.setprofile_all_threads(profiler)
    else:
        if profiler and threading.active_count() > 1:
            raise build_counter_error(
                "'calls' can't see threads that are already running before Python 3.12; "
                "use 'counter'"
            )
        threading.setprofile(profiler)
        sys.setprofile(profiler)
