"""The process that plans, enforces caps, judges and writes for a call of the API."""

import json
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing, nullcontext
from functools import partial
from typing import Any
lazy import traceback

from leanbench.errors import LeanbenchError
from leanbench.measure.caller import Caller, CallerConnection
from leanbench.measure.interpreter import Cancelled
from leanbench.measure.live import LiveMeasurer
from leanbench.measure.redaction import add_variables
from leanbench.report import wording
from leanbench.report.units import printable
from leanbench.results.row import BLANK, Row
from leanbench.results.writer import Writer
from leanbench.schedule.task import new_run, new_task, run_task
from leanbench.suite.benchmark import Benchmark, Code, Function
from leanbench.suite.load import benchmarks_without_suite, read_overrides
from leanbench.suite.programs import resolve_code
from leanbench.verdict.judge import judge
from leanbench.verdict.result import CONSISTENT, Report
lazy from leanbench.families import exploration
lazy from leanbench.families.family import Family
lazy from leanbench.families.output import lines_of
lazy from leanbench.report import text

Job = dict[str, Any]
Measure = Callable[[Benchmark, str], list[Row]]  # is given the rows' `source`


def main() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows sends it here too; the caller hangs up
    connection = CallerConnection(sys.stdin.buffer, sys.stdout.buffer)
    try:
        connection.send_call(*_serve_job(connection))
    except Cancelled:  # the caller was interrupted, or has ended
        pass
    except Exception:
        traceback.print_exc()
    os._exit(0)  # the thread that reads standard input holds its lock


def _serve_job(connection: CallerConnection) -> tuple[str, object]:
    job = json.loads(connection.wait_for_reply())
    add_variables(job["caller"]["environment"])
    caller = Caller(connection, job["caller"])
    try:
        with tempfile.TemporaryDirectory(prefix="leanbench-", ignore_cleanup_errors=True) as path:
            tempfile.tempdir = path
            with caller.mappings:
                return "result", pickle.dumps(_run_job(job, caller))
    except LeanbenchError as error:
        return "error", str(error)
    except OSError as error:
        return "error", f"can't use the working or the temporary directory: {error}"


def _run_job(job: Job, caller: Caller) -> object:
    codes: dict[str, Any] = {
        role: resolve_code(code, ".") if isinstance(code, str) else Code(code[0], live=code[1])
        for role, code in job["codes"].items()
    }
    program = Function(path=tuple(caller.path), is_live=True, **codes)
    entry = job["entry"] | {role: True for role in ("calls", "counter") if role in codes}
    benchmarks = benchmarks_without_suite(entry, read_overrides(job["settings"]), program)
    with closing(Writer(job["output"])) if job["output"] else nullcontext() as writer:
        measure = partial(_measure_benchmark, caller, writer.append if writer else bool)
        if job["kind"] == "explore":
            return _explore_patterns(job, benchmarks[0], measure, caller)
        # A result replaces an earlier one of the same name and source.
        source = job["claim_id"] if job["claim_id"] != entry.get("name") else ""
        if "name" not in entry:
            source = " ".join(code.text for code in program.codes.values())
        return _judge_benchmarks(benchmarks, measure, source)


def _measure_benchmark(
    caller: Caller, store_row: Callable[[Row], object], benchmark: Benchmark, source: str
) -> list[Row]:
    task = new_task(benchmark, new_run(), {**BLANK, "source": source})
    rows = run_task(task, keep=store_row, own_measurer=LiveMeasurer(benchmark, caller))
    if caller.connection.is_closed():
        raise Cancelled
    return rows


def _judge_benchmarks(benchmarks: list[Benchmark], measure: Measure, source: str) -> object:
    results = []
    for benchmark in benchmarks:
        results.append(judge(measure(benchmark, source)))
        if errors := [row["error"] for row in results[-1].rows if row["failure"] == "load"]:
            raise LeanbenchError(f"{benchmark.name} can't be measured: {errors[0]}")
    failed = [one for one in results if one.verdict != CONSISTENT or not one.complete]
    headline = wording.headline(failed[0] if failed else results[-1])
    report = "".join(text.render(Report(failed))) if failed else ""
    return results, results.index(failed[0]) if failed else None, headline, report


def _explore_patterns(job: Job, benchmark: Benchmark, measure: Measure, caller: Caller) -> object:
    # JSON has made a list of each site, which must be hashable.
    families = (Family(*fields)._replace(site=repr(fields[-1])) for fields in job["patterns"])
    found = exploration.explore(
        benchmark,
        families,
        lambda one, _: measure(one, ""),
        job["seconds"],
        job["seed"],
        caller=caller,
    )
    return list(map(tuple, found.findings)), "\n".join(map(printable, lines_of(found)))
