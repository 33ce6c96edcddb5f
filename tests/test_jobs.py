"""--jobs runs whole benchmarks side by side, each on a core of its own."""

import os
import signal
from functools import partial

import pytest
from running import (
    TIMEOUT_SECONDS,
    bench,
    find_leftover_processes,
    layout,
    rows_of,
    started,
    suite_of,
    wait_until,
    write_targets,
)
from support import leanbench, write

from leanbench.system.machine import physical_cores

needs_two_cores = pytest.mark.skipif(len(physical_cores()) < 2, reason="needs two physical cores")


@needs_two_cores
@pytest.mark.parametrize("interrupted", [False, True])
@pytest.mark.linux
def test_jobs_run_at_once_on_different_cores(interrupted):
    write_targets("""
        def cores(n):
            held(n)
            return sorted(os.sched_getaffinity(0))
    """)
    suite_of(bench("cores", name="a"), bench("cores", name="b"), previews=True)
    hold = write("hold", "")
    with started("suite", "suite.yaml", "--jobs=2") as runner:
        wait_until(lambda: len(rows_of()) == 2)
        runner.send_signal(signal.SIGINT) if interrupted else hold.unlink()
        runner.communicate(timeout=TIMEOUT_SECONDS)
    assert (runner.returncode, len(rows_of())) == ((130, 2) if interrupted else (0, 6))
    assert not find_leftover_processes()
    (a,), (b,) = ({row["preview"] for row in rows_of(name)} for name in "ab")
    assert a != b and {a, b} <= {f"[{cpu}]" for cpu in physical_cores().values()}


@needs_two_cores
def test_jobs_give_the_rows_and_report_of_a_plain_run():
    suite_of(*(bench(f"math:{name}") for name in ("sqrt", "log", "exp")), outerTrials=2)
    plain = leanbench("suite", "suite.yaml", "-o", "plain.jsonl")
    done = leanbench("suite", "suite.yaml", "--jobs=2")
    assert layout(done.stdout) == layout(plain.stdout) != []
    assert list(map(list, rows_of())) == list(map(list, rows_of(path="plain.jsonl")))
    assert leanbench("verdict", "results.jsonl").stdout == done.stdout


@pytest.mark.linux
def test_more_jobs_than_allowed_cores_are_refused():
    suite_of(bench("math:sqrt"))
    one_core = partial(os.sched_setaffinity, 0, {min(os.sched_getaffinity(0))})
    done = leanbench("suite", "suite.yaml", "--jobs=2", preexec_fn=one_core)
    assert done.returncode == 2
    assert "--jobs 2 needs 2 physical cores" in done.stderr
    assert not os.path.exists("results.jsonl")
