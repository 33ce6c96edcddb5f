import math
from argparse import Namespace

from leanbench.cli import terminal
from leanbench.cli.suites import choose_benchmarks
from leanbench.measure.preflight import run_preflight
from leanbench.report.units import counted
from leanbench.results.row import Row
from leanbench.schedule.task import new_run, new_task, run_task
from leanbench.suite.benchmark import Benchmark
from leanbench.verdict.judge import judge

_CALL_SECONDS = 2


def main(options: Namespace) -> int:
    benchmarks = [one.benchmark for one in choose_benchmarks(options)]
    run_preflight(benchmarks)
    failed = 0
    for benchmark in benchmarks:
        ok, lines = _verify(benchmark)
        failed += not ok
        terminal.show_lines([f"{'ok' if ok else 'FAILED':8}{benchmark.name}: {lines[0]}"])
        terminal.show_lines(f"{'':10}{line}" for line in lines[1:])
    terminal.show_lines([f"{counted(len(benchmarks), 'benchmark')}, {failed} failed"])
    return 2 if failed else 0


def _verify(benchmark: Benchmark) -> tuple[bool, list[str]]:
    settings = benchmark.settings
    cap = min(settings.max_seconds_per_call, math.inf if benchmark.fixed else _CALL_SECONDS)
    quick = settings._replace(outer_trials=1, repeats=1, metric="time", max_seconds_per_call=cap)
    rows: list[Row] = []

    def good() -> list[str]:
        return list(dict.fromkeys(str(row["param"]) for row in rows if row["status"] == "ok"))

    def seen_enough() -> bool:
        return len(good()) == 2 or bool(good() and rows[-1]["status"] != "ok")

    task = new_task(benchmark._replace(settings=quick), new_run())
    run_task(task, keep=rows.append, stopped=seen_enough)
    last = rows[-1]
    if last["status"] == "skipped":
        return True, [f"skipped: {last['error']}"]
    if last["status"] != "ok":
        at = "" if benchmark.fixed else f"at n={last['param']}: "
        return False, (at + last["error"]).split("\n")
    if judge(rows).has_expected_hash is False:
        found = last["result_hash"] or "none"
        return False, [f"the result's hash is {found}, not {settings.expected_hash}"]
    return True, ["called once" if benchmark.fixed else f"n={', '.join(good())}"]
