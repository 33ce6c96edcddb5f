"""Ways to make rows and suites, and to run the command. Every test starts in a scratch folder."""

import json
import subprocess
import sys
import textwrap
from pathlib import Path

from leanbench.formula import read_formula
from leanbench.ladder import Ladder
from leanbench.results.row import BLANK, CONFIG
from leanbench.settings import Settings
from leanbench.suite.benchmark import Benchmark, Code, Function
from leanbench.verdict.gates import Gate
from leanbench.verdict.judge import Terms, judge
from leanbench.verdict.result import Report

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "leanbench"]


def leanbench(*args, **popen):
    """Run the real command in a process of its own."""
    argv = [*COMMAND, *map(str, args)]
    return subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=300, **popen)


def results_of(done):
    """The results that `--format json` printed."""
    assert done.stdout, done.stderr
    return json.loads(done.stdout)["results"]


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def write_suite(*benchmarks, path="suite.yaml", **top_level):
    return write(path, json.dumps({**top_level, "benchmarks": benchmarks}, indent=1))


def write_rows(rows, path="results.jsonl"):
    return write(path, "".join(json.dumps(row) + "\n" for row in rows))


def stored_rows(path="results.jsonl"):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def row(param, value, complexity="n", config=None, **keys):
    """One row; a value of None makes it an error row."""
    nanos = round(value or 0)
    measured = {"value": float(value), "per_call_nanos": float(value)} if value is not None else {}
    return BLANK | {
        "run_id": "run-a",
        "suite": "suite",
        "function": "bench",
        "param": param,
        "status": "error" if value is None else "ok",
        "failure": "exception" if value is None else "",
        "value": None,
        "per_call_nanos": None,
        **measured,
        "inner_repeats": 1,
        "total_nanos": nanos,
        "cpu_nanos": nanos,
        "batch_nanos": [nanos],
        "complexity": complexity,
        "log_complexity": read_formula(complexity).log_at(param) if complexity else 0.0,
        "config": CONFIG | (config or {}),
        **keys,
    }


def series(cost, sizes=(16, 32, 64, 128, 256, 512, 1024, 2048), **keys):
    """A finished benchmark whose call at size n takes cost(n) nanoseconds."""
    rows = [row(size, cost(size), **keys) for size in sizes]
    rows[-1]["ladder_end"] = "done"
    return rows


def report_of(benchmarks, gaps=(), terms=Terms(), fail_on=""):
    gate = Gate(fail_on)
    return Report(
        [gate.check(judge(rows, terms)) for rows in benchmarks], gaps, gate.is_set, len(benchmarks)
    )


def climb(measure, complexity="n", ladder="auto", seed="run-a", **settings):
    """Walk a ladder with a fake measurer, and return its rows.

    `measure(step)` gives nanoseconds a call, None for an error, or a dict of row keys with "value".
    """
    formula = read_formula(complexity) if complexity else None
    chosen = Settings(**settings)
    benchmark = Benchmark(
        "bench", Function(Code("")), formula=formula, ladder=ladder, settings=chosen
    )
    walk, rows = Ladder(benchmark, seed), []
    while step := walk.step:
        outcome = measure(step)
        keys = dict(outcome) if isinstance(outcome, dict) else {"value": outcome}
        watched = step.role in ("lines", "instructions")  # these have a longer cap
        if not watched and (keys["value"] or 0) > chosen.max_seconds_per_call * 1e9:
            keys = {"value": None, "status": "killed_at_cap", "failure": ""}
        keys |= {"trial_index": step.trial, "part_of_verdict": step.role == "sweep"}
        keys["role"] = step.role
        rows.append(row(step.size, complexity=complexity, config=settings, **keys))
        walk.record(rows[-1])
        rows[-1]["ladder_end"] = walk.end
        assert len(rows) < 5000, "the ladder never ends"
    return rows
