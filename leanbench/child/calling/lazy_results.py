"""Finish the work that a call deferred to the consumer of its result."""

from __future__ import annotations

import gc
import math
import sys
from collections import deque
from contextlib import nullcontext, suppress
from itertools import islice
from time import perf_counter, perf_counter_ns, process_time_ns, thread_time_ns
from typing import Any, Iterable, Iterator

from ...system.alarms import raise_after
from ..digest import ATOMIC_TYPES, DICT_TYPES, UNKNOWN
from ..module_origins import is_installed
from .event_loop import EventLoopRunner
from .lazy_search import LazyObjectFinder, classify_object, is_plain_data

_MIN_ITEMS_SEARCHED = 8  # of an iterator; the search goes on while items hold lazy objects
_MAX_ITEMS_EXPLORED = 100  # the same, for the first iterator of each kind
_MAX_SUBSTITUTION_DEPTH = 4
_MAX_BLOCKED_CPU_SHARE = 0.1  # one that uses more is at work, as in an import
_ASYNC_END = object()


class _EndlessTimeout(BaseException):
    pass


class LazyEvaluator:
    """`endless` holds the descriptions of lazy objects that are not work, and are left alone."""

    def __init__(self, loop: EventLoopRunner, endless: Iterable[str], timeout: float) -> None:
        self.finder, self.endless = LazyObjectFinder(), set(endless)
        self.may_detect_endless = False  # only at the smallest sizes, where real work is brief
        self.search_nanos = 0  # the harness's part of the time in `finish_all`
        self._loop, self._timeout, self._has_alarm = loop, timeout, False
        self._finite: set[str] = set()
        self._max_items_kept, self._searches_all_items = 0, False
        self._values: dict[int, tuple[Any, Any]] = {}  # by id: a lazy object and its value

    def find_pending(self, value: Any, is_exhaustive: bool) -> list[Any]:
        pending = self.finder.find_pending(value, is_exhaustive)
        if self.endless:
            return [one for one in pending if _describe_object(one) not in self.endless]
        return pending

    def finish_all(self, pending: list[Any], result: Any, max_items_kept: int = 0) -> None:
        """With `max_items_kept`, values are kept for `substitute_values`."""
        self._max_items_kept = max_items_kept
        for one in pending:
            if self.may_detect_endless and (key := _describe_object(one)) not in self._finite:
                (self._finite if self._try_to_finish(one, one is result) else self.endless).add(key)
            else:
                self._finish_object(one)

    def substitute_values(self, result: Any) -> Any:
        """The result with each finished object replaced by its value, for a hash or a preview."""
        substituted = (
            self._substitute_value(result, _MAX_SUBSTITUTION_DEPTH) if self._values else result
        )
        self._values = {}
        return substituted

    def _try_to_finish(self, lazy: Any, is_result: bool) -> bool:
        """False if it goes on yielding, or if it is only a part of the result and blocks."""
        if _describe_object(lazy) in self.endless:
            return False
        max_cpu_nanos = process_time_ns() + _MAX_BLOCKED_CPU_SHARE * self._timeout * 1e9
        alarm = raise_after(
            self._timeout, _EndlessTimeout, condition=lambda: process_time_ns() < max_cpu_nanos
        )
        has_alarm = not (is_result or self._has_alarm)
        self._has_alarm |= has_alarm
        try:
            with alarm if has_alarm else nullcontext():
                self._finish_object(lazy, self._timeout)
        except _EndlessTimeout:
            return False
        except Exception:
            if is_result or not _is_library_handle(lazy):
                raise
            return False
        finally:
            self._has_alarm &= not has_alarm
        return True

    def _finish_object(self, lazy: Any, timeout: float = math.inf) -> None:
        kind = classify_object(lazy)
        if kind in ("iterator", "iterable"):
            value = self._consume_items(iter(lazy), timeout)
            value = lazy if kind == "iterable" else value
        elif kind == "async iterable":
            value = self._consume_async_items(lazy.__aiter__(), timeout)
        elif getattr(lazy, "cr_frame", True) is None:  # a coroutine that has been awaited
            return
        else:
            wait = self._loop.wait_for if kind == "awaitable" else _wait_for_future
            if (value := wait(lazy)) is not lazy:
                self._finish_nested(value)
        if self._max_items_kept and value is not lazy:
            self._values[id(lazy)] = lazy, value

    def _finish_nested(self, value: Any) -> bool:
        cpu_start, wall_start = thread_time_ns(), perf_counter_ns()
        pending = self.find_pending(value, self.may_detect_endless)
        # Not a wait for the CPU, which is subtracted anyway, nor a whole tick of a coarse clock.
        self.search_nanos += min(perf_counter_ns() - wall_start, thread_time_ns() - cpu_start)
        self.finish_all(pending, value, self._max_items_kept)
        return bool(pending)

    def _search_first_items(self, items: Iterator[Any], is_first_sight: bool) -> list[Any]:
        """Searching all items is slow, so it is done only if a small size has shown the need."""
        kept: list[Any] = []
        limit, was_lazy = _MAX_ITEMS_EXPLORED if is_first_sight else _MIN_ITEMS_SEARCHED, False
        for index, item in enumerate(items, 1):
            if index <= self._max_items_kept:
                kept.append(item)
            is_lazy = type(item) not in ATOMIC_TYPES and self._finish_nested(item)
            if is_lazy and not was_lazy and index > _MIN_ITEMS_SEARCHED:
                self._searches_all_items = True
            if index >= limit and not is_lazy and (is_first_sight or not self._searches_all_items):
                break
            was_lazy = is_lazy
        return kept

    def _consume_items(self, items: Iterator[Any], timeout: float) -> Any:
        kept = self._search_first_items(items, timeout < math.inf)
        if timeout < math.inf:  # from here, as the first items may pay for initialisation
            items = _raise_past_deadline(items, perf_counter() + timeout)
        kept += islice(items, self._max_items_kept - len(kept))
        deque(items, maxlen=0)
        return kept if len(kept) < self._max_items_kept else UNKNOWN

    def _consume_async_items(self, items: Any, timeout: float) -> Any:
        async def get_next_item() -> Any:
            with suppress(StopAsyncIteration):
                return await items.__anext__()
            return _ASYNC_END

        async def consume_rest(deadline: float) -> None:
            while (item := await get_next_item()) is not _ASYNC_END:
                if len(kept) < self._max_items_kept:
                    kept.append(item)
                if deadline < math.inf and perf_counter() > deadline:
                    raise _EndlessTimeout

        def step_through_items() -> Iterator[Any]:
            while (item := self._loop.wait_for(get_next_item())) is not _ASYNC_END:
                yield item

        kept = self._search_first_items(step_through_items(), timeout < math.inf)
        self._loop.wait_for(consume_rest(perf_counter() + timeout))
        return kept if len(kept) < self._max_items_kept else UNKNOWN

    def _substitute_value(self, value: Any, depth: int) -> Any:
        if id(value) in self._values:
            return self._substitute_value(self._values[id(value)][1], depth)
        if not (depth and is_plain_data(type(value))):
            return value
        keys, children = _split_plain_data(value)
        substituted = [self._substitute_value(child, depth - 1) for child in children]
        if all(new is old for new, old in zip(substituted, children)):
            return value
        return substituted if keys is None else dict(zip(keys, substituted))


