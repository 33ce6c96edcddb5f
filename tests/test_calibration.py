"""How a benchmark's calls are repeated: chosen once, and only if it agrees with the reference."""

import io
import shutil
import sqlite3
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from measuring import get_values, measure_rows, measure_steps
from support import leanbench

from leanbench.child.timing.bytecodes import count_bytecodes
from leanbench.child.timing.operations import inspect_changes
from leanbench.child.timing.snapshots import take_snapshot
from leanbench.results.row import Step


@pytest.mark.parametrize(
    ("prep_result", "check"),
    [
        ("list(range(n, 0, -1))", "assert x[0] >= x[-1]; x.sort()"),
        ("iter(range(n))", "assert list(x)"),
        ("(i for i in range(n))", "assert list(x)"),
        ("io.StringIO('a' * n)", "assert x.read()"),
        ("{'lock': threading.Lock(), 'todo': [1] * n}", "assert x['todo']; x['todo'].clear()"),
        ("types.SimpleNamespace(size=n)", "assert not hasattr(x, 'cached'); x.cached = 1"),
    ],
)
def test_an_input_that_a_call_changes_is_built_anew(prep_result, check):
    rows = measure_rows(
        f"import io, threading, types\ndef prep(n): return {prep_result}\ndef target(x): {check}"
    )
    assert get_values(rows, "inputs") == {"fresh"}


@pytest.mark.parametrize("seconds", [0.002, 0.03])
def test_work_that_pickling_an_input_does_is_still_timed(seconds):
    source = f"""
        import time
        class Lazy:
            ready = used = False
            def force(self):
                self.ready = self.ready or not time.sleep({seconds})
            def __reduce__(self):
                self.force()
                return Lazy, (self.used,)
        def prep(n): return Lazy()
        def target(lazy):
            lazy.force()
            lazy.used = not time.sleep({seconds})
    """
    assert (
        min(get_values(measure_rows(source, ladder="50,100"), "per_call_nanos")) > 1.5e9 * seconds
    )


def test_a_read_only_input_is_reused_even_if_it_cannot_be_pickled():
    rows = measure_rows(
        """
        import threading
        def prep(n): return threading.Lock(), (lambda: n), list(range(n))
        def target(x): return sum(x[2])
    """
    )
    assert get_values(rows, "inputs") == {"reuse"}


def test_the_inputs_setting_overrides_what_is_found():
    source = "def prep(n): return [0] * n\ndef target(x): return len(x)"
    assert get_values(measure_rows(source, "--inputs", "fresh"), "inputs") == {"fresh"}


@pytest.mark.parametrize(
    ("prep_result", "call"),
    [
        ("list(range(n))", "x.append(0)"),
        ("list(range(n))", "x.insert(0, 0)"),
        ("list(range(n))", "x.pop()"),
        ("[float(i) for i in range(n)]", "heapq.heappush(x, -1.0)"),
        ("dict.fromkeys(range(n))", "x[len(x)] = 1"),
        ("collections.deque(range(n))", "x.rotate(1)"),
        ("bytearray(n)", "x.append(1)"),
    ],
)
def test_one_operation_on_a_structure_is_amortised(prep_result, call):
    source = f"import collections, heapq\ndef prep(n): return {prep_result}\n"
    rows = measure_rows(source + f"def target(x): {call}")
    assert get_values(rows, "inputs") == {"amortised"}
    assert "amortised" in leanbench("verdict", "results.jsonl").stdout


def slide(x):
    x.data += x.data[:16]
    del x.data[:16]


def increment(x):
    x.data[0] += 1


@pytest.mark.parametrize(
    "call",
    [
        "x.items.sort()",
        "x.items.sort(); x.calls += 1",
        "x.items.clear(); x.calls += 1",
        "del x.items[len(x.items) // 2 :]",
        "x.calls = 1",
    ],
)
def test_a_call_that_uses_its_input_up_is_not_amortised(call):
    prep_result = "types.SimpleNamespace(items=list(range(n, 0, -1)), calls=0)"
    rows = measure_rows(f"import types\ndef prep(n): return {prep_result}\ndef target(x): {call}")
    assert get_values(rows, "inputs") == {"fresh"}


