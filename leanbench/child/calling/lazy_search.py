"""Find the unfinished iterators, awaitables and futures that a call created and returned."""

from __future__ import annotations

import gc
import sys
from _io import _IOBase
from collections.abc import AsyncIterable, Awaitable, Container, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from types import CodeType, FrameType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, Generator, Literal

from ..digest import ATOMIC_TYPES, DICT_TYPES

LazyKind = Literal["", "iterator", "iterable", "awaitable", "async iterable", "future"]

_FUTURE_CLASSES = (("concurrent.futures", "Future"), ("multiprocessing.pool", "ApplyResult"))
_OPAQUE_TYPES = (type, ModuleType, FunctionType, CodeType, FrameType, _IOBase)


def classify_object(value: Any) -> LazyKind:
    cls: type = type(value)
    return classify_type(cls)


@lru_cache(maxsize=None)
def classify_type(cls: type) -> LazyKind:
    """Empty for a type that defers no work. A view or a container knows its contents already."""
    if _is_opaque(cls):
        return ""
    if any(issubclass(cls, getattr(sys.modules.get(m), name, ())) for m, name in _FUTURE_CLASSES):
        return "future"
    if issubclass(cls, Awaitable):
        return "awaitable"
    if issubclass(cls, AsyncIterable):
        return "async iterable"
    if issubclass(cls, Iterator):
        return "iterator"
    is_lazy = issubclass(cls, Iterable) and not issubclass(cls, (Sized, Container))
    return "iterable" if is_lazy else ""


def _is_opaque(cls: type) -> bool:
    return cls in ATOMIC_TYPES or issubclass(cls, _OPAQUE_TYPES)


def is_plain_data(cls: type) -> bool:
    """A container that a caller would unpack."""
    is_builtin = issubclass(cls, (tuple, list, DICT_TYPES, SimpleNamespace))
    return is_builtin or hasattr(cls, "__dataclass_fields__")


class LazyObjectFinder:
    """An object is new if it entered the collector's youngest generation during the call."""

    def __init__(self) -> None:
        self._new_ids: set[int] = set()
        self._old_objects: list[Any] = []
        self._has_collected = self._has_new_lazy_object = False

    @contextmanager
    def track_new_objects(self, argument: Any) -> Generator[None, None, None]:
        gc.collect(0)
        # The generation is now empty, except in free-threaded builds, which have only one.
        arguments = argument[:8] if type(argument) is tuple else ()
        self._old_objects = [argument, *arguments, *_select_lazy(gc.get_objects(0))]
        self._has_collected = self._has_new_lazy_object = False
        gc.callbacks.append(self._on_collection)
        try:
            yield
        finally:
            gc.callbacks.remove(self._on_collection)
            self._new_ids, self._old_objects = set(), []

    def _on_collection(self, phase: str, _: Any) -> None:
        """Survivors leave the generation. Recording all of them would distort a memory peak."""
        if phase == "start":
            self._has_collected = True
            lazy_ids = set(map(id, _select_lazy(gc.get_objects(0))))
            self._has_new_lazy_object |= bool(lazy_ids)
            self._new_ids |= lazy_ids

    def find_pending(self, value: Any, is_exhaustive: bool) -> list[Any]:
        """Without `is_exhaustive`, a nested iterator that the collector can't track is missed."""
        if type(value) in ATOMIC_TYPES:
            return []
        young = gc.get_objects(0)
        types = {type(value), *map(type, young)}
        if not (is_exhaustive or self._has_new_lazy_object or any(map(classify_type, types))):
            return []
        self._new_ids.update(map(id, young))
        del young
        pending = self._search_graph(value)
        if pending:  # so that the search of each yielded item sees only its own objects
            gc.callbacks.remove(self._on_collection)
            gc.collect(0)
            gc.callbacks.append(self._on_collection)
        return pending

    def _search_graph(self, root: Any) -> list[Any]:
        """Breadth first: through plain data, and then through the other objects that it holds.

        An iterable that is not an iterator counts only in plain data. Elsewhere it is more likely
        a node of a structure, such as a linked list, than a query.
        """
        pending: list[Any] = []
        visited = set(map(id, self._old_objects))
        other_objects = [root]
        for in_plain_data in (True, False):
            level, other_objects = other_objects, []
            while level:
                parents = []
                for cls, objects in self._group_new_objects(level, visited).items():
                    kind = classify_type(cls)
                    if kind and (in_plain_data or kind != "iterable"):
                        pending += objects
                    elif in_plain_data and not is_plain_data(cls):
                        other_objects += objects
                        continue
                    else:
                        parents += objects
                    visited.update(map(id, objects))
                level = _get_children(parents)
        return pending

    def _group_new_objects(self, level: list[Any], visited: set[int]) -> dict[type, list[Any]]:
        groups: dict[type, list[Any]] = {
            cls: [] for cls in set(map(type, level)) if not _is_opaque(cls)
        }
        unique = {id(one): one for one in level if type(one) in groups} if groups else {}
        for key, one in unique.items():
            may_be_new = self._has_collected and not classify_object(one)
            if key not in visited and (
                key in self._new_ids or may_be_new or not gc.is_tracked(one)
            ):
                groups[type(one)].append(one)
        return {cls: objects for cls, objects in groups.items() if objects}


def _select_lazy(objects: list[Any]) -> list[Any]:
    types = set(filter(classify_type, set(map(type, objects))))
    return [one for one in objects if type(one) in types] if types else []


def _get_children(parents: list[Any]) -> list[Any]:
    """In their order in each list or tuple, which the collector traverses backwards."""
    sequences = [one for one in parents if type(one) in (list, tuple)]
    others = [one for one in parents if type(one) not in (list, tuple)]
    return [*chain.from_iterable(sequences), *gc.get_referents(*others)]
