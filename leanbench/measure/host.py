"""The machine that measures: what it is, and which cores a benchmark can have to itself."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

from leanbench.errors import LeanbenchError
from leanbench.measure.interpreter import Cancelled
from leanbench.results.row import ENV, Env, storable
from leanbench.settings import Settings
from leanbench.suite.benchmark import Benchmark, Function
from leanbench.system import machine
from leanbench.version import __version__

_PRINT_VERSION = (
    "import sys; print('%s %d.%d.%d' % (sys.implementation.name, *sys.version_info[:3]))"
)
_MIN_PYTHON_VERSION = (3, 8)


def capture_output(argv: list[str], directory: str = ".") -> str:
    """A helper program's standard output; empty if it fails."""
    with suppress(OSError, subprocess.SubprocessError):
        process = subprocess.run(
            argv,
            cwd=directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
            check=True,
        )
        return process.stdout.decode(errors="replace").strip()
    return ""


@cache
def _describe_machine() -> Env:
    hostname, system, arch, model = machine.identity()
    return {
        **ENV,
        "hostname": hostname,
        "os": system,
        "arch": arch,
        "cpu_model": model,
        "cpu_cores": os.cpu_count() or 0,
        "leanbench_version": __version__,
    }


@cache
def get_python_version(python: str) -> str:
    own_version = "{} {}.{}.{}".format(sys.implementation.name, *sys.version_info)
    output = capture_output([python, "-c", _PRINT_VERSION]) if python else own_version
    match, name = re.search(r"(\w+) (\d+)\.(\d+)\.\d+$", output), python or sys.executable
    if not match or (int(match[2]), int(match[3])) < _MIN_PYTHON_VERSION:
        raise LeanbenchError(f"python: {name} is not a working Python 3.8 or later")
    if match[1] != "cpython":
        raise LeanbenchError(
            f"python: {name} is {match[1]}, and functions are measured only in CPython; "
            "run it as a 'command'"
        )
    return match[0]


def describe_host(benchmark: Benchmark) -> Env:
    program = benchmark.program
    interpreter = get_python_version(program.python) if isinstance(program, Function) else ""
    hostname = storable(os.getenv("LEAN_BENCH_HOST", _describe_machine()["hostname"]))
    return {**_describe_machine(), "hostname": hostname, "interpreter": interpreter}


@cache
def get_git_commit(directory: str) -> str:
    return capture_output(["git", "rev-parse", "HEAD"], directory)


@cache
def is_git_dirty(directory: str) -> bool:
    """False outside a repository. It takes no index lock, which could fail the user's own git."""
    command = ["git", "--no-optional-locks", "status", "--porcelain"]
    return bool(get_git_commit(directory) and capture_output(command, directory))


def resolve_settings(settings: Settings) -> Settings:
    return settings._replace(max_memory_mb=settings.max_memory_mb or _get_default_memory_mb())


@cache
def _get_default_memory_mb() -> int:
    return machine.available_bytes() // 2 >> 20


@contextmanager
def reserve_core(is_cancelled: Callable[[], bool]) -> Iterator[int]:
    """Wait for a core that no other benchmark on this host holds."""
    while not is_cancelled():
        with machine.free_core() as core:
            if core is not None:
                yield core
                return
    raise Cancelled
