"""Checks that need a process, made before anything is measured."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cache
from typing import NamedTuple

from leanbench.child.protocol.messages import Request
from leanbench.errors import LeanbenchError, did_you_mean
from leanbench.formula import strip_lean_comments
from leanbench.measure.host import capture_output, get_python_version
from leanbench.measure.interpreter import Cancelled
from leanbench.measure.launcher import Launcher
from leanbench.suite.benchmark import Benchmark, Code, Command, Function
from leanbench.system.machine import why_no_valgrind

_MAX_IMPORT_SECONDS = 10


class LeanRegistration(NamedTuple):
    complexity: str  # empty for a fixed benchmark
    tags: list[str]


@cache
def list_lean_benchmarks(executable: str) -> dict[str, LeanRegistration]:
    """What a lean-bench executable's `list` prints."""
    head = r"^  (\S.*?)  +(?:expected complexity: |(\[fixed\]))"
    _, *parts = re.split(head, capture_output([executable, "list"]), flags=re.MULTILINE)
    found = {}
    for name, fixed, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        rest = re.sub(r"\s+\(no Hashable\)", "", rest).strip()
        formula, *tagged = re.split(r"  +\[([^][]*)\]$", rest)
        tags = "".join(tagged)
        found[name] = LeanRegistration(
            "" if fixed else strip_lean_comments(formula), re.findall(r"[^,\s]+", tags)
        )
    return found


class _Name(NamedTuple):
    """A target or prep that only a child can look up."""

    benchmark: Benchmark
    key: str
    code: Code


def run_preflight(
    benchmarks: list[Benchmark], is_cancelled: Callable[[], bool] = bool, seconds: float = math.inf
) -> None:
    """Raise every problem at once. Names that can't be looked up in `seconds` pass."""
    problems = [(one, problem) for one in benchmarks for problem in _find_missing_tools(one)]
    modules = _group_names_by_module(benchmarks)
    for names in modules:
        problems += _find_unknown_names(
            names, is_cancelled, min(_MAX_IMPORT_SECONDS, seconds / len(modules))
        )
    if problems:
        lines = (f"{one.source}: {problem}" if one.source else problem for one, problem in problems)
        raise LeanbenchError("\n".join(dict.fromkeys(lines)))


def _find_missing_tools(benchmark: Benchmark) -> Iterator[str]:
    program = benchmark.program
    needs_vgdb = isinstance(program, Function)  # a command is counted from its start
    if reason := benchmark.settings.metric == "instructions" and why_no_valgrind(needs_vgdb):
        yield f"metric: counting instructions needs valgrind, and {reason}"
    elif isinstance(program, Command):
        known = list_lean_benchmarks(program.argv[0]) if program.lean_name else {}
        if known and program.lean_name not in known:
            hint = did_you_mean(program.lean_name, known)
            yield f"target: '{program.lean_name}' is not registered in {program.argv[0]}{hint}"
    else:
        try:
            get_python_version(program.python)
        except LeanbenchError as error:
            yield str(error)


def _group_names_by_module(benchmarks: list[Benchmark]) -> list[list[_Name]]:
    """So that a module is imported once, however many benchmarks name it."""
    groups = defaultdict(list)
    for benchmark in benchmarks:
        if isinstance(program := benchmark.program, Function):
            interpreter = program.python, program.path, tuple(benchmark.env.items())
            for key, code in program.codes.items():
                if not code.checked:
                    groups[interpreter, code.file, code.module].append(_Name(benchmark, key, code))
    return list(groups.values())


def _find_unknown_names(
    names: list[_Name], is_cancelled: Callable[[], bool], seconds: float
) -> list[tuple[Benchmark, str]]:
    """An import that fails or hangs is not a typo: the benchmark's first row will report it."""
    deadline = time.monotonic() + seconds
    launcher = Launcher(
        names[0].benchmark,
        "lookup",
        is_cancelled=lambda: is_cancelled() or time.monotonic() > deadline,
    )
    request: Request = {"size": 0, "codes": [name.code for name in names]}
    with suppress(Cancelled, LeanbenchError), closing(launcher):
        found = zip(
            names,
            () if is_cancelled() else launcher.send_request(0, request).get("lookups", ()),
            strict=False,
        )
        return [(name.benchmark, f"{name.key}: {one['error']}") for name, one in found if one]
    return []
