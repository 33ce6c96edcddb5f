"""Tell one operation on a structure, such as an append, from a call that consumes its input.

An operation changes a few references in the structure, and so does the next one. A sort or a
drain changes most of them, and leaves the next call little to do.
"""

from __future__ import annotations

import gc
import sys
from collections import Counter
from contextlib import suppress
from itertools import chain
from types import FunctionType, ModuleType
from typing import Any, Callable, NamedTuple

_CALL_COUNT = 4
_MAX_EDGES = 5000  # the nearest to the input; further ones are likely constant data
_LEAF_TYPES = (int, float, str, bytes, type, ModuleType, FunctionType)
_MAX_FIRST_CHANGE_RATIO = 8  # of the first call's changes to a later call's: a heap's depth
_MAX_CHANGED_SHARE = 0.25  # of the size


class StructuralChange(NamedTuple):
    is_operation: bool
    adds_items: bool
    may_resize: bool


def inspect_changes(call: Callable[[Any], Any], argument: Any, size: int) -> StructuralChange:
    alive: list[Any] = []  # so that no id is reused
    graphs = [_collect_edges(argument, alive)]
    containers = _select_item_containers([argument, *chain.from_iterable(alive)], size)
    capacity = sum(map(sys.getsizeof, containers))
    for _ in range(_CALL_COUNT):
        call(argument)
        graphs.append(_collect_edges(argument, alive))
    first, *later = (sum(((a - b) + (b - a)).values()) for a, b in zip(graphs, graphs[1:]))
    is_small = first <= min(_MAX_CHANGED_SHARE * size, _MAX_FIRST_CHANGE_RATIO * max(later))
    adds_items = sum(graphs[-1].values()) > sum(graphs[1].values())
    has_grown = sum(map(sys.getsizeof, containers)) > capacity  # as a sliding buffer does
    return StructuralChange(all(later) and is_small, adds_items, adds_items or has_grown)


def _select_item_containers(objects: list[Any], size: int) -> list[Any]:
    return [o for o in objects if type(o) in (list, dict, set, bytearray) and 2 * len(o) >= size]


def _collect_edges(root: Any, alive: list[Any]) -> Counter[tuple[int, int, int]]:
    """Each object with each adjacent pair of its children, so that an insertion changes few."""
    edges: list[tuple[int, int, int]] = []
    pending, visited = [root], {id(root)}
    for parent in pending:
        children = _get_children(parent)[: _MAX_EDGES // 4]
        alive.append(children)
        ids = list(map(id, children))
        edges.extend((id(parent), *pair) for pair in zip([0, *ids], ids))
        if len(edges) > _MAX_EDGES:
            break
        for child in children:
            if id(child) not in visited and not isinstance(child, _LEAF_TYPES):
                visited.add(id(child))
                pending.append(child)
    return Counter(edges)


def _get_children(parent: Any) -> list[Any]:
    with suppress(Exception), memoryview(parent) as view:
        return list(view.cast("B")[:_MAX_EDGES])  # each byte is one of CPython's shared integers
    return gc.get_referents(parent)
