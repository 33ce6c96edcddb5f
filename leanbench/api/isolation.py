"""Import modules again, into a registry of their own that no patch can reach.

`mock.patch`, freezegun and pyfakefs all find what they replace through `sys.modules`.
"""

from _thread import RLock
from importlib import import_module
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder
from importlib.util import module_from_spec, resolve_name
from types import ModuleType
from typing import Any

from leanbench.startup_state import IMPORT_PATH, NAMESPACES, PACKAGE_DIRECTORY

# A second instance of these would not be equivalent: they own state of the whole interpreter, or
# define types that the target's objects are instances of.
_SHARED = frozenset(
    """
    __future__ _abc _collections _collections_abc _frozen_importlib _frozen_importlib_external
    _imp _io _signal _thread _tracemalloc _warnings _weakref abc asyncio atexit collections ctypes
    importlib inspect linecache threading typing warnings weakref
    """.split()  # noqa: SIM905
)

_modules: dict[str, ModuleType] = {}
_lock = RLock()


def import_isolated(name: str) -> Any:
    if name.partition(".")[0] in _SHARED:
        return import_module(name)
    with _lock:
        parent_name, _, attribute = name.rpartition(".")
        parent = import_isolated(parent_name) if parent_name else None
        if name not in _modules:
            module = _load_module(name, parent.__path__ if parent else IMPORT_PATH)
            if parent:
                setattr(parent, attribute, module)
        return _modules[name]


def _load_module(name: str, path: list[str]) -> ModuleType:
    finders = BuiltinImporter, FrozenImporter
    spec = next(filter(None, (finder.find_spec(name) for finder in finders)), None)
    if not (spec := spec or PathFinder.find_spec(name, path)) or not spec.loader:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    module = _modules[name] = module_from_spec(spec)
    vars(module)["__builtins__"] = _modules["builtins"]
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del _modules[name]
        raise
    return module


def _handle_import(
    name: str, scope: Any = None, _: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    """The `__import__` of every isolated module."""
    if type(fromlist) is list:  # from compiled code, which then reads `sys.modules` itself
        return import_module(name)
    if name == "sys" and scope["__name__"].startswith("leanbench."):
        return _HARNESS_SYS
    absolute_name = resolve_name("." * level + name, scope["__package__"]) if level else name
    module = import_isolated(absolute_name)
    for attribute in fromlist if fromlist and hasattr(module, "__path__") else ():
        if attribute != "*" and not hasattr(module, attribute):
            import_isolated(f"{absolute_name}.{attribute}")
    return module if fromlist else import_isolated(absolute_name.partition(".")[0])


def _create_module(name: str, **attributes: Any) -> ModuleType:
    module = ModuleType(name)
    vars(module).update(NAMESPACES.get(name, {}), **attributes)
    return module


_HARNESS_SYS = _create_module("sys")  # whose `modules` are the target's
_modules |= {
    "sys": _create_module("sys", modules=_modules),
    "builtins": _create_module("builtins", __import__=_handle_import),
    "leanbench": _create_module("leanbench", __path__=[PACKAGE_DIRECTORY]),
}
