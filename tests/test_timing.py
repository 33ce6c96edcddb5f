"""A timed row: its process, its clocks and its budgets."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
from measuring import NO_FLOOR, get_values, measure_rows, measure_steps
from support import leanbench, results_of, write

from leanbench.child.clocks import build_timing
from leanbench.child.timing.cpu_speed import CpuSpeedMonitor
from leanbench.measure.measurer import Measurer
from leanbench.results.row import BLANK, Step
from leanbench.suite.load import benchmarks_without_suite


@pytest.mark.linux
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc's allocator")
def test_rows_do_not_inherit_the_pages_that_the_warm_up_freed():
    source = """
        def resident_mb(): return int(open("/proc/self/statm").read().split()[1]) >> 8
        BEFORE, seen = resident_mb(), []
        def prep(n):
            seen.append(resident_mb() - BEFORE)
            return len(b"x" * 60_000_000)
        def target(_): assert max(seen[:2]) < 30, seen
    """
    assert len(measure_rows(source)) == 2


def test_rows_do_not_share_a_file_that_was_opened_at_import():
    write("words", "first\n" * 99)
    measure_rows("""
        import os
        words, reads = open("words", "rb", buffering=0), 0
        def target(n):
            global reads
            assert words.tell() == reads
            words.seek(1, os.SEEK_CUR)
            reads += 1
    """)


def test_rows_do_not_share_a_connection_that_was_opened_at_import():
    measure_rows("""
        import os, sqlite3
        database, opener = sqlite3.connect("data.db"), os.getpid()
        database.execute("create table if not exists t(x)")
        def target(n): assert os.getpid() == opener
    """)


@pytest.mark.posix
def test_a_forkserver_pool_works():
    measure_rows(
        """
        import multiprocessing
        def target(n):
            with multiprocessing.get_context("forkserver").Pool(1) as pool:
                return pool.map(abs, range(n))
        """,
        "--max-seconds-per-call=60",
    )


@pytest.mark.parametrize(
    "source",
    [
        "made = set()\natexit.register(lambda: list(map(os.remove, made)))\n"
        "def target(n):\n made.add(f'out/{n}')\n open(f'out/{n}', 'w').close()",
        "directory = tempfile.TemporaryDirectory(dir='out')\n"
        "def target(n): assert os.path.isdir(directory.name)",
        "first, kept = tempfile.TemporaryDirectory(dir='out'), {}\n"
        "def target(n):\n if n not in kept: kept[n] = tempfile.TemporaryDirectory(dir='out')",
    ],
)
def test_clean_up_at_exit_runs_after_the_last_use(source):
    Path("out").mkdir()
    measure_rows("import atexit, os, tempfile\n" + source)
    assert not list(Path("out").iterdir())


def test_a_lazy_import_counts_against_the_prep_cap():
    write("heavy.py", "import time; time.sleep(0.7)")
    rows = measure_rows("def target(n):\n import heavy", "--max-seconds-per-call", "0.5")
    assert len(rows) == 2


@pytest.mark.parametrize(("flag", "enabled"), [("--gc=false", "False"), ("--gc", "True")])
def test_the_collector_runs_only_on_request(flag, enabled):
    rows = measure_rows("import gc\ndef target(n): return gc.isenabled()", flag, "--previews")
    assert get_values(rows, "preview") == {enabled}


def test_the_cpu_metric_reads_the_cpu_clock():
    for row in measure_rows("def target(n): return sum(range(n))", "--metric", "cpu"):
        assert row["value"] == row["cpu_nanos"] / row["inner_repeats"]
        assert row["total_nanos"] in row["batch_nanos"]


def test_waiting_for_the_cpu_is_taken_off_and_sleeping_is_not():
    assert build_timing(wall=900, cpu=300, queued=400).net == 500
    assert build_timing(wall=900, cpu=800, queued=400).net == 800  # queued behind its own threads
    (row,) = measure_rows("import time\ndef target(n): time.sleep(n / 1000)", ladder="20")
    assert row["value"] == row["total_nanos"] - row["waited_nanos"] > 10 * row["cpu_nanos"]


@pytest.mark.parametrize("connected", [False, True])
@pytest.mark.linux
def test_a_shared_core_shows_as_waiting_unless_a_server_may_be_at_work(connected):
    core = min(os.sched_getaffinity(0))
    pinned = f"import os, time\nos.sched_setaffinity(0, [{core}])\n"
    burn = "import socket\nends = socket.socketpair()\n" * connected
    burn += "def target(n):\n end = time.process_time() + n / 1000\n"
    burn += " while time.process_time() < end: pass"
    with subprocess.Popen([sys.executable, "-c", pinned + "while 1: pass"]) as competitor:
        try:
            (row,) = measure_rows(pinned + burn, "--max-seconds-per-call=60", ladder="100")
        finally:
            competitor.kill()
    assert (row["waited_nanos"] == 0) == connected


@pytest.mark.parametrize(
    ("metric", "line"),
    [("time", "total += b"), ("memory", "rows = [[0] * n for _ in range(n)]")],
)
def test_the_line_that_grows_is_found_in_real_traces(metric, line):
    write(
        "code.py",
        """
        def target(n):
            total = sum(range(n))
            rows = [[0] * n for _ in range(n)]
            for b in range(n * n): total += b
        """,
    )
    flags = "--complexity=1", "--ladder=8,64,512", f"--metric={metric}", "--max-seconds-per-call=60"
    (result,) = results_of(leanbench("run", "code.py:target", NO_FLOOR, "--format=json", *flags))
    found = result["growing_line"]
    assert line in found["source"] and found["file"] == str(Path("code.py").resolve())
    assert found["source"] == Path("code.py").read_text().split("\n")[found["line"] - 1].strip()


@pytest.mark.linux
def test_cpu_time_includes_a_helper_process_that_is_still_running():
    rows = measure_rows(
        """
        import subprocess, sys
        BURN = "import time\\nwhile time.process_time() < 0.1: pass\\nprint(flush=True)\\ninput()"
        kept = []
        def target(n):
            kept.append(subprocess.Popen([sys.executable, "-c", BURN], stdin=-1, stdout=-1))
            kept[-1].stdout.readline()
        """,
        *("--metric=cpu", "--max-seconds-per-call=30"),
        ladder="8",
    )
    assert rows[0]["value"] >= 1e8  # the helper's own clock says so, however busy the machine


@pytest.mark.parametrize(
    ("best", "cores", "moves", "full", "learnt"),
    [
        (5000, [5100], 0, True, 5000),
        (5000, [8500, 5100], 1, True, 5000),
        (5000, [8500, 8500, 8500], 2, False, 5000),
        (0, [0, 8500, 5000], 2, False, 5000),
    ],
)
def test_a_row_leaves_a_slowed_core_without_waiting(best, cores, moves, full, learnt, monkeypatch):
    def on_each_core():
        while True:
            yield visited.append(None)

    visited = []
    monkeypatch.setattr("leanbench.system.inside.on_each_core", on_each_core)
    monkeypatch.setattr(
        "leanbench.child.timing.cpu_speed._time_reference_loop", lambda: cores[len(visited)]
    )
    speed = CpuSpeedMonitor(best)
    assert (speed.try_two_cores(), len(visited), speed.best_nanos) == (full, moves, learnt)


@pytest.mark.linux
def test_cpu_time_includes_the_workers_of_a_forkserver():
    source = """
        import multiprocessing, time
        def spin():
            end = time.process_time() + 0.2
            while time.process_time() < end: pass
        def target(n):
            worker = multiprocessing.get_context("forkserver").Process(target=spin)
            worker.start()
            worker.join()
    """
    write("workers.py", source)
    (row,) = measure_rows(
        "from workers import target", "--metric=cpu", "--max-seconds-per-call=60", ladder="2"
    )
    assert row["value"] >= 1.8e8  # the worker's own clock says so, however busy the machine


def record_requests(monkeypatch, steps, get_response, **keys):
    def send_request(_, trial, request, multiplier):
        requests.append(request)
        timed = {"timings": [(100, 100, 0)], "inner_repeats": 1, "floor": (1, 1), "prep_nanos": 0}
        other = {"inputs": "reuse", "endless": [], "ambiguous_tuple_length": 0, "was_slowed": False}
        return timed | other | {"best_loop_nanos": 1} | get_response(len(requests))

    requests = []
    monkeypatch.setattr("leanbench.measure.launcher.Launcher.send_request", send_request)
    entry = {"target": "lambda n: n", **keys}
    measurer = Measurer(*benchmarks_without_suite(entry, {"inputs": "reuse"}))
    for step in steps:
        measurer.measure(step, BLANK)
    return requests


@pytest.mark.parametrize(
    ("keys", "waits"),
    [
        ({}, [True, False, False, True]),
        ({"where": {"outerTrials": 3}}, [True] * 4),
        ({"ladder": [8, 16, 32, 64]}, [True] * 4),
    ],
)
def test_auto_waits_only_once_for_a_slowed_core(keys, waits, monkeypatch):
    steps = map(Step, (8, 16, 32, 64))
    requests = record_requests(monkeypatch, steps, lambda count: {"was_slowed": count < 3}, **keys)
    assert [bool(request["cpu_wait_nanos"]) for request in requests] == waits


@pytest.mark.parametrize(("prep_nanos", "warm_up_count"), [(10**5, 4), (10**8, 1)])
def test_a_fixed_cost_is_not_paid_twice_in_every_row(prep_nanos, warm_up_count, monkeypatch):
    steps = [Step(size, role="probe") for size in (512, 1024, 4096, 8192)]
    requests = record_requests(monkeypatch, steps, lambda _: {"prep_nanos": prep_nanos})
    assert sum(request["warm_up"] for request in requests) == warm_up_count


def run_scout(source, size, timeout_nanos):
    step = Step(size, 0, "scout", timeout_nanos)
    return measure_steps(source, step, max_seconds_per_call=3600, inputs="reuse")[0]["status"]


def test_a_scout_that_times_out_can_clean_up():
    source = """
        import os
        def target(n):
            try:
                while n == 5000: pass
            finally:
                os.makedirs(f"cleaned{n}", exist_ok=True)
    """
    assert run_scout(source, 5000, 5e8) == "killed_at_cap" and Path("cleaned5000").exists()


def test_a_scout_in_compiled_code_is_killed_long_before_the_cap():
    assert (
        run_scout("def target(n): sum(range(10**15 * (n == 5000)))", 5000, 1e7) == "killed_at_cap"
    )


def test_a_scout_warms_up_far_below_the_sizes_already_measured():
    assert run_scout("def target(n): n == 4096 or n < 64 or exit(1)", 4096, 1e10) == "ok"
