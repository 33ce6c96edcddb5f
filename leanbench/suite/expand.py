"""One entry of a suite becomes a benchmark per `matrix` combination and `vary` axis."""

import json
import math
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from leanbench.suite.scalars import Spelled


class Variant(NamedTuple):
    suffix: str
    args: dict[str, Any]
    vary: tuple[str, ...]


def as_text(value: Any) -> str:
    """An argument as it appears in a name or a command."""
    if isinstance(value, Spelled):
        return value.text
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def count_variants(entry: dict[str, Any]) -> int:
    return math.prod(map(len, entry.get("matrix", {}).values())) * len(_axes(entry))


def count_arguments(entry: dict[str, Any]) -> int:
    each = sum(len(entry.get(key, ())) for key in ("args", "matrix", "vary"))
    return each * count_variants(entry)


def variants(entry: dict[str, Any]) -> Iterator[Variant]:
    matrix = entry.get("matrix", {})
    for values in product(*matrix.values()):
        chosen = dict(zip(matrix, values, strict=True))
        label = ",".join(f"{key}={as_text(value)}" for key, value in chosen.items())
        for axis, names in _axes(entry):
            suffix = "".join(f"[{part}]" for part in (label, axis) if part)
            yield Variant(suffix, entry.get("args", {}) | chosen, names)


def _axes(entry: dict[str, Any]) -> list[tuple[str, tuple[str, ...]]]:
    names = tuple(entry.get("vary", ()))
    each: list[tuple[str, tuple[str, ...]]] = [(name, (name,)) for name in names]
    # Along single axes, n * m would pass as n + m.
    return [*each, ("all", names)] if len(names) > 1 else each or [("", ())]
