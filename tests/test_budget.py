"""--total-seconds bounds a run, and shares its time."""

import os
from types import SimpleNamespace

import pytest
from running import bench, find_leftover_processes, rows_of, statuses, suite_of, write_targets
from support import leanbench, results_of, write

from leanbench.schedule import scheduler
from leanbench.schedule.task import new_run, new_task
from leanbench.suite.load import load_suite


@pytest.mark.parametrize(
    "stuck",
    [bench("held"), bench("fine", prep="targets.py:held"), bench("slow:f")],
    ids=["call", "prep", "import"],
)
def test_a_hang_far_under_its_cap_is_cut_by_the_budget_and_resumed(stuck):
    write_targets()
    write("slow.py", "import targets\ntargets.hold()\ndef f(n): pass")
    write("hold", "")
    suite_of(stuck | {"name": "stuck"}, bench("math:sqrt", ladder=[16]), maxSecondsPerPrep=3600)
    with_budget = leanbench("suite", "suite.yaml", "--total-seconds=0.5")
    assert not find_leftover_processes()
    assert "by --total-seconds" in with_budget.stdout
    assert (statuses("stuck")[-1], rows_of("stuck")[-1]["ladder_end"]) == ("skipped", "budget")
    assert leanbench("verdict", "results.jsonl").stdout == with_budget.stdout

    os.remove("hold")
    resumed = results_of(leanbench("suite", "suite.yaml", "--resume", "--format=json"))
    assert [result["complete"] for result in resumed] == [True, True]
    assert [row["param"] for row in rows_of("stuck") if row["status"] == "ok"] == [16, 32, 64]


def test_what_is_never_reached_is_in_the_rows_and_fails_a_gate():
    suite_of(bench("math:sqrt"), bench("math:log"))
    done = leanbench("suite", "suite.yaml", "--total-seconds=0.001", "--fail-on=slower")
    assert done.returncode == 2
    assert statuses() == ["skipped", "skipped"]
    assert "FAILED" in done.stdout and "skipped by --total-seconds" in done.stdout


class GreedyPool:
    """Its tasks never finish, and take all the time that they may, on a clock of its own."""

    remote = False

    def __init__(self):
        self.now, self.shares = 0.0, {}

    def slots(self):
        return 1

    def submit(self, task, seconds, keep, ended):
        self.shares.setdefault(task.benchmark.name, seconds)
        self.now += seconds + task.overtime(seconds)
        ended.put((task, list))

    def close(self):
        pass


def test_the_last_task_gets_time_however_greedy_the_others(monkeypatch):
    suite_of(*(bench("math:sqrt", name=f"b{index}") for index in range(10)))
    tasks = [new_task(benchmark, new_run()) for benchmark in load_suite("suite.yaml", {})]
    pool, rows = GreedyPool(), []
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=lambda: pool.now))
    scheduler.run_tasks(tasks, pool, rows.append, total_seconds=100)
    assert len(pool.shares) == 10
    assert pool.shares["b0"] == pytest.approx(10)
    assert min(pool.shares.values()) > 1
    assert pool.now < 102
    assert [row["status"] for row in rows] == ["skipped"] * 10
