"""A family of inputs, as a pattern for `leanbench.inputs:grow`, and how it reads."""

import json
from typing import Any, NamedTuple

Pattern = dict[str, Any]


class Family(NamedTuple):
    pattern: Pattern
    smallest: int  # a length at which it has begun to grow
    tier: int = 0  # the lower, the likelier to matter
    site: object = None  # what it grows, which its variants share


def describe(pattern: Pattern) -> str:
    """As in `"[" * n`. It is for reading, and is never run."""
    if parts := pattern.get("text") or pattern.get("bytes"):
        return " + ".join(_part(part, "bytes" in pattern) for part in parts)
    how, place = pattern["grow"], pattern.get("where", "")
    if isinstance(how, dict):
        return f"the example with {describe(how)} at {place}"
    what = "nested n deep" if how == "nested" else f"of n {how} items"
    return f"{pattern['kind']} {what}" + f" at {place}" * bool(place)


def _part(part: Any, is_bytes: bool) -> str:
    def quoted(text: str) -> str:
        return f'b"{text}"' if is_bytes else json.dumps(text, ensure_ascii=False)

    if isinstance(part, str):
        return quoted(part if len(part) < 60 else f"{part[:25]}…{part[-25:]}")
    if "repeat" in part:
        return f"{quoted(part['repeat'])} * n"
    return f"{quoted('{i}'.join(part['number']))} for each i < n"
