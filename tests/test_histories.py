"""A gate on a results file is green only if each benchmark's newest result is there and passes."""

import itertools
import os
from contextlib import nullcontext

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from invoking import invoke
from support import series, stored_rows, write, write_rows, write_suite

from leanbench.measure.measurer import Measurer
from leanbench.results.row import ENV

SIZES = [16, 64, 256]


class World:
    """Runs the real commands on made-up code, and knows what was last seen of each benchmark."""

    def __init__(self, monkeypatch):
        self.slow, self.rows_left = set(), None
        self.seen = {}  # by name: its rows since it was last started, as whether each was slow
        clock = itertools.count(10**18, 10**9)
        monkeypatch.setattr("time.time_ns", lambda: next(clock))
        monkeypatch.setattr("leanbench.system.tree.starting_early", nullcontext)
        monkeypatch.setattr(Measurer, "measure", lambda _, step, row: self._measure(step, row))
        self.edit("abc")

    def edit(self, names, path="suite.yaml"):
        self.names = names
        entries = (
            {"name": name, "target": "lambda n: n", "complexity": "O(n)", "ladder": SIZES}
            for name in names
        )
        write_suite(*entries, path=path)

    def _measure(self, step, row):
        if self.rows_left == 0:
            raise KeyboardInterrupt
        self.rows_left = self.rows_left and self.rows_left - 1
        slow = row["function"] in self.slow
        if step.role == "sweep":
            attempt = row["run_id"], row["attempt"]
            earlier = self.seen.setdefault(row["function"], {}).pop(attempt, [])
            self.seen[row["function"]][attempt] = [*earlier, slow]
        value = 100.0 * step.size ** (1 + slow)
        return row | {"value": value, "per_call_nanos": value, "inner_repeats": 1}

    def run(self, *flags, rows=None, path="suite.yaml"):
        self.rows_left = rows
        return invoke("suite", path, *flags)

    def newest_passes(self, name):
        """Rows of slow and quick code together may go either way."""
        attempts = list(self.seen.get(name, {}).values())
        return bool(attempts) and len(attempts[-1]) == len(SIZES) and not all(attempts[-1])


@pytest.fixture
def world(monkeypatch):
    return World(monkeypatch)


def gate(*args):
    return invoke("verdict", *args or ["results.jsonl"], "--fail-on=slower")


def reasons(*args):
    done = invoke("verdict", *args or ["results.jsonl"], "--format=json")
    return sorted((result["function"], result["reason"]) for result in done.results)


def test_a_partial_run_updates_only_what_it_covers(world):
    world.slow = {"a", "b"}
    world.run()
    world.slow = {"b"}
    assert world.run("--only=a", "--fail-on=slower").status == 0
    assert reasons() == [("a", ""), ("b", "slower"), ("c", "")] and gate().status == 1
    world.slow = set()
    world.run("--filter=b")
    assert gate().status == 0


def test_a_whole_run_retires_what_the_suite_no_longer_has(world):
    world.slow = {"c"}
    world.run()
    world.edit("ab")
    world.run()
    assert reasons() == [("a", ""), ("b", "")] and gate().status == 0


def test_a_benchmark_added_since_the_whole_run_is_missing_until_it_is_run(world):
    world.run()
    world.edit("abcd")
    world.run("--only=a")
    assert "gained or lost benchmarks" in gate().out and gate().status == 1
    world.run("--only=d")
    assert gate().status == 0


def test_a_small_run_neither_hides_an_interrupted_one_nor_is_resumed_in_its_place(world):
    world.run(rows=3)
    world.slow = {"a"}
    world.run("--only=a")
    assert "2 of 3 benchmarks have no rows" in gate().out
    done = world.run("--resume", "--fail-on=slower")
    assert done.status == 1 and reasons() == [("a", "slower"), ("b", ""), ("c", "")]
    assert len({row["run_id"] for row in stored_rows()}) == 2


def test_a_finished_run_is_not_served_again(world):
    world.run()
    world.slow = {"a"}  # by a change that no fingerprint shows
    done = world.run("--resume", "--fail-on=slower")
    assert done.status == 1 and "is finished; starting a new one" in done.err


def test_a_resumed_report_says_what_it_reused(world):
    world.run(rows=4)
    report = world.run("--resume").out
    assert "reused 3 of its 3 rows" in report and "reused 1 of its 3 rows" in report
    assert report.count("[reused]") == 1 and report == invoke("verdict", "results.jsonl").out


