"""Work that a call defers to the consumer of its result is timed."""

from pathlib import Path

import pytest
from measuring import get_values, judge_source, measure_rows
from support import write

from leanbench.child.digest import hash_result


@pytest.mark.parametrize(
    "target",
    [
        "def target(n):\n yield from range(n)\n reached(n)",
        "def target(n): return map(reached, [n])",
        "def target(n): return n, (reached(n) for _ in 'x')",
        "async def target(n):\n await asyncio.sleep(0)\n reached(n)",
        "async def target(n):\n yield 1\n reached(n)",
        "def target(n): return [*range(50), map(reached, [n])]",
        "def target(n): return {'pages': [(1, map(reached, [n]))]}",
        "class Query(int):\n def __iter__(self): yield reached(self)\ntarget = Query",
        "def target(n): return ((reached(n) for _ in range(i // 4)) for i in range(5))",
        "class Reply:\n def __init__(self, n): self._body = map(reached, [n])\ntarget = Reply",
        "def target(n):\n yield from range(20)\n yield map(reached, [n])",
        "def target(n): return [[[[[[map(reached, [n])]]]]]]",
        "def target(n): return [{'row': i} for i in range(99)] + [{'row': map(reached, [n])}]",
        "import gc\ndef target(n): return [[map(reached, [n])], gc.collect()]",
        "async def target(n):\n yield map(reached, [n])",
        "async def work(n): reached(n)\nasync def target(n): return asyncio.create_task(work(n))",
        "async def later(n): reached(n)\nasync def target(n): return [later(n)]",
        "import concurrent.futures as f\nclass Later(f.Future):\n"
        " def __init__(self, n): self.n = n\n def result(self): reached(self.n)\ntarget = Later",
    ],
)
def test_lazy_results_are_run_to_their_end_on_every_call(target):
    log = "import asyncio\ndef reached(n):\n with open('log', 'a') as f: print(n, file=f)\n"
    for row in measure_rows(log + target):
        calls = Path("log").read_text().split().count(str(row["param"]))
        assert calls >= row["inner_repeats"] * len(row["batch_nanos"])


def test_a_future_is_waited_for():
    (row,) = measure_rows(
        """
        from concurrent.futures import ThreadPoolExecutor
        import time
        pool = ThreadPoolExecutor(1)
        def target(n): return [pool.submit(lambda: time.sleep(0.01) or n)]
        """,
        "--previews",
        ladder="7",
    )
    assert row["preview"] == "[7]"


@pytest.mark.parametrize("method", ["__len__(self): return 1", "__contains__(self, x): pass"])
def test_a_view_or_a_container_is_not_walked(method):
    measure_rows(
        f"class View:\n def __iter__(self): 1 / 0\n def {method}\ntarget = lambda n: [View()]"
    )


@pytest.mark.py315
def test_work_left_in_a_frozendict_is_timed():
    (row,) = measure_rows(
        """
        import time
        def target(n): return frozendict(rows=(time.sleep(0.01) for _ in "a"))
        """,
        ladder="4",
    )
    assert row["per_call_nanos"] > 9e6


@pytest.mark.parametrize(
    "endless",
    [
        "itertools.count()",
        "map(str, itertools.cycle('ab'))",
        "(item for item in itertools.repeat(0))",
        "types.SimpleNamespace(ids=itertools.count())",
        pytest.param("iter(queue.Queue().get, None)", marks=pytest.mark.posix),
    ],
)
def test_an_endless_iterator_is_left_alone_and_one_beside_it_is_not(endless):
    source = f"""
        import itertools, queue, types
        def target(n): return {endless}, map(abs, range(n))
    """
    rows = measure_rows(source, "--previews", ladder="3,400")
    assert rows[0]["preview"].endswith("[0, 1, 2]]") and all(get_values(rows, "endless_iterators"))


@pytest.mark.parametrize(
    "target",
    [
        "async def target(n): initialise(); return n",
        "def target(n): initialise(); yield n",
        "def target(n): return [(initialise() for _ in 'x')]",
    ],
)
def test_slow_initialisation_is_not_taken_for_endless_work(target):
    write("slow.py", "import time\nend = time.time() + 1.1\nwhile time.time() < end: pass")
    source = f"def initialise(): import slow\n{target}"
    rows = measure_rows(source, "--max-seconds-per-call=2")
    assert get_values(rows, "endless_iterators") == {""}


def test_the_report_names_an_endless_iterator():
    result = judge_source("import itertools\ndef target(n): return itertools.count()")
    assert "endless_iterators" in result["advisories"]


def test_an_iterator_that_the_call_did_not_create_is_left_alone():
    measure_rows("""
        def fail(): yield 1 / 0
        SHARED = fail()
        def prep(n): return {"stream": fail()}
        def target(x): return [x, x["stream"], SHARED]
    """)


def test_a_closed_cursor_within_a_result_is_not_an_error():
    measure_rows("""
        import sqlite3, types
        def target(n):
            db = sqlite3.connect(":memory:")
            result = types.SimpleNamespace(cursor=db.execute("select 1"))
            db.close()
            return result
    """)


def test_a_generator_that_raises_within_a_result_is_an_error():
    assert not judge_source("def target(n): return [(1 / 0 for _ in 'x')]")["complete"]


def test_searching_a_result_runs_none_of_its_own_code():
    (row,) = measure_rows(
        """
        class Document(dict):
            def values(self): raise AssertionError
        def target(n): return Document(rows=iter("ab"))
        """,
        ladder="4",
    )
    assert row["result_hash"] == hash_result({"rows": ["a", "b"]}, 99)


def test_an_async_prep_and_teardown_are_awaited():
    measure_rows("""
        async def prep(n): return [n]
        def target(items): assert type(items) is list
        async def teardown(items): open("torn down", "w").close()
    """)
    assert Path("torn down").exists()
