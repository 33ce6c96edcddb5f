"""Count the bytecodes that user code executes: a measure of work that load can't change."""

from __future__ import annotations

import os
import sys
from collections import Counter
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from types import CodeType
from typing import Any, Callable, Iterator

from ..module_origins import HARNESS_DIRECTORY, STANDARD_DIRECTORY
from ..protocol.messages import MAX_BYTECODES

# What these execute depends on scheduling.
_CONCURRENCY_MODULES = "asyncio concurrent multiprocessing queue selectors subprocess threading"
_IGNORED_PREFIXES = (
    os.path.dirname(HARNESS_DIRECTORY) + os.sep + "system",
    HARNESS_DIRECTORY,
    *(os.path.join(STANDARD_DIRECTORY, name) for name in _CONCURRENCY_MODULES.split()),
    *(os.path.join(STANDARD_DIRECTORY, name) for name in ("contextlib", "_weakrefset")),
    "<frozen abc>",  # this and the next classify the types in a lazy result, once each
    "<frozen _collections_abc>",
)


@lru_cache(maxsize=None)
def _is_ignored(file: str) -> bool:
    return file.startswith(_IGNORED_PREFIXES)


@contextmanager
def count_bytecodes(is_enabled: bool = True) -> Iterator[Counter[tuple[int, int]]]:
    """On exit, the counter holds the executions of each bytecode, by its code's id and offset."""
    executed: list[tuple[int, int]] = []
    counts: Counter[tuple[int, int]] = Counter()
    record = _monitor_bytecodes if sys.version_info >= (3, 12) else _trace_bytecodes
    with record(executed) if is_enabled else nullcontext():
        yield counts
    counts.update(executed)


@contextmanager
def _monitor_bytecodes(executed: list[tuple[int, int]]) -> Iterator[None]:
    """In every thread."""
    monitoring = sys.monitoring
    tool = next(tool for tool in (4, 3, 5) if monitoring.get_tool(tool) is None)

    def record_bytecode(code: CodeType, offset: int) -> Any:
        if _is_ignored(code.co_filename):
            return monitoring.DISABLE
        executed.append((id(code), offset))
        if len(executed) >= MAX_BYTECODES:
            monitoring.set_events(tool, 0)
        return None

    monitoring.use_tool_id(tool, "leanbench")
    monitoring.register_callback(tool, monitoring.events.INSTRUCTION, record_bytecode)
    monitoring.set_events(tool, monitoring.events.INSTRUCTION)
    try:
        yield
    finally:
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)


@contextmanager
def _trace_bytecodes(executed: list[tuple[int, int]]) -> Iterator[None]:
    def record_bytecode(frame: Any, event: str, _: Any) -> Callable[..., Any] | None:
        if len(executed) >= MAX_BYTECODES:
            sys.settrace(None)
        elif event == "opcode":
            executed.append((id(frame.f_code), frame.f_lasti))
        frame.f_trace_opcodes = True
        return None if _is_ignored(frame.f_code.co_filename) else record_bytecode

    previous_tracer = sys.gettrace()
    sys.settrace(record_bytecode)
    try:
        yield
    finally:
        sys.settrace(previous_tracer)
