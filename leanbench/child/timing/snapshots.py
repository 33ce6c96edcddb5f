"""Tell whether a call changed its input, by comparing snapshots from before and after."""

from __future__ import annotations

import pickle
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, GeneratorType, ModuleType, SimpleNamespace
from typing import Any


def take_snapshot(value: Any) -> list[int]:
    """A digest of a value's state, comparable within one process."""
    if isinstance(value, (int, str, bytes)):
        return []
    hashes: list[int] = []
    # A large bytes object is written as it is, and remembers its hash for the next snapshot.
    sink = SimpleNamespace(write=lambda chunk: hashes.append(hash(bytes(chunk))))
    pending, seen = [value], {id(value): value}
    # Objects are pickled one after another, not within each other: linked lists are deep.
    pickler = _FlatPickler(sink, pending, seen)
    with suppress(Exception):  # the calibration also compares work and time
        for item in pending:
            pickler.dump(item if type(item) in (list, dict, tuple, set) else _get_state(item))
    return hashes


class _FlatPickler(pickle.Pickler):
    def __init__(self, sink: Any, pending: list[Any], seen: dict[int, Any]) -> None:
        super().__init__(sink, protocol=4)
        self._pending, self._seen = pending, seen

    def reducer_override(self, value: Any) -> Any:
        if value is int:
            return NotImplemented
        if id(value) not in self._seen:
            self._seen[id(value)] = value
            self._pending.append(value)
        return int, ()


def _get_state(value: Any) -> Any:
    if isinstance(value, (type, ModuleType, BuiltinFunctionType)):
        return None
    if isinstance(value, FunctionType):
        return [cell.cell_contents for cell in value.__closure__ or ()]
    if isinstance(value, GeneratorType):
        frame = value.gi_frame
        return frame and (frame.f_lasti, dict(frame.f_locals))
    with suppress(Exception):
        parts = value.__reduce_ex__(4)
        return [*parts[1:3], *(list(items or ()) for items in parts[3:5])]
    # It can't be pickled: a lock, a file, a connection. These attributes expose its state.
    exposed = [getattr(value, name, None) for name in ("__dict__", "total_changes")]
    with suppress(Exception):
        exposed.append(value.tell())
    with suppress(Exception):
        exposed.append(bytes(memoryview(value)))
    return exposed