def test_a_counter_does_not_amortise_work_that_only_the_first_call_does():
    rows = measure_rows("""
        import time, types
        def prep(n): return time.sleep(0.1) or types.SimpleNamespace(calls=0, total=None)
        def target(x):
            x.calls += 1
            end = time.process_time() + 0.02 * (x.total is None)
            while time.process_time() < end: x.total = 1
    """)
    assert get_values(rows, "inputs") == {"fresh"}


def test_a_structure_that_runs_out_gets_fresh_inputs():
    rows = measure_rows("def prep(n): return [0] * (n // 20)\ndef target(x): x.pop()")
    assert get_values(rows, "inputs") == {"fresh"}


def test_what_a_target_keeps_between_calls_is_never_edited():
    measure_rows("""
        squares, filled = [], 0
        def target(n):
            global filled
            assert len(squares) == filled
            while filled < n:
                squares.append(filled * filled)
                filled += 1
            return squares[n - 1]
    """)


def test_set_up_that_is_cached_is_done_once_and_is_no_memo():
    rows = measure_rows(
        """
        import functools
        @functools.cache
        def table():
            with open("log", "a") as log: log.write("x")
        def target(n):
            table()
            return sum(range(n))
    """
    )
    assert Path("log").read_text() == "x" and get_values(rows, "memoised") == {False}


class Node:
    def __init__(self, following):
        self.following, self.mark = following, 0


def test_snapshots_see_changes_that_pickle_cannot():
    head = tail = Node(None)
    for _ in range(5000):
        head = Node(head)
    database, array, stream = sqlite3.connect(":memory:"), np.zeros(9), io.BytesIO(b"abc")
    database.execute("create table t(x)")
    inputs = [head, database, array, stream, threading.Lock()]
    changes = [
        lambda: setattr(tail, "mark", 1),
        lambda: database.execute("insert into t values (1)"),
        lambda: array.fill(1),
        stream.read,
    ]
    for change in changes:
        before = take_snapshot(inputs)
        assert take_snapshot(inputs) == before
        change()
        assert take_snapshot(inputs) != before
    database.close()


@pytest.mark.parametrize(("call", "may_resize"), [(slide, True), (increment, False)])
def test_a_sliding_buffer_has_a_resize_to_pay_for(call, may_resize):
    change = inspect_changes(call, SimpleNamespace(data=bytearray(range(255))), 255)
    assert (change.is_operation, change.may_resize) == (True, may_resize)


@pytest.mark.parametrize(
    "call",
    [
        "assert 'new' not in STATE; STATE.append('new')",  # raises on a second call
        "STATE.pop(0)",  # raises after n calls
        "while STATE: STATE.pop()",  # does nothing on a second call
    ],
)
def test_state_that_prep_resets_elsewhere_is_reset_before_each_call(call):
    rows = measure_rows(f"STATE = []\ndef prep(n): STATE[:] = range(n)\ndef target(_):\n {call}")
    assert get_values(rows, "inputs") == {"fresh"}


def test_state_that_outlasts_the_calibration_is_not_blamed_on_the_target():
    source = "STATE = []\ndef prep(n): STATE[:] = range(50 + n)\ndef target(_): STATE.pop()"
    rows = measure_rows(source, "--target-inner-nanos=50000000", ladder="20,40")
    assert get_values(rows, "inputs") == {"fresh"}


@pytest.mark.linux
def test_a_call_that_writes_a_file_gets_a_prep_of_its_own():
    rows = measure_rows("""
        def prep(n):
            with open("data", "w") as file: file.write("x" * n)
            return "data"
        def target(path):
            with open(path, "a") as file: file.write("y")
    """)
    assert get_values(rows, "inputs") == {"fresh"}


def test_a_first_call_that_evicts_is_not_averaged_with_calls_that_do_not():
    rows = measure_rows("""
        def prep(n): return {str(key): key for key in range(n)}
        def target(cache):
            if "new" not in cache: del cache[min(cache, key=cache.get)]
            cache["new"] = object()
    """)
    assert get_values(rows, "inputs") == {"fresh"}


