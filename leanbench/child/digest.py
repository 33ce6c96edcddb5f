"""A hash of a result that is the same in every process and Python version.

Equal data hashes alike whatever holds it: sets and dicts in any order; lists, tuples and arrays.
"""

from __future__ import annotations

import builtins
import hashlib
import marshal
import reprlib
from collections import deque
from collections.abc import Mapping, Set
from operator import length_hint
from typing import Any

UNKNOWN = object()
DICT_TYPES: Any = (
    dict,
    getattr(builtins, "frozendict", dict),
)  # which is new in 3.15, and no subclass
PREVIEW_LENGTH = 200
ATOMIC_TYPES = {type(None), bool, int, float, complex, str, bytes}
_ATOMS_PER_STEP = 32  # flat data is hashed in C, so about this many items cost what one object does
_BYTES_PER_STEP = 1024


class _Unhashable(Exception):
    pass


def format_hash(state: Any) -> str:
    return f"0x{state.hexdigest()[:16]}"


def hash_result(value: Any, max_steps: int) -> str:
    """Empty for a value that is opaque, cyclic, or takes more than `max_steps` steps."""
    try:
        return format_hash(hashlib.blake2b(_Encoder(max_steps).encode(value)))
    except Exception:
        return ""


def preview_result(value: Any) -> str:
    shortened = reprlib.Repr()
    shortened.maxlist = shortened.maxtuple = shortened.maxdict = shortened.maxset = 40
    shortened.maxstring = shortened.maxother = 2 * PREVIEW_LENGTH + 3  # it cuts out the middle
    try:
        return "" if value is UNKNOWN else shortened.repr(value)[:PREVIEW_LENGTH]
    except ValueError:  # an integer with too many digits
        return ""


class _Encoder:
    def __init__(self, max_steps: float) -> None:
        self._remaining_steps = max_steps

    def _charge_steps(self, steps: float) -> None:
        self._remaining_steps -= steps
        if self._remaining_steps < 0:
            raise _Unhashable

    def _to_builtin(self, value: Any) -> Any:
        """The value itself if it is an atom, else the nearest built-in data."""
        if value is UNKNOWN:
            raise _Unhashable
        if hasattr(value, "tolist") and not isinstance(value, type):
            self._charge_steps(getattr(value, "size", 1) / _ATOMS_PER_STEP)
            return value.tolist()
        return bytes(value) if isinstance(value, bytearray) else value

    def encode(self, value: Any) -> bytes:
        self._charge_steps(1)
        if type(value) not in ATOMIC_TYPES:
            value = self._to_builtin(value)
        if type(value) in ATOMIC_TYPES:
            self._charge_steps(
                len(value) / _BYTES_PER_STEP if isinstance(value, (str, bytes)) else 0
            )
            return marshal.dumps(value, 2)  # later versions record interning and sharing
        if isinstance(value, (list, tuple, deque, range)):
            self._charge_steps(len(value) / _ATOMS_PER_STEP)
            if ATOMIC_TYPES.issuperset(map(type, value)):
                self._charge_steps(sum(map(length_hint, value)) / _BYTES_PER_STEP)
                return marshal.dumps(list(value), 2)
            # The layout that marshal gives a list, so that both ways agree.
            return b"".join([b"[", len(value).to_bytes(4, "little"), *map(self.encode, value)])
        if isinstance(value, (Mapping, Set)):
            self._charge_steps(len(value))
            items = value.items() if isinstance(value, Mapping) else value
            return b"".join([b"{", *sorted(map(self.encode, items)), b"}"])
        if hasattr(value, "__qualname__"):  # a class or a function
            return self.encode(value.__qualname__)
        name, parts = _reduce_portably(value)
        contents = [name, *parts[1:3], *(list(p or ()) for p in parts[3:5])]
        return self.encode(contents)


def _reduce_portably(value: Any) -> tuple[str, Any]:
    """A type's name and what pickle would keep, normalised where Python versions differ."""
    name, module = type(value).__name__, type(value).__module__.partition(".")[0]
    if (module, name) == ("fractions", "Fraction"):
        return name, (None, (value.numerator, value.denominator))
    if module == "pathlib":
        return name.replace("Windows", "Posix"), (None, value.parts)
    if (module, name) == ("datetime", "timezone"):
        return name, (None, value.__getinitargs__(), None)
    return name, value.__reduce_ex__(2)
