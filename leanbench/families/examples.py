"""The families of inputs that one example suggests."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from leanbench.errors import LeanbenchError
from leanbench.families import texts, values
from leanbench.families.family import Family, Pattern

LONGEST_EXAMPLE = 100_000


def families_of(example: Any, hold: Callable[[Any], int] | None = None) -> Iterator[Family]:
    """`hold` keeps a value that is not plain data where the rows can get it, and gives its key."""
    if isinstance(example, str | bytes):
        if len(example) > LONGEST_EXAMPLE:
            raise LeanbenchError(
                f"an example can be at most {LONGEST_EXAMPLE:,} long; a few lines do"
            )
        return texts.families(example) if isinstance(example, str) else texts.byte_families(example)
    source: Pattern = {"value": example}
    with suppress(TypeError, ValueError, RecursionError):
        if json.loads(json.dumps(example)) == example:
            hold = None
    return values.families(example, {"held": hold(example)} if hold else source)
