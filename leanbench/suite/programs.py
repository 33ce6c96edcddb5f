"""Resolve what a benchmark runs, checking all that can be checked without running it."""

import ast
import os
import re
import shutil
import symtable
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from leanbench.errors import LeanbenchError, did_you_mean
from leanbench.suite.benchmark import Code, Command, Function
from leanbench.system import console

Complain = Callable[[str, str], None]  # a key of the entry, and what is wrong with it

_DOTTED_NAME = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")
_DYNAMIC_NAMES = re.compile(rb"import\s*\*|globals\(|vars\(|setattr\(|exec\(|__getattr__|\bglobal ")
_QUOTED = re.compile(r"""\\.|"(\\.|[^"\\])*"|'[^']*'""")
_NOT_WITH = {
    "command": ("target", "prep", "teardown", "leanBench", "calls", "counter"),
    "leanBench": (
        "prep",
        "teardown",
        "setup",
        "selfTimed",
        "args",
        "matrix",
        "vary",
        "calls",
        "counter",
    ),
    "target": ("setup", "selfTimed"),
}


def resolve_program(
    entry: dict[str, Any], folder: str, complain: Complain
) -> Function | Command | None:
    def resolved(key: str, resolve: Callable[[Any, str], Any]) -> Any:
        try:
            return resolve(entry[key], folder) if key in entry else None
        except LeanbenchError as error:
            complain(key, str(error))

    kind = next(key for key in _NOT_WITH if key in entry)
    for key in _NOT_WITH[kind]:
        if entry.get(key):
            complain(key, f"can't be used with '{kind}'")
    search_path = entry["env"].get("PATH")
    if kind == "command":
        argv, setup = resolved("command", _words), resolved("setup", _words) or ()
        key, first = ("setup", setup) if setup else ("command", argv)  # setup may build the other
        if first and "{" not in first[0]:
            resolved(key, lambda _, folder: _executable(first[0], folder, search_path))
        return Command(argv, setup, entry.get("selfTimed", False)) if argv else None
    if kind == "leanBench":
        executable = resolved("leanBench", _executable)
        if "target" not in entry:
            complain("leanBench", "needs a 'target': the name registered in the executable")
        elif executable:
            return Command((executable,), lean_name=entry["target"])
        return None
    target, prep = resolved("target", resolve_code), resolved("prep", resolve_code)
    python = resolved("python", lambda name, folder: _executable(name, folder, search_path))
    others = [resolved(key, resolve_code) for key in ("calls", "counter", "teardown")]
    return Function(target, prep, python or "", (folder, os.getcwd()), *others) if target else None


def default_name(program: Function | Command) -> str:
    if isinstance(program, Function):
        return program.target.attribute or program.target.text
    return program.lean_name or os.path.basename(program.argv[0])


def resolve_code(text: str, folder: str) -> Code:
    text = text.strip()
    if re.match(r"lambda\b", text):
        try:
            ast.parse(text, mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise LeanbenchError(f"not a valid lambda: {error}") from None
        return Code(text)
    place, _, attribute = (part.strip() for part in text.rpartition(":"))
    if not place or not _DOTTED_NAME.fullmatch(attribute):
        raise LeanbenchError(
            f"expected file.py:function, module:function or a lambda, got '{text}'"
        )
    if not place.endswith(".py") and _DOTTED_NAME.fullmatch(place):
        return Code(text, module=place, attribute=attribute, checked=False)
    file = _absolute(place, folder)
    if not os.path.isfile(file):
        raise LeanbenchError(f"no file '{place}'{_near_file(file)}")
    names, are_all = _top_level_names(file, os.stat(file).st_mtime_ns)
    if (first := attribute.split(".")[0]) not in names and are_all:
        raise LeanbenchError(f"'{first}' not found in {place}{did_you_mean(first, names)}")
    return Code(text, file, attribute=attribute, checked=attribute in names)


@lru_cache(maxsize=256)
def _top_level_names(file: str, modified: int) -> tuple[frozenset[str], bool]:
    """And whether those are all, or only running the file can tell."""
    try:
        with open(file, "rb") as opened:
            source = opened.read()
        table = symtable.symtable(source.decode("utf-8-sig"), file, "exec")
    except OSError, SyntaxError, ValueError:  # the row will say, with the right interpreter
        return frozenset(), False
    return frozenset(table.get_identifiers()), not _DYNAMIC_NAMES.search(source)


def _absolute(path: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def _near_file(path: str) -> str:
    folder, name = os.path.split(path)
    return did_you_mean(name, os.listdir(folder)) if os.path.isdir(folder) else ""


def _words(command: str | list[str], folder: str) -> tuple[str, ...]:
    try:
        words = tuple(console.split(command) if isinstance(command, str) else command)
    except ValueError as error:
        raise LeanbenchError(f"can't be split into words: {str(error).lower()}") from None
    if not words:
        raise LeanbenchError("must not be empty")
    unquoted = _QUOTED.sub("_", command) if isinstance(command, str) else ""
    if operator := next((w for w in unquoted.split() if w in ("|", ">", ">>", "<", "&&")), ""):
        raise LeanbenchError(f"'{operator}' needs a shell, and none is used: write sh -c '...'")
    return words


def _executable(name: str, folder: str, search_path: str | None = None) -> str:
    beside = _absolute(name, folder)
    found = shutil.which(beside if os.path.dirname(name) else name, path=search_path)
    if found := found or shutil.which(beside) or shutil.which(beside + ".exe"):
        return os.path.abspath(found)  # links stay: a virtual environment's python is one
    if os.path.exists(beside):
        raise LeanbenchError(f"'{name}' is not executable")
    raise LeanbenchError(f"no program '{name}'{_near_file(beside)}")
