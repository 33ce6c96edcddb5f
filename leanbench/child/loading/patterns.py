"""Build an input of about length n from a pattern, which is data and never code.

A suite names `grow` as `leanbench.inputs:grow`. docs/explore.md gives the patterns.
"""

from __future__ import annotations

import random
from typing import Any

from ..digest import DICT_TYPES
from . import LIVE_OBJECTS


def grow(n: int, pattern: dict[str, Any]) -> Any:
    if "text" in pattern:
        return _build_text(n, pattern["text"])
    if "bytes" in pattern:
        return _build_text(n, list(map(_unescape_part, pattern["bytes"]))).encode("latin-1")
    example = LIVE_OBJECTS[pattern["held"]] if "held" in pattern else pattern["value"]
    return _replace_at_path(
        example, pattern.get("at", []), lambda part: _grow_value(n, part, pattern)
    )


def _unescape_part(part: Any) -> Any:
    if isinstance(part, str):
        return part.encode("latin-1").decode("unicode_escape")
    return (
        [_unescape_part(p) for p in part]
        if isinstance(part, list)
        else {k: _unescape_part(v) for k, v in part.items()}
    )


def _build_text(n: int, parts: list[Any]) -> str:
    """Every part that grows does so the same number of times."""
    fixed = sum(len(part) for part in parts if isinstance(part, str))
    units = [
        part.get("repeat") or "0000".join(part["number"])
        for part in parts
        if isinstance(part, dict)
    ]
    repeat_count = max(1, (n - fixed) // max(1, sum(map(len, units))))

    def render_part(part: Any) -> str:
        if isinstance(part, str):
            return part
        if "repeat" in part:
            return str(part["repeat"] * repeat_count)
        return "".join(f"{count:04}".join(part["number"]) for count in range(repeat_count))

    return "".join(map(render_part, parts))


def _replace_at_path(value: Any, path: list[int], change: Any) -> Any:
    """A copy, with `change` made at the end of a path of indices."""
    if not path:
        return change(value)
    parts = get_children(value)
    return _rebuild_container(
        value,
        [
            _replace_at_path(p, path[1:], change) if i == path[0] else _copy_with_variation(p, None)
            for i, p in enumerate(parts)
        ],
    )


def get_children(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple, set, frozenset, DICT_TYPES)):
        return list(value.values() if isinstance(value, DICT_TYPES) else value)
    return []


def _rebuild_container(value: Any, parts: list[Any]) -> Any:
    if isinstance(value, DICT_TYPES):
        return _rebuild_dict(value, zip(value, parts))
    return value._make(parts) if hasattr(value, "_make") else type(value)(parts)


def _rebuild_dict(value: Any, items: Any) -> Any:
    return dict(items) if isinstance(value, dict) else type(value)(items)


def _copy_with_variation(value: Any, number: int | None) -> Any:
    """A copy. With a number, it differs from every other number's, and sorts as the numbers do."""
    if parts := get_children(value):
        return _rebuild_container(value, [_copy_with_variation(part, number) for part in parts])
    if isinstance(value, (list, dict, set)):
        return type(value)()
    if number is None or isinstance(value, bool):
        return value
    if isinstance(value, (int, float)):
        return value + number
    if isinstance(value, (str, bytes)):
        return value + (f"{number:07}" if isinstance(value, str) else b"%07d" % number)  # type: ignore[operator]
    return value


def _grow_value(n: int, value: Any, pattern: dict[str, Any]) -> Any:
    method, item_index = pattern["grow"], pattern.get("item", 0)
    if isinstance(method, dict):
        return grow(n, method)
    parts = get_children(value)
    if method == "nested":
        inner = _copy_with_variation(value, None)
        for _ in range(n - 1):
            inner = _rebuild_container(
                value,
                [
                    inner if i == item_index else _copy_with_variation(p, None)
                    for i, p in enumerate(parts)
                ],
            )
        return inner
    numbers = list(range(n))
    if method == "falling":
        numbers.reverse()
    elif method == "shuffled":
        random.Random(n).shuffle(numbers)
    items = [
        _copy_with_variation(parts[item_index], None if method == "equal" else number)
        for number in numbers
    ]
    if isinstance(value, DICT_TYPES):
        key = list(value)[item_index]
        added = {_copy_with_variation(key, i): item for i, item in zip(numbers, items)}
        return _rebuild_dict(value, {**_copy_with_variation(value, None), **added})
    return type(value)(items)
