"""The files that a benchmark's result depends on, found without importing anything."""

import ast
import glob
import importlib.util
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import PathFinder

from leanbench.child.module_origins import is_installed
from leanbench.results.history import short_hash
from leanbench.suite.benchmark import Benchmark, Code, Command, Function

_MAX_CHECKSUM_BYTES = 1 << 20  # larger files are compared by modification time
# Two patterns, since one that starts with a plain word is found many times faster.
_IMPORTS = (rb"from[ \t]+(\S+)[\s\\]+import\b", rb"import[ \t]((?:[^\n\\]+|\\\s*)+)")


def compute_fingerprint(benchmark: Benchmark) -> str:
    """Changes when the benchmark's definition, settings or code does."""
    program = benchmark.program
    program = program._replace(path=()) if isinstance(program, Function) else program
    definition = benchmark._replace(program=program, source="", tags=(), folder="", position=0)
    file_versions = sorted(map(_get_file_version, find_source_files(benchmark)))
    return short_hash([definition, file_versions])


def find_source_files(benchmark: Benchmark) -> set[str]:
    program = benchmark.program
    python_path = benchmark.env.get("PYTHONPATH") or os.getenv("PYTHONPATH", "")
    if isinstance(program, Command):
        words = program.argv + program.setup
        named = [os.path.normpath(os.path.join(benchmark.folder, word)) for word in words]
        files = set(filter(os.path.isfile, [*named, shutil.which(program.argv[0]) or ""]))
        scripts = [Code("", file, attribute="main") for file in files if file.endswith(".py")]
        return files.union(
            *(_find_python_files(Function(script), python_path) for script in scripts)
        )
    return _find_python_files(program, python_path)


def _find_python_files(program: Function, python_path: str) -> set[str]:
    codes = [code for code in program.codes.values() if not code.live]
    files = [code.file for code in codes if code.file]
    directories = (*program.path, *map(os.path.dirname, files), *python_path.split(os.pathsep))
    modules = {code.module.split(".")[0] for code in codes if code.module}
    lambdas = [ast.parse(code.text) for code in codes if not (code.attribute or code.pickled)]
    modules.update(n.id for tree in lambdas for n in ast.walk(tree) if isinstance(n, ast.Name))
    local = {
        name.partition(".")[0]
        for one in filter(os.path.isdir, directories)
        for name in os.listdir(one)
    }
    local = set(filter(str.isidentifier, local))
    found: set[str] = set()
    pending = {*files, *(part for file in files for part in _list_enclosing_package(file))}
    searched: set[str] = set()
    while pending or modules:
        found |= pending
        for file in filter(_is_own_source, pending):
            if file in files or not _is_package(os.path.dirname(file)):
                modules |= _parse_imports(file, _get_file_version(file))
            else:  # parsing all of a large package would take seconds
                modules |= _scan_for_imports(
                    file, local - searched - modules - {*file.split(os.sep)}
                )
        modules -= searched
        searched |= modules
        reached = (_find_module_files(name, directories, not program.python) for name in modules)
        pending, modules = set().union(*reached) - found, set()
    if program.python:  # pip touches this directory whenever it installs or upgrades something
        prefix = os.path.dirname(os.path.dirname(program.python)) or os.curdir
        found.update(glob.glob(f"{glob.escape(prefix)}/lib/*/site-packages"))
    return found


def _list_enclosing_package(file: str) -> list[str]:
    """Every file of the outermost package, any of which a relative import can reach."""
    directory, package = os.path.dirname(file), ""
    while directory != package and _is_package(directory):
        directory, package = os.path.dirname(directory), directory
    return _list_package_files(package) if package else []


def _is_package(directory: str) -> bool:
    return os.path.exists(os.path.join(directory, "__init__.py"))


def _scan_for_imports(file: str, names: set[str]) -> set[str]:
    with suppress(OSError):
        source = _read_bytes(file) if names else b""
        imports = b" ".join(found for pattern in _IMPORTS for found in re.findall(pattern, source))
        return names.intersection(re.findall(r"(?<![\w.])\w+", imports.decode(errors="replace")))
    return set()


@lru_cache(maxsize=1 << 16)
def _parse_imports(file: str, version: object) -> set[str]:
    """The top-level names that a file imports."""
    with suppress(OSError, SyntaxError, ValueError, RecursionError):
        return {
            name.partition(".")[0] for name in _iterate_imported_names(ast.parse(_read_bytes(file)))
        }
    return set()


def _iterate_imported_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module
    for inner in () if isinstance(node, ast.expr) else ast.iter_child_nodes(node):
        yield from _iterate_imported_names(inner)


def _is_own_source(path: str) -> bool:
    return path.endswith(".py") and not is_installed(path)


@lru_cache(maxsize=4096)
def _find_module_files(
    name: str, directories: tuple[str, ...], is_own_interpreter: bool
) -> list[str]:
    spec = PathFinder.find_spec(name, [directory for directory in directories if directory])
    if not (spec and spec.origin) and is_own_interpreter:
        with suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(name) or spec
    if not spec:
        return []
    if spec.submodule_search_locations and not is_installed(spec.origin or ""):
        return [
            file
            for directory in spec.submodule_search_locations
            for file in _list_package_files(directory)
        ]
    return [spec.origin] if spec.origin and spec.has_location else []


def _list_package_files(directory: str) -> list[str]:
    files = []
    for parent, directories, names in os.walk(directory):
        directories[:] = filter(str.isidentifier, directories)  # which leaves out .git and .venv
        files += [
            os.path.join(parent, name) for name in names if name.endswith((".py", ".so", ".pyd"))
        ]
    return files


def _get_file_version(path: str) -> tuple[str, int]:
    with suppress(OSError):
        status = os.stat(path)
        uses_mtime = is_installed(path) or status.st_size > _MAX_CHECKSUM_BYTES
        return path, status.st_mtime_ns if uses_mtime else _compute_checksum(
            path, status.st_mtime_ns
        )
    return path, 0


@lru_cache(maxsize=1 << 16)
def _compute_checksum(path: str, modified: int) -> int:
    return zlib.crc32(_read_bytes(path))


def _read_bytes(path: str) -> bytes:
    with open(path, "rb") as file:  # importing pathlib would be 2% of a short run
        return file.read()
