"""Numbers, booleans and words, as people type them."""

import math
import re
import sys
from typing import Any

from leanbench.suite.schema import Schema

_DECIMAL = re.compile(r"[+-]?([0-9][0-9_]*\.?[0-9_]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
_POWER = re.compile(r"([0-9]{1,4}) ?(?:\^|\*\*) ?([0-9]{1,2})")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Spelled(float):
    """A number such as 3.10, which may be a version: in a name or a command it stays as typed."""

    def __init__(self, text: str) -> None:
        self.text = str(text)


def types_of(schema: Schema) -> list[str]:
    declared = schema.get("type", [])
    return [declared] if isinstance(declared, str) else declared


def read_number(text: str) -> int | float | None:
    """`12`, `1_000`, `5e8` and `2^20` are integers; `1.0` and `1e-3` are not."""
    if len(text) > 100:
        return None
    if power := _POWER.fullmatch(text):
        value: int = int(power[1]) ** int(power[2])
        return value if value <= sys.float_info.max else None
    digits = text.replace("_", "")
    if not _DECIMAL.fullmatch(text) or not math.isfinite(number := float(digits)):
        return None
    if digits.lstrip("+-").isdigit():
        return int(digits)
    return int(number) if "." not in text and number.is_integer() else number


def read_typed(text: str, schema: Schema) -> Any:
    """The value that the schema asks for, or the text unchanged for validation to refuse."""
    types, word = types_of(schema), text.strip()
    if "string" in types:
        choices = schema.get("then", schema).get("enum", ())
        return word.lower() if word.lower() in choices else str(text)
    if "boolean" in types:
        return _BOOLEANS.get(word.lower(), word)
    number = read_number(word)
    if number is None:
        return word
    if "number" in types:
        return float(number)
    if re.fullmatch(r"[0-9]{1,3}\.000", word):  # one, or a thousand?
        return word
    return int(number) if number == int(number) else number


def read_untyped(text: str) -> Any:
    """An unquoted value in `args`. Digits after a leading zero stay text, as in a postcode."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    number = None if re.match("0[0-9]", text) else read_number(text)
    if isinstance(number, float) and re.fullmatch(r"[0-9]+\.[0-9]+0", text):
        return Spelled(text)
    return str(text) if number is None else number
