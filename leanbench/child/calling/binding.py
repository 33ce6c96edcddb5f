"""Whether a tuple from `prep` is one argument or several."""

from __future__ import annotations

import math
from types import FunctionType
from typing import Any, NamedTuple

from ..module_origins import prefer_standard_library

_HAS_VARARGS = 0x04  # inspect.CO_VARARGS


class Arity(NamedTuple):
    """Of a function's positional parameters."""

    required: int
    accepted: float

    def should_unpack(self, value: Any) -> bool:
        return isinstance(value, tuple) and 1 < self.required <= len(value)

    def is_ambiguous(self, value: Any) -> bool:
        """Whether the function would accept the tuple both whole and unpacked."""
        return type(value) is tuple and self.required <= 1 <= len(value) <= self.accepted


def get_arity(function: Any) -> Arity:
    if isinstance(function, FunctionType) and not hasattr(function, "__wrapped__"):
        code = function.__code__
        required = code.co_argcount - len(function.__defaults__ or ())
        return Arity(required, math.inf if code.co_flags & _HAS_VARARGS else code.co_argcount)
    with prefer_standard_library():
        import inspect  # slow, and so not for the usual case above

    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return Arity(1, math.inf)
    positional = [one for one in parameters if one.kind <= one.POSITIONAL_OR_KEYWORD]
    has_varargs = any(one.kind == one.VAR_POSITIONAL for one in parameters)
    required = sum(one.default is one.empty for one in positional)
    return Arity(required, math.inf if has_varargs else len(positional))
