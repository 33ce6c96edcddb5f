"""The pytest plugin, in test runs of its own."""

import subprocess
import sys

import pytest
from invoking import invoke
from support import write

TESTS = """
    import leanbench, pytest

    def fetch(): pass

    def view(n):
        for _ in range(n):
            fetch()

    @pytest.mark.parametrize("claim", ["O(n)", "O(1)"])
    def test_view(claim):
        leanbench.assert_complexity(view, claim, calls=fetch, ladder=[8, 32, 128])

    def test_other(): pass
"""


def run_pytest(*flags, source=TESTS):
    write("test_app.py", source)
    plugin = ["-p", "no:leanbench", "-p", "leanbench.pytest_plugin"]  # installed or not
    argv = [sys.executable, "-m", "pytest", *plugin, "--tb=no", *flags]
    return subprocess.run(argv, capture_output=True, encoding="utf-8").stdout


@pytest.mark.parametrize("workers", [0, 2])
def test_a_failure_gives_its_cause_in_one_line_and_rows_replay(workers):
    pytest.importorskip("xdist")
    report = run_pytest(f"-n{workers}", "--leanbench-output", "rows.jsonl")
    assert "test_view[O(1)]  counts more than O(1) at test_app.py:7: fetch()" in report
    assert "FAILED test_app.py::test_view[O(1)] - counts more than O(1) at" in report
    assert "1 of 2 claims hold" in report and "1 failed, 2 passed" in report
    replayed = invoke("verdict", "rows.jsonl", "--format=json").results
    assert sorted((result["function"], result["reason"]) for result in replayed) == [
        ("test_app.py::test_view[O(1)]", "slower"),
        ("test_app.py::test_view[O(n)]", ""),
    ]


def test_claims_can_be_skipped():
    assert "1 passed, 2 skipped" in run_pytest("--leanbench-skip")


@pytest.mark.py315
def test_the_plugin_imports_next_to_nothing():
    code = "import sys, leanbench.pytest_plugin; print(*sorted(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = [name.partition(".")[2] for name in loaded if name.startswith("leanbench.")]
    assert ours == ["pytest_plugin", "startup_state", "test_context", "version"]


def test_tests_that_give_one_name_keep_their_own_results():
    run_pytest(
        "--leanbench-output=rows.jsonl", source=TESTS.replace("calls=", "name='view', calls=")
    )
    replayed = invoke("verdict", "rows.jsonl", "--format=json").results
    assert sorted(result["reason"] for result in replayed) == ["", "slower"]


def test_a_claim_in_a_subtest_counts_once():
    source = """
        import leanbench
        def test_sizes(subtests):
            for width in range(1, 4):
                with subtests.test(width=width):
                    leanbench.assert_complexity(
                        lambda n: bytes(n * width), "O(n)", metric="memory", ladder="4e3,8e3,2e4"
                    )
    """
    assert "3 of 3 claims hold" in run_pytest(source=source)