def _raise_past_deadline(items: Iterator[Any], deadline: float) -> Iterator[Any]:
    for item in items:
        if perf_counter() > deadline:
            raise _EndlessTimeout
        yield item


def _is_library_handle(lazy: Any) -> bool:
    """Such as a closed cursor, whose error is not the target's."""
    file = getattr(sys.modules.get(type(lazy).__module__), "__file__", None) or ""
    is_future = classify_object(lazy) == "future" or hasattr(lazy, "add_done_callback")
    return is_installed(file) and not is_future


def _wait_for_future(future: Any) -> Any:
    return future.result() if hasattr(future, "result") else future.get()


def _describe_object(lazy: Any) -> str:
    """The same for the corresponding object of every call: `map(count)`, or a generator's name."""
    source = lazy.get_coro() if hasattr(type(lazy), "get_coro") else lazy
    for name in ("gi_code", "cr_code", "ag_code"):
        if hasattr(type(source), name):
            code = getattr(source, name)
            return f"{code.co_name} at line {code.co_firstlineno}"
    parts = gc.get_referents(lazy)
    parts += gc.get_referents(*(part for part in parts if type(part) is tuple and len(part) < 8))
    inner = {type(part).__name__ for part in parts if classify_object(part) == "iterator"}
    return type(lazy).__name__ + f"({', '.join(sorted(inner))})" * bool(inner)


def _split_plain_data(value: Any) -> tuple[Any, list[Any]]:
    """Its keys, if it is a dict, and its children. A subclass's own methods are not run."""
    if isinstance(value, (tuple, list)):
        return None, list(value)
    for cls in DICT_TYPES:
        if isinstance(value, cls):
            return cls.keys(value), list(cls.values(value))
    names = getattr(value, "__dataclass_fields__", None) or vars(value)
    return None, [getattr(value, name, None) for name in names if not name.startswith("_")]