def test_suites_of_one_name_in_two_folders_are_two_suites(world):
    for folder, slow in (("a", {"x"}), ("b", set())):
        world.slow = slow
        world.edit("x", f"{folder}/bench.yaml")
        world.run(path=f"{folder}/bench.yaml")
    assert reasons() == [("x", ""), ("x", "slower")]
    os.chdir("a")
    world.run("-o", "../results.jsonl", path="bench.yaml")
    assert reasons("../results.jsonl") == [("x", ""), ("x", "")]


def test_functions_of_one_name_in_two_files_are_two_benchmarks(world):
    for file, slow in (("x.py", {"parse"}), ("y.py", set())):
        world.slow = slow
        write(file, "def parse(n): pass")
        invoke("run", f"{file}:parse", "--complexity=O(n)", "--ladder=16,64,256")
    assert reasons() == [("parse", ""), ("parse", "slower")]


def test_shards_of_two_versions_or_selections_are_not_a_whole(world):
    world.edit("abcd")
    world.run("--shard=1/2", "-o", "1.jsonl")
    world.edit("bacd")
    world.run("--shard=2/2", "-o", "2.jsonl")
    assert "different versions" in gate("1.jsonl", "2.jsonl").out
    world.edit(["ax", "ay", "bx", "by"])
    world.run("--shard=1/2", "--filter=a", "-o", "3.jsonl")
    world.run("--shard=2/2", "--filter=b", "-o", "4.jsonl")
    done = gate("3.jsonl", "4.jsonl")
    assert done.status == 1 and "another selection" in done.out


def test_shards_from_two_checkouts_are_one_suite(world):
    for number in (1, 2):
        os.makedirs(f"job{number}/.git")
        os.chdir(f"job{number}")
        world.edit("abc", "bench/suite.yaml")
        world.run(f"--shard={number}/2", "-o", f"../{number}.jsonl", path="bench/suite.yaml")
        os.chdir("..")
    assert gate("1.jsonl", "2.jsonl").status == 0


def stored(run_id, started, factor, **keys):
    env = ENV | {"timestamp_unix_ms": started}
    return series(lambda n: factor * n, run_id=run_id, env=env, **keys)


def test_a_retry_does_not_clear_a_regression():
    history = stored("good", 1, 100) + stored("slow", 2, 547) + stored("retry", 3, 547)
    done = invoke("verdict", write_rows(history), "--baseline=results.jsonl")
    assert done.status == 1 and "+447.0% (median of 8 shared sizes) against run good" in done.out
    write_rows(history + stored("fixed", 4, 101))
    assert invoke("verdict", "results.jsonl", "--baseline=results.jsonl").status == 0


def test_a_baseline_of_its_own_is_its_latest_complete_result():
    write_rows(stored("now", 9, 300))
    cut = stored("cut", 3, 300)[:-1]
    write_rows(stored("first", 1, 100) + stored("whole", 2, 200) + cut, "old.jsonl")
    done = invoke("verdict", "results.jsonl", "--baseline=old.jsonl")
    assert done.status == 1 and "+50.0% (median of 8 shared sizes) against run whole" in done.out


NAMES = st.sampled_from("abcd")
SELECTIONS = st.sampled_from([[], [], ["--only=a"], ["--only=b"], ["--shard=1/2"], ["--shard=2/2"]])
EVENTS = st.one_of(
    st.tuples(st.just("run"), SELECTIONS, st.booleans(), st.none() | st.integers(1, 10)),
    st.tuples(st.just("run"), SELECTIONS, st.booleans(), st.none()),
    st.tuples(st.just("code"), st.sets(NAMES, max_size=1)),
    st.tuples(st.just("suite"), st.sampled_from(["abc", "abcd", "bac", "abd", "dab"])),
)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(EVENTS, min_size=4, max_size=10))
def test_no_history_is_green_while_a_newest_result_fails_or_is_missing(
    monkeypatch, tmp_path_factory, events
):
    monkeypatch.chdir(tmp_path_factory.mktemp("history"))  # Windows can't delete an open file
    world, owed, whole = World(monkeypatch), set(), False
    for kind, *details in events:
        if kind == "code":
            world.slow = details[0]
        elif kind == "suite":
            world.edit(details[0])
        else:
            flags, resume, rows = details
            world.run(*flags, *["--resume"] * resume, rows=rows)
            only = {flag[-1] for flag in flags if flag.startswith("--only")}
            whole |= not only
            owed = set(world.names) if whole else owed | only
            failing = [name for name in owed if not world.newest_passes(name)]
            assert not (failing and gate().status == 0), failing
    world.slow = set()
    world.run()
    assert gate().status == 0
