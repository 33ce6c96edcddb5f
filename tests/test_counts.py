"""Counted costs, from suites and the command line."""

import re
import sys

import pytest
from invoking import invoke
from running import suite_of
from support import leanbench, results_of, write

APP = """
    queries = []
    def fetch(): queries.append(1)
    def total(): return len(queries)
    def view(n):
        for _ in range(n): fetch()
    def pair(n): return n, n
    def both(a, b): view(a + b)
"""


def medians(*command):
    (result,) = results_of(leanbench(*command, "--ladder=8,32,128", "--format=json"))
    assert result["metric"] == "count"
    return [summary["median_value"] for summary in result["trial_summaries"]]


@pytest.mark.parametrize(("key", "name"), [("calls", "app.py:fetch"), ("counter", "app.py:total")])
def test_a_count_is_a_suite_key_and_a_flag(key, name):
    write("app.py", APP)
    suite_of({"target": "app.py:both", "prep": "app.py:pair", key: name})
    assert medians("suite", "suite.yaml") == [16, 64, 256]
    assert medians("run", "app.py:view", f"--{key}={name}") == [8, 32, 128]


def test_a_self_timed_program_can_print_a_count():
    command = [sys.executable, "-c", "print('{\"count\": {n}0}')"]
    suite_of({"command": command, "selfTimed": True}, metric="count")
    assert medians("suite", "suite.yaml") == [80, 320, 1280]


def test_a_counter_that_never_moves_is_an_error():
    write("app.py", APP)
    done = leanbench("run", "app.py:pair", "--calls=app.py:fetch", "--complexity=O(1)")
    assert done.returncode == 2 and "the counter never moved" in done.stdout


def test_a_count_needs_something_to_count():
    done = invoke("run", "math:sqrt", "--metric=count")
    assert done.status == 2 and "count needs 'calls', 'counter'" in done.err


def test_the_line_to_blame_is_the_projects_own_though_its_folder_holds_the_libraries():
    library = "def execute(listener):\n    listener()\n"
    write("venv/site-packages/orm.py", library)
    write(
        "app.py",
        """
        import os, sys; sys.path.append(os.path.abspath("venv/site-packages"))
        import orm
        queries = []
        def listen(): queries.append(1)
        def total(): return len(queries)
        def view(n):
            for _ in range(n):
                orm.execute(listen)
        """,
    )
    done = leanbench("run", "app.py:view", "--counter=app.py:total", "--complexity=O(1)")
    assert re.search(r"grows: .*app.py:\d+: orm.execute", done.stdout)


@pytest.mark.parametrize(
    "body",
    [
        "list(POOL.map(lambda _: fetch(), range(n)))",
        "return load_in_threads(n)",
    ],
)
def test_calls_in_threads_that_already_exist_are_counted(body):
    source = f"""
    import asyncio, concurrent.futures
    POOL = concurrent.futures.ThreadPoolExecutor(1)
    async def load_in_threads(n): return [await asyncio.to_thread(fetch) for _ in range(n)]
    def load(n): {body}
    """
    write("app.py", APP + source)
    assert medians("run", "app.py:load", "--calls=app.py:fetch") == [8, 32, 128]


@pytest.mark.parametrize("flag", ["--calls=app.py:fetch", "--counter=app.py:total"])
@pytest.mark.posix  # Wine keeps no totals of a job
def test_a_count_that_worker_processes_would_hide_is_an_error(flag):
    source = """
    import concurrent.futures
    def load(n):
        fetch()
        with concurrent.futures.ProcessPoolExecutor(1) as pool: pool.submit(view, n).result()
    """
    write("app.py", APP + source)
    process = leanbench("run", "app.py:load", flag, "--complexity=O(1)", "--ladder=8,32,128")
    assert process.returncode == 2 and "in other processes" in process.stdout


def test_the_line_to_blame_may_be_in_a_function_that_a_library_calls():
    write("venv/site-packages/client.py", "def get(view, n):\n    view(n)\n")
    source = """
    import os, sys; sys.path.append(os.path.abspath("venv/site-packages"))
    import client
    def request(n): client.get(view, n)
    """
    write("app.py", APP + source)
    process = leanbench("run", "app.py:request", "--calls=app.py:fetch", "--complexity=O(1)")
    assert re.search(r"grows: .*app.py:5: for _ in range\(n\): fetch", process.stdout)
