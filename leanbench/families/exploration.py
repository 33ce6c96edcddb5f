"""One whole exploration: from a target and its examples to what was found."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from typing import NamedTuple

from leanbench.errors import LeanbenchError
from leanbench.families.family import Family
from leanbench.families.lab import Lab, Measure, fault_in
from leanbench.families.search import Finding, Search
from leanbench.fitting import forecast
from leanbench.measure.host import reserve_core
from leanbench.measure.interpreter import Cancelled
from leanbench.results.row import call_nanos
from leanbench.suite.benchmark import Benchmark, Code, Function
lazy from leanbench.measure.caller import Caller

GROW = Code("leanbench.inputs:grow", module="leanbench.inputs", attribute="grow")


class Exploration(NamedTuple):
    findings: list[Finding]  # worst first
    tried: int
    total: int  # of the families that the examples suggest
    benchmark: Benchmark


def explore(
    benchmark: Benchmark,
    families: Iterable[Family],
    measure: Measure,
    seconds: float,
    seed: int = 0,
    jobs: int = 1,
    interrupted: Callable[[], bool] = bool,
    progress: Callable[[Search], None] = lambda search: None,
    caller: Caller | None = None,
) -> Exploration:
    assert isinstance(benchmark.program, Function)
    if benchmark.settings.metric not in ("time", "cpu", "memory"):
        raise LeanbenchError("explore looks for growth in time, cpu or memory")
    if not (listed := list(families)):
        raise LeanbenchError(
            "nothing in the examples can grow; give text, or a list or dict with items"
        )
    search = Search(listed, seed, benchmark.settings.slope_tolerance)
    benchmark = benchmark._replace(
        program=benchmark.program._replace(prep=GROW),
        settings=benchmark.settings._replace(rejections=True),
        args={"pattern": listed[0].pattern},  # for the warm-up
    )
    deadline, failed = time.monotonic() + seconds, False

    def stopped() -> bool:
        progress(search)
        return failed or interrupted() or time.monotonic() > deadline

    def job(pinned: bool) -> None:
        nonlocal failed
        try:
            with (
                suppress(Cancelled),
                reserve_core(stopped) if pinned else nullcontext() as core,
                closing(Lab(benchmark, measure, core, interrupted, caller)) as lab,
            ):
                search.work(lab, stopped)
        except BaseException:
            failed = True
            raise

    if jobs == 1:  # in this thread, to which a test's database may be tied
        job(False)
    else:
        with ThreadPoolExecutor(jobs) as threads:
            list(threads.map(job, [True] * jobs))
    findings = sorted(
        search.findings.values(),
        key=lambda one: (fault_in(one.result) == "grows", length_at_a_second(one)),
    )
    return Exploration(findings, search.tried, search.total, benchmark)


def length_at_a_second(finding: Finding) -> int:
    """Of the input, measured if a call took that long and otherwise forecast."""
    least: dict[int, float] = {}
    for row in finding.result.rows:
        if row["status"] == "ok":
            least[row["param"]] = min(call_nanos(row), least.get(row["param"], call_nanos(row)))
    costs, stop = sorted(least.items()), finding.result.stop
    limit = stop["param"] if stop and finding.result.end == "cap" else 2**53
    size = costs[-1][0] if costs else limit
    while size < limit and forecast(costs, size) < 1e9:
        size += 1 + size // 50
    return min(size, limit)
