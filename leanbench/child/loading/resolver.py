"""Find the function that a suite names."""

from __future__ import annotations

import builtins
import importlib.util
import os
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any, Iterable

from ..module_origins import is_third_party, prefer_standard_library
from ..protocol.errors import HarnessError, NameNotFoundError
from ..protocol.messages import Code
from . import LIVE_OBJECTS

# Read before the suite's directories are added.
_INSTALLED_PATH = [
    entry for entry in sys.path if "-packages" in entry or not entry.startswith(sys.base_prefix)
]


def extend_import_path(directories: list[str], codes: Iterable[Code]) -> None:
    """A named file's own package, or its sibling modules, come before any installed copy."""
    sys.path[:0] = directories
    for code in codes:
        if code.file:
            root, name = _locate_module(code.file)
            site_indices = (index for index, entry in enumerate(sys.path) if "-packages" in entry)
            sys.path.insert(next(site_indices, len(sys.path)), root)
            sys.meta_path.insert(0, _PackageFinder(name.partition(".")[0], root))


class _PackageFinder:
    """Precedes the finders of editable installs, even for a directory without __init__.py."""

    def __init__(self, name: str, root: str) -> None:
        self._name, self._root = name, root

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, [self._root]) if name == self._name else None
        return spec if spec and spec.submodule_search_locations else None


def get_installed_origin(code: Code) -> str:
    """The file behind a module's name, if it is installed, and so may not be the user's copy."""
    file = getattr(sys.modules.get(code.module), "__file__", None) or ""
    return file if is_third_party(file) else ""


def preload_in_forkserver(function: Any) -> None:
    """A script's forkserver imports `__main__`, and so the target, once rather than in each worker.

    Ours has no such `__main__`, and an import in every worker would hide the work that they do.
    """
    multiprocessing = sys.modules.get("multiprocessing")
    is_configured = "multiprocessing.forkserver" in sys.modules
    if (
        multiprocessing
        and not is_configured
        and "forkserver" in multiprocessing.get_all_start_methods()
    ):
        multiprocessing.set_forkserver_preload(
            [getattr(function, "__module__", None) or "__main__"]
        )


def load_function(code: Code) -> Any:
    if code.live in LIVE_OBJECTS:
        return LIVE_OBJECTS[code.live]
    if code.module == "leanbench.inputs":  # which this interpreter need not have installed
        from . import patterns

        return getattr(patterns, code.attribute)
    if code.pickled:
        return pickle.loads(bytes.fromhex(code.pickled))
    if not code.attribute:
        return _evaluate_lambda(code.text)
    found: Any = _import_file(code.file) if code.file else _import_name(code.module)
    for name in code.attribute.split("."):
        if not hasattr(found, name):
            raise NameNotFoundError(f"'{name}' not found in '{code.text}'", name, dir(found))
        found = getattr(found, name)
    if not callable(found):
        raise HarnessError(f"'{code.text}' is not callable")
    return found


def _evaluate_lambda(text: str) -> Any:
    """The modules that it names are imported for it."""
    with prefer_standard_library():
        import ast

    nodes = list(ast.walk(ast.parse(text)))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound.update(name.id for name in names if isinstance(name.ctx, ast.Store))
    scope = {"__builtins__": sys.modules["builtins"]}
    for name in {name.id for name in names}.difference(bound, vars(builtins)):
        scope[name] = _import_name(name)
    return eval(compile(text, "<lambda>", "eval"), scope)


def _import_name(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if not error.name or not f"{name}.".startswith(f"{error.name}."):
            raise  # the module exists, and one of its own imports doesn't
        parent, _, last = error.name.rpartition(".")
        path = getattr(sys.modules[parent], "__path__", []) if parent else None
        with prefer_standard_library():
            import pkgutil

            candidates = [module.name for module in pkgutil.iter_modules(path)]
        raise NameNotFoundError(f"no module named '{error.name}'", last, candidates) from None


def _locate_module(path: str) -> tuple[str, str]:
    """The directory that a file is imported from, and its dotted name there."""
    directory, name = os.path.split(os.path.splitext(path)[0])
    location, relative_path = (directory, name), os.path.basename(path)
    while directory != os.path.dirname(directory):
        is_regular = os.path.exists(os.path.join(directory, "__init__.py"))
        parent, package = os.path.split(directory)
        if not package.isidentifier():
            break
        name = package if name == "__init__" else f"{package}.{name}"
        if (is_regular and location[0] == directory) or _has_installed_copy(package, relative_path):
            location = parent, name
        directory, relative_path = parent, os.path.join(package, relative_path)
    return location


def _has_installed_copy(package: str, relative_path: str) -> bool:
    """An installed package with that name and file shows that the directory is a package."""
    spec = PathFinder.find_spec(package, _INSTALLED_PATH)
    directories = (spec and spec.submodule_search_locations) or ()
    return any(os.path.exists(os.path.join(one, relative_path)) for one in directories)


def _import_file(path: str) -> ModuleType:
    """Import under the file's real name where possible, so that it is loaded only once."""
    _, name = _locate_module(path)
    if os.path.dirname(path) not in sys.path:
        sys.path.append(os.path.dirname(path))
    if _find_origin(name) == path:
        return import_module(name)
    alias = "_target_" + path.encode(errors="replace").hex()  # as for a file named random.py
    if alias not in sys.modules:
        module = sys.modules[alias] = ModuleType(alias)
        vars(module).update(__file__=path, __builtins__=sys.modules["builtins"])
        SourceFileLoader(alias, path).exec_module(module)
    return sys.modules[alias]


def _find_origin(name: str) -> str | None:
    with suppress(ImportError, ValueError):
        return getattr(importlib.util.find_spec(name), "origin", None)
    return None
