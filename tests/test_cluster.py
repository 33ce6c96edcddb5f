"""--cluster, on a real Dask scheduler and workers that listen on the loopback address only."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from running import (
    TIMEOUT_SECONDS,
    bench,
    layout,
    rows_of,
    started,
    statuses,
    suite_of,
    wait_until,
    write_targets,
)
from support import leanbench, results_of, write

from leanbench.system.machine import physical_cores

pytest.importorskip("distributed")
needs_two_cores = pytest.mark.skipif(len(physical_cores()) < 2, reason="needs two physical cores")

LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]

# Says where it runs, and waits at n=32 for as long as the test's folder has a file named hold.
LOCATED = """
    def located(n):
        if n == 32 and os.path.exists(HERE + "/hold"):
            mark(HERE + "/held", f"{os.getpid()} {os.environ['WORKER']} {os.sched_getaffinity(0)}")
            hold(HERE + "/hold")
"""


class Cluster:
    def __init__(self, folder):
        self._folder, self.processes = folder, {}
        file = folder / "scheduler.json"
        self._start("scheduler", "scheduler", "--port=0", f"--scheduler-file={file}")
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_workers(self, *names):
        for name in names:
            self._start(name, "worker", self.address, "--nthreads=1", "--no-nanny")
        for name in names:
            wait_until(lambda log=self._folder / name: "Registered to" in log.read_text())

    def _start(self, name, *args):
        with open(self._folder / name, "w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-m", "dask", *args, *LOOPBACK],
                cwd=self._folder,
                env=os.environ | {"WORKER": name, "TMPDIR": str(self._folder)},
                stdout=log,
                stderr=log,
            )

    def close(self):
        for process in self.processes.values():
            process.kill()
            process.wait()

    @property
    def command(self):
        return "suite", "suite.yaml", "--cluster", self.address


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("dask"))) as cluster:
        cluster.add_workers("one", "two")
        yield cluster


def write_located():
    write_targets(f"    HERE = {os.getcwd()!r}" + LOCATED)
    return write("hold", "")


def held(count):
    """The process, worker and cores of each target that has reached its hold."""
    wait_until(lambda: os.path.exists("held") and Path("held").read_text().count("\n") >= count)
    return [line.split(maxsplit=2) for line in Path("held").read_text().splitlines()]


def test_a_cluster_gives_the_rows_and_report_of_a_plain_run(cluster):
    write_targets("def fails(n): assert n < 64")
    command = {"command": "true {n}", "complexity": "1", "ladder": [16, 32, 64]}
    suite_of(bench("fine"), bench("fails"), bench("math:sqrt"), command)
    plain, done = leanbench("suite", "suite.yaml", "-o", "plain.jsonl"), leanbench(*cluster.command)
    assert (done.returncode, done.stderr) == (0, "")
    assert layout(done.stdout) == layout(plain.stdout) != []
    assert list(map(list, rows_of())) == list(map(list, rows_of(path="plain.jsonl")))
    assert rows_of("fails")[-1]["error"] == rows_of("fails", "plain.jsonl")[-1]["error"]
    assert leanbench("verdict", "results.jsonl").stdout == done.stdout


def test_target_files_travel(cluster):
    write("code/shop/__init__.py", "")
    write("code/shop/prices.py", "import rates")
    write("code/rates.py", "")
    write("code/till.py", "from shop import prices\ndef total(n): return prices.rates.__file__")
    write("helper.py", "def where(): return __file__")
    suite_of(bench("code/till.py:total"), bench("lambda n: helper.where()"), previews=True)
    leanbench(*cluster.command)
    assert statuses() == ["ok"] * 6
    assert not any(row["preview"].lstrip("'").startswith(os.getcwd()) for row in rows_of())


@needs_two_cores
def test_workers_pin_to_different_cores_and_stop_on_ctrl_c(cluster):
    hold = write_located()
    suite_of(bench("fine"), bench("located", name="a"), bench("located", name="b"))
    with started(*cluster.command) as runner:
        pids, workers, cores = zip(*held(2), strict=True)
        runner.send_signal(signal.SIGINT)
        report, said = runner.communicate(timeout=TIMEOUT_SECONDS)
    assert len(set(workers)) == len(set(cores)) == 2 and "," not in "".join(cores)
    assert (runner.returncode, said.count("\n")) == (130, 1)
    assert "2 of 3 benchmarks have no rows" in report
    wait_until(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in pids))

    hold.unlink()
    resumed = results_of(leanbench(*cluster.command, "--resume", "--format=json"))
    assert [result["complete"] for result in resumed] == [True] * 3
    assert statuses() == ["ok"] * 9


def test_a_dead_workers_benchmark_starts_again_elsewhere(cluster):
    hold = write_located()
    suite_of(bench("located"), bench("fine"))
    with started(*cluster.command) as runner:
        ((pid, worker, _),) = held(1)
        cluster.processes[worker].kill()
        assert held(2)[1][1] != worker
        hold.unlink()
        runner.communicate(timeout=TIMEOUT_SECONDS)
    cluster.add_workers(worker + "-again")
    assert runner.returncode == 0
    assert [row["param"] for row in rows_of("located")] == [16, 32, 64]
    wait_until(lambda: not os.path.exists(f"/proc/{pid}"))


def test_without_workers_the_budget_holds_and_a_lost_scheduler_ends_the_run(tmp_path_factory):
    suite_of(bench("math:sqrt"))
    with closing(Cluster(tmp_path_factory.mktemp("dask"))) as empty:
        assert "waiting for a worker" in leanbench(*empty.command, "--total-seconds=0.5").stderr
        assert statuses() == ["skipped"]
        with started(*empty.command, "--resume") as runner:
            assert "waiting for a worker" in runner.stderr.readline()
            empty.close()
            _, said = runner.communicate(timeout=TIMEOUT_SECONDS)
    assert runner.returncode == 2
    assert said.startswith("leanbench: error: lost the Dask scheduler") and said.count("\n") == 1
    (resumed,) = results_of(leanbench("suite", "suite.yaml", "--resume", "--format=json"))
    assert resumed["complete"] and "restarted" not in resumed["advisories"]


def test_an_unreachable_scheduler_is_an_error():
    suite_of(bench("math:sqrt"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        env = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "200ms"}
        done = leanbench("suite", "suite.yaml", "--cluster", address, env=env)
    assert done.returncode == 2
    assert done.stderr.startswith(f"leanbench: error: no Dask scheduler at {address}")
    assert done.stderr.count("\n") == 1
    assert not os.path.exists("results.jsonl")


def test_a_benchmark_that_kills_every_worker_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    write_located()
    suite_of(bench("located"), bench("fine"))
    (tmp_path / "dask").mkdir()
    with closing(Cluster(tmp_path / "dask")) as own:
        own.add_workers("one")
        with started(*own.command) as runner:
            held(1)
            own.processes["one"].kill()
            own.add_workers("two")
            report, _ = runner.communicate(timeout=TIMEOUT_SECONDS)
    assert (statuses("located"), statuses("fine")) == (["error"], ["ok"] * 3)
    assert runner.returncode == 2 and "Dask workers died" in report
