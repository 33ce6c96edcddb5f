"""The ways in which a value suggests that it could grow."""

from collections.abc import Iterator
from typing import Any

from leanbench.child.digest import DICT_TYPES
from leanbench.child.loading.patterns import get_children
from leanbench.families import texts
from leanbench.families.family import Family, Pattern

_ORDERS = ("rising", "equal", "falling", "shuffled")
_DEEPEST = 12
_SMALLEST = 2  # an exponential in the depth is out of reach soon after


def families(value: Any, source: Pattern) -> Iterator[Family]:
    """`source` is the part of a pattern that holds the value, or leads to it."""
    for path, where, part in _places(value, [], ""):
        place = {**source, "at": path, "where": where}
        if isinstance(part, str | bytes):
            inner = (
                texts.families(part or "a") if isinstance(part, str) else texts.byte_families(part)
            )
            for family in inner:
                pattern = place | {"grow": family.pattern}
                yield Family(pattern, family.smallest, family.tier + 1, (where, family.site))
        place["kind"] = f"a {type(part).__name__}"
        for item in _unlike(part):
            is_record = hasattr(part, "_make")
            for how in (
                *_ORDERS * (not is_record),
                *["nested"] * (not isinstance(part, set | frozenset)),
            ):
                yield Family(place | {"item": item, "grow": how}, _SMALLEST, 0, (where, item))


def _places(value: Any, path: list[int], where: str) -> Iterator[tuple[list[int], str, Any]]:
    yield path, where, value
    parts = get_children(value)
    for index in _unlike(value) if len(path) < _DEEPEST else ():
        key = list(value)[index] if isinstance(value, DICT_TYPES) else index
        yield from _places(parts[index], [*path, index], f"{where}[{key!r}]")


def _unlike(value: Any) -> list[int]:
    """The positions of a dict's values, or of the first item of each shape in a collection."""
    parts = get_children(value)
    if isinstance(value, (DICT_TYPES, tuple)):
        return list(range(min(len(parts), 20)))
    shapes = [(type(part), tuple(part) if isinstance(part, DICT_TYPES) else ()) for part in parts]
    return sorted({shape: index for index, shape in reversed(list(enumerate(shapes)))}.values())
