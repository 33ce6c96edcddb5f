import html
import itertools
import os
import sqlite3
import subprocess
import sys
import tempfile
from unittest import mock

import psutil
import pytest
from support import series, write, write_rows

import leanbench
from leanbench.system import FORKS

# Memory is the same in every run, so these verdicts are.
EXACT = {"metric": "memory", "ladder": [10_000, 40_000, 160_000]}


def test_a_closure_that_scales_as_declared_returns_its_result():
    width = 3
    result = leanbench.assert_complexity(
        lambda items: items * width, "O(n)", prep=lambda n: [0] * n, outerTrials=2, **EXACT
    )
    assert result.complete and result.slope == pytest.approx(0, abs=0.01)
    assert [summary.ok_count for summary in result.summaries] == [2, 2, 2]


def allocate_zeros(n):
    return [0] * n


def test_any_other_verdict_raises_with_the_report():
    with pytest.raises(AssertionError, match="uses more memory than declared by ~n.1.00"):
        leanbench.assert_complexity(allocate_zeros, "1", **EXACT)


def test_a_consistent_result_that_is_not_complete_raises():
    ladder = [10_000, 40_000, 160_000, 200_000]
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        leanbench.assert_complexity(
            lambda n: [0 // (200_000 - n)] * n, "n", metric="memory", ladder=ladder
        )


def test_a_mistyped_setting_or_formula_is_an_error_not_a_failure():
    with pytest.raises(leanbench.LeanbenchError, match="did you mean 'outer_trials'"):
        leanbench.assert_complexity(allocate_zeros, "n", outer_trails=3)
    with pytest.raises(leanbench.LeanbenchError, match="unknown name"):
        leanbench.assert_complexity(allocate_zeros, "quadratik")


@pytest.mark.parametrize(
    "runner",
    [["unittest", "checks/test_it.py"], ["pytest", "--import-mode=importlib", "checks"]],
)
def test_it_works_under_other_runners(runner):
    write(
        "checks/test_it.py",
        f"""
        import unittest, leanbench
        def allocate_zeros(n): return [0] * n
        class Scaling(unittest.TestCase):
            def test_zeros(self):
                leanbench.assert_complexity(lambda n: allocate_zeros(n), "n", **{EXACT})
        """,
    )
    process = subprocess.run([sys.executable, "-m", *runner], capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr


def test_rows_and_verdicts_can_be_read():
    rows = series(lambda n: n * n, run_id="earlier") + series(lambda n: 7 * n)
    path = write_rows(rows)
    assert list(leanbench.read_rows(path)) == rows
    with pytest.warns(UserWarning, match="1 earlier run"):
        assert [result.reason for result in leanbench.read_results(path)] == [""]
    assert [result.reason for result in leanbench.read_results(path, all_runs=True)] == [
        "slower",
        "",
    ]


in_both_modes = pytest.mark.parametrize("fork", [True, False][not FORKS :])
SIZES = {"ladder": [8, 32, 128]}


def take_first(items):
    return items[:1]


@in_both_modes
def test_a_patch_is_measured(monkeypatch, fork):
    leanbench.assert_complexity(lambda n: allocate_zeros(n), "O(n)", fork=fork, **EXACT)
    monkeypatch.setattr(sys.modules[__name__], "allocate_zeros", lambda n: bytes(n * n // 2000))
    with pytest.raises(AssertionError) as raised:
        leanbench.assert_complexity(lambda n: allocate_zeros(n), "O(n)", fork=fork, **EXACT)
    assert raised.value.result.reason == "slower"
    assert str(raised.value).startswith("uses more memory than O(n) at test_api.py:")


def test_a_patch_that_a_new_interpreter_would_lose_is_refused(monkeypatch):
    cold = {"cacheMode": "cold", **EXACT}
    leanbench.assert_complexity(lambda n: html.escape("x" * n), "O(n)", **cold)
    monkeypatch.setattr(html, "escape", lambda text: [letter for letter in text])  # noqa: C416
    with pytest.raises(leanbench.LeanbenchError, match="a patch or a fixture would be lost"):
        leanbench.assert_complexity(lambda n: html.escape("x" * n), "O(n)", **cold)


@in_both_modes
@pytest.mark.parametrize("where", [":memory:", "file", "wal"])
def test_a_database_fixture_is_live(where, fork):
    db = sqlite3.connect(where)
    db.execute(f"pragma journal_mode={'wal' if where == 'wal' else 'delete'}")
    db.executescript("create table books (id); insert into books values (-1)")
    queries = []
    db.set_trace_callback(queries.append)

    def seed(n):
        db.execute("delete from books where id >= 0")
        db.executemany("insert into books values (?)", [(i,) for i in range(n)])
        db.commit()

    def view(_):
        ids = db.execute("select id from books").fetchall()
        return [db.execute("select * from books where id = ?", one).fetchall() for one in ids]

    result = leanbench.run(
        view, "O(1)", prep=seed, counter=lambda: len(queries), fork=fork, **SIZES
    )
    assert [summary.median for summary in result.summaries] == [10, 34, 130]
    assert result.culprit.source.startswith("return [db.execute(")
    assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
    db.close()


@pytest.mark.linux
def test_the_tests_own_state_and_files_are_not_harmed():
    directory, log, sender = tempfile.TemporaryDirectory(), [], mock.Mock()

    def notify(n):
        log.append(n)
        for _ in range(n):
            sender.send()

    result = leanbench.run(notify, "n", calls=sender.send, **SIZES)
    assert [summary.median for summary in result.summaries] == [8, 32, 128]
    assert (log, sender.send.call_count, os.path.isdir(directory.name)) == ([], 0, True)
    directory.cleanup()


class Item:
    def __init__(self, value):
        self.value = value

    def __lt__(self, other):
        return self.value < other.value


def build_shuffled_items(n):
    return [Item(i * 2654435761 % 2**32) for i in range(n)]


def test_counted_comparisons_tell_n_from_n_log_n():
    counted = {"prep": build_shuffled_items, "calls": Item.__lt__, "slope_tolerance": 0.05}
    sizes = {"ladder": [256, 1024, 4096]}
    assert leanbench.run(sorted, "n log n", **counted, **sizes).reason == ""
    assert leanbench.run(sorted, "n", **counted, **sizes).reason == "slower"


def iterate_pages(n):
    yield from range(3)


@pytest.mark.parametrize(
    ("target", "calls"),
    [
        (lambda n: [list(iterate_pages(i)) for i in range(n)], iterate_pages),
        (lambda n: [Item(i) for i in range(n)], Item),
        (lambda n: ["a".upper() for _ in range(n)], str.upper),
        (lambda n: [os.getpid() for _ in range(n)], "os:getpid"),
    ],
)
def test_each_call_counts_once_whatever_is_called(target, calls):
    result = leanbench.run(target, calls=calls, **SIZES)
    assert [summary.median for summary in result.summaries] == [8, 32, 128]


def test_a_counter_that_never_moves_is_not_a_pass():
    with pytest.raises(AssertionError, match="no result: the counter never moved"):
        leanbench.assert_complexity(allocate_zeros, "O(1)", counter=lambda: 5)


def test_a_counted_claim_needs_no_ladder():
    total = itertools.count()
    seen = []
    leanbench.assert_complexity(
        lambda n: seen.append(next(total)), "1", counter=lambda: len(seen), param_ceiling=4096
    )


def test_args_and_vary_give_a_result_for_each_axis_and_a_tuple_is_unpacked():
    marker = object()

    def prep(rows, columns, extra):
        assert extra is marker
        return range(rows), range(columns)

    def grid(xs, ys):
        return [take_first([x]) for x in xs for _ in ys]

    args = {"rows": 4, "columns": 4, "extra": marker}
    keys = {"prep": prep, "args": args, "vary": ["rows", "columns"], "calls": take_first, **SIZES}
    result = leanbench.assert_complexity(grid, "rows * columns", name="grid", **keys)
    assert [one.name for one in (*result.axes, result)] == [
        "grid[rows]",
        "grid[columns]",
        "grid[all]",
    ]
    with pytest.raises(AssertionError, match="counts more than O.rows . columns."):
        leanbench.assert_complexity(grid, "O(rows + columns)", **keys)
    assert "over rows=8…128" in repr(result)


def test_run_returns_any_verdict_and_keeps_rows_if_asked():
    result = leanbench.run(allocate_zeros, "1", output="mine.jsonl", **EXACT)
    assert repr(result).startswith("allocate_zeros: verdict: inconclusive") and "\n" not in repr(
        result
    )
    assert [one.reason for one in leanbench.read_results("mine.jsonl")] == ["slower"]
    assert not os.path.exists("results.jsonl")


def test_a_notebook_plots_functions_that_its_cells_define():
    manager = pytest.importorskip("jupyter_client.manager")
    kernel, client = manager.start_new_kernel()
    cells = (
        "import leanbench\ndef short(n): return bytes(n)\ndef long(n): return print(n) or bytes(n)",
        f"a, b = (leanbench.run(f, 'n', **{EXACT}) for f in (short, long))\na",
        "leanbench.compare(a, b)",
    )
    shown = []
    try:
        for cell in cells:
            reply = client.execute_interactive(cell, timeout=120, output_hook=shown.append)
            assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    one, both = (m["content"]["data"] for m in shown if m["msg_type"] == "execute_result")
    assert one["text/plain"].startswith("short: verdict: consistent")
    assert one["text/html"].count("<figure>") == 2 and both["text/html"].count("<figure>") == 1
    assert "rival1" in both["text/html"]
    assert (
        "stream" in {message["msg_type"] for message in shown}
    ) != FORKS  # as a plain call prints


@pytest.mark.linux
def test_measuring_in_the_tests_own_process_leaves_it_giving_memory_back():
    leanbench.run(lambda n: n, ladder=[2], fork=False)
    resident = psutil.Process().memory_info().rss
    assert len(b"x" * 300_000_000)
    assert psutil.Process().memory_info().rss < resident + 100_000_000
