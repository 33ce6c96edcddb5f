"""Measure a target's source text in real processes. Targets raise if they are called wrongly."""

import textwrap
from contextlib import closing

from support import leanbench, results_of, stored_rows, write

from leanbench.measure.measurer import Measurer
from leanbench.results.row import BLANK
from leanbench.suite.load import benchmarks_without_suite

NO_FLOOR = "--signal-floor-multiplier=1"  # whether a row clears it is up to the machine


def write_source(source):
    """The suite keys that name its functions."""
    write("code.py", textwrap.dedent(source))
    roles = ("target", "prep", "teardown")
    return {
        role: f"code.py:{role}" for role in roles if role == "target" or f"def {role}" in source
    }


def run_source(source, *flags, ladder="400,800"):
    target, *others = write_source(source).items()
    options = [f"--{role}={name}" for role, name in others]
    return leanbench("run", target[1], *options, "--ladder", ladder, NO_FLOOR, *flags)


def measure_rows(source, *flags, ladder="400,800"):
    process = run_source(source, *flags, ladder=ladder)
    assert process.returncode == 0, process.stdout + process.stderr
    rows = stored_rows()
    assert {row["status"] for row in rows} == {"ok"}, process.stdout
    return rows


def judge_source(source, *flags, ladder="400,800"):
    (result,) = results_of(run_source(source, "--format=json", *flags, ladder=ladder))
    return result


def measure_steps(source, *steps, **settings):
    (benchmark,) = benchmarks_without_suite(write_source(source), settings)
    with closing(Measurer(benchmark)) as measurer:
        return [measurer.measure(step, BLANK) for step in steps]


def get_values(rows, key):
    return {row[key] for row in rows}