def test_an_index_that_compiled_code_builds_is_not_reused():
    source = """
        import sqlite3
        def prep(n):
            db = sqlite3.connect(":memory:")
            db.execute("create table t (x)").executemany("insert into t values (?)", zip(range(n)))
            return db
        def target(db): db.execute("create index if not exists i on t (x)")
    """
    assert get_values(measure_rows(source, ladder="4000,8000"), "inputs") == {"fresh"}


def test_a_call_that_outweighs_its_prep_needs_no_shortcut():
    source = "def prep(n): return [0] * n\ndef target(x): return [item + 1 for item in x * 9]"
    assert get_values(measure_rows(source), "inputs") == {"fresh"}


def test_random_numbers_do_not_rule_out_reuse():
    source = "import random\ndef prep(n): return [0] * n\ndef target(x): return random.choice(x)"
    assert get_values(measure_rows(source), "inputs") == {"reuse"}


def test_the_method_is_the_same_at_every_size():
    source = "def prep(n): return [0] * n\ndef target(x): x.append(0)"
    assert get_values(measure_rows(source, ladder="2,16,300,70000"), "inputs") == {"amortised"}


@pytest.mark.parametrize(
    "target",
    [
        "@functools.lru_cache(None)\ndef target(n): return work(n)",
        "@functools.cache\ndef helper(n): return work(n)\ndef target(n): return helper(n)",
        "memo = {}\ndef target(n):\n if n not in memo: memo[n] = work(n)\n return memo[n]",
        "def target(n, memo={}):\n if n not in memo: memo[n] = work(n)\n return memo[n]",
        "cached = functools.cache(work)\ndef target(n): assert n % 2 == 0; return cached(n)",
    ],
)
def test_every_timed_call_of_a_memoised_target_misses(target):
    log = "import functools\ndef work(n):\n with open('log', 'a') as f: print(n, file=f)\n"
    rows = measure_rows(log + target, "--outer-trials=2")
    assert [(row["memoised"], row["inner_repeats"]) for row in rows] == [(True, 1)] * 4
    assert [Path("log").read_text().split().count(size) for size in ("400", "800")] == [2, 2]


@pytest.mark.parametrize("result", ["[item * 2 for item in x]", "x[:2]", "{'items': x}", "iter(x)"])
@pytest.mark.parametrize("ladder", ["6", "100,800"])
def test_the_search_of_a_result_is_not_taken_for_a_cache_miss(result, ladder):
    source = f"def prep(n): return list(range(n))\ndef target(x): return {result}"
    assert get_values(measure_rows(source, ladder=ladder), "memoised") == {False}


def test_a_cache_around_compiled_code_is_found():
    source = "import functools, math\ntarget = functools.cache(math.factorial)"
    assert get_values(measure_rows(source, ladder="8000"), "memoised") == {True}


def test_a_crash_at_a_larger_size_does_not_cost_the_smaller_ones_their_method():
    source = "import os\ndef target(n): n < 200 or os.abort()"
    small, large = measure_steps(source, Step(16), Step(256))
    assert (small["inputs"], large["failure"]) == ("reuse", "crash")


@pytest.mark.linux
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_the_instruction_count_of_an_amortised_operation_is_amortised_too():
    source = """
        def prep(n): return [0] * n
        def target(items):
            if len(items) == 20_000: sum(items)  # as when an index is built on first use
            items.append(0)
        """
    timed, counted = measure_steps(
        source, Step(20_000, 0, "probe"), Step(20_000, 0, "instructions")
    )
    assert timed["inputs"] == "amortised" and 1000 <= counted["value"] < 100_000


def test_bytecodes_are_counted_in_other_threads_but_waiting_for_them_is_not():
    def count_in_thread(n):
        with count_bytecodes() as counts:
            thread = threading.Thread(target=lambda: [None for _ in range(n)])
            thread.start()
            thread.join()
        return sum(counts.values())

    assert count_in_thread(100) == count_in_thread(100) < count_in_thread(200) - 100
