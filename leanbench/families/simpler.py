"""Cut a pattern down. Each candidate is shorter, so cutting ends."""

from collections.abc import Iterator
from typing import Any

from leanbench.families.family import Pattern
from leanbench.families.texts import TOKEN


def simpler(pattern: Pattern) -> Iterator[Pattern]:
    """The boldest cuts first."""
    if isinstance(inner := pattern.get("grow"), dict):
        yield from (pattern | {"grow": cut} for cut in simpler(inner))
    for kind in pattern.keys() & {"text", "bytes"}:
        for parts in _cuts(pattern[kind], splits=kind == "text"):
            if any(isinstance(part, dict) for part in parts):
                yield {kind: parts}


def _cuts(parts: list[Any], splits: bool) -> Iterator[list[Any]]:
    for index in range(len(parts)):
        yield parts[:index] + parts[index + 1 :]
    for index, part in enumerate(parts):
        for shorter in _shorter(part, splits):
            yield [*parts[:index], shorter, *parts[index + 1 :]]


def _shorter(part: Any, splits: bool) -> Iterator[Any]:
    if isinstance(part, dict) and "number" in part:
        yield {"repeat": "".join(part["number"])}
    elif isinstance(part, dict):
        yield from ({"repeat": unit} for unit in _shorter(part["repeat"], splits))
    elif splits or "\\" not in part:  # an escape is not to be cut in two
        tokens = TOKEN.findall(part)
        tokens = tokens if len(tokens) > 1 else list(part)
        half = len(tokens) // 2
        kept = [tokens[-1:], tokens[:1], tokens[half:], tokens[:half]]
        kept += [tokens[:i] + tokens[i + 1 :] for i in range(len(tokens)) if len(tokens) < 12]
        yield from dict.fromkeys(text for some in kept if (text := "".join(some)) and text != part)
