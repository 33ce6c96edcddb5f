import os
import shutil
from argparse import Namespace

from leanbench.cli import terminal
from leanbench.cli.options import overrides
from leanbench.errors import LeanbenchError
from leanbench.measure.preflight import run_preflight
from leanbench.measure.profiles import Growth, profile_growth, run_under_profiler
from leanbench.report.tables import aligned
from leanbench.report.units import amount
from leanbench.schedule.task import new_run, new_task, run_task
from leanbench.selection import Selection
from leanbench.suite.benchmark import Benchmark, Function
from leanbench.suite.load import load_suite, read_overrides
from leanbench.system import console

_FUNCTIONS_SHOWN = 10


def main(options: Namespace) -> int:
    benchmarks = load_suite(options.file, overrides(options) | {"metric": "time"})
    Selection(only=options.name).check([(benchmark.name, ()) for benchmark in benchmarks])
    benchmark = next(benchmark for benchmark in benchmarks if benchmark.name == options.name)
    wrapper = _wrapper(options.profiler)
    if not wrapper and (benchmark.fixed or not isinstance(benchmark.program, Function)):
        raise LeanbenchError("only a Python target with sizes can be ranked; try --profiler")
    run_preflight([benchmark])
    sizes = _sizes(benchmark, options.sizes)
    if wrapper:
        terminal.note(f"running {benchmark.name} at n={sizes[-1]} under {options.profiler}")
        run_under_profiler(wrapper, benchmark, sizes[-1])
        return 0
    if len(sizes) < 2:
        raise LeanbenchError("two sizes are needed; name them with --sizes SMALL,LARGE")
    small, large = sizes[0], sizes[-1]
    found = profile_growth(benchmark, small, large)[:_FUNCTIONS_SHOWN]
    table = [("growth", f"n={small:,}", f"n={large:,}", "grows as", "calls", "function", "")]
    title = f"{benchmark.name}: functions by their share of the growth (own time, C calls included)"
    terminal.show_lines([title, *aligned(table + list(map(_cells, found)), ">>>>><<")])
    return 0


def _wrapper(command: str | None) -> tuple[str, ...]:
    try:
        words = tuple(console.split(command or ""))
    except ValueError as error:
        raise LeanbenchError(f"--profiler: {error}") from None
    if words and not shutil.which(words[0]):
        raise LeanbenchError(f"--profiler: no program '{words[0]}'")
    return words


def _sizes(benchmark: Benchmark, listed: str | None) -> list[int]:
    """Unless they are given, the largest size that the ladder reaches and about a quarter of it."""
    if listed:
        sizes = read_overrides({"ladder": listed})["ladder"]
        if isinstance(sizes, str) or 0 in sizes:
            raise LeanbenchError("--sizes takes two sizes, such as 1000,4000")
        return sorted(set(sizes))
    rows = run_task(new_task(benchmark, new_run()))
    reached = sorted({row["param"] for row in rows if row["status"] == "ok"})
    if not reached:
        raise LeanbenchError(f"{benchmark.name} failed: {rows[0]['error']}")
    smaller = [size for size in reached if 0 < size <= reached[-1] / 4] or reached[-2:-1]
    return [*smaller[-1:], reached[-1]]


def _cells(growth: Growth) -> tuple[str, ...]:
    inside = growth.file.startswith(os.getcwd() + os.sep)
    return (
        f"{growth.share:.0%}",
        *(amount(seconds * 1e9) for seconds in growth.seconds),
        "—" if growth.exponent is None else f"n^{growth.exponent:.1f}",
        f"{growth.calls:,}",
        growth.name,
        f"{os.path.relpath(growth.file) if inside else growth.file}:{growth.line}",
    )
