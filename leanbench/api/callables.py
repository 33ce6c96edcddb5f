"""Refer to the caller's functions by key, and pickle them where a new interpreter needs them."""

import sys
import types
from importlib import import_module
from importlib.machinery import PathFinder
from io import BytesIO
from itertools import count
from typing import Any

from leanbench.child.loading import LIVE_OBJECTS

_keys = count(1)


def register_object(value: object) -> int:
    LIVE_OBJECTS[key := next(_keys)] = value
    return key


def get_function_name(function: object) -> str:
    function = function.func if isinstance(function, sys.modules["functools"].partial) else function
    name = getattr(function, "__qualname__", type(function).__name__)
    return str(name).rpartition("<locals>.")[2]


def pickle_function(key: int) -> str:
    """In hex. Raises ImportError without cloudpickle."""
    cloudpickle, function = import_module("cloudpickle"), LIVE_OBJECTS[key]

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc, name-defined]
        def reducer_override(self, value: Any) -> Any:
            if type(value) is getattr(types, "LazyImportType", None):
                return next, (iter([value.resolve()]),)
            return super().reducer_override(value)

    # A test runner may load a test module in a way that a child can't repeat.
    module = sys.modules.get(getattr(function, "__module__", None) or "")
    package = module.__name__.partition(".")[0] if module else ""
    is_unimportable = hasattr(module, "@pytest_ar") and not PathFinder.find_spec(package)
    try:
        if is_unimportable:
            cloudpickle.register_pickle_by_value(module)
        Pickler(buffer := BytesIO()).dump(function)
        return buffer.getvalue().hex()
    finally:
        if is_unimportable:
            cloudpickle.unregister_pickle_by_value(module)
