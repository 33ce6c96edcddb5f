"""What is measured is the code that was named, and all of its work."""

import shutil
import subprocess
import sys

import pytest
from invoking import judged
from running import bench, rows_of, suite_of
from support import leanbench, results_of, row, series, write

needs_valgrind = pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
INSTALLED = {"PYTHONPATH": "lib/site-packages"}


def write_package(root, answer, regular=True):
    write(f"{root}/pkg/api.py", "from pkg import core\ndef f(n): return core.ANSWER")
    write(f"{root}/pkg/core.py", f"ANSWER = {answer!r}")
    if regular:
        write(f"{root}/pkg/__init__.py", "")


@pytest.mark.parametrize("regular", [True, False], ids=["package", "namespace"])
def test_a_named_files_own_package_wins_over_an_installed_one(regular):
    write_package("lib/site-packages", "installed")
    write_package("src", "checkout", regular)
    suite_of(bench("src/pkg/api.py:f", env=INSTALLED), previews=True)
    assert "installed copy" not in leanbench("suite", "suite.yaml").stdout
    assert {row["preview"] for row in rows_of()} == {"'checkout'"}


def test_a_module_that_resolves_to_an_installed_copy_is_shown_with_its_path(tmp_path):
    write_package("lib/site-packages", "installed")
    suite_of(bench("pkg.api:f", env=INSTALLED))
    path = tmp_path / "lib" / "site-packages" / "pkg" / "api.py"
    assert f"measured: the installed copy, {path}" in leanbench("suite", "suite.yaml").stdout


def test_rows_that_contradict_each_other_are_not_a_pass():
    sizes = (256, 1024, 4096)
    probes = [row(n, n * n, "O(n)", part_of_verdict=False) for n in (2048, 4096)]
    sweep = series(lambda n: 15_000, sizes, complexity="O(n)")
    assert not judged(probes + sweep)["complete"]
    assert judged(probes[1:] + sweep)["complete"]  # one slow row is noise


def counts(**keys):
    suite_of({"complexity": "n", "ladder": [16, 32, 64], **keys}, metric="instructions")
    done = leanbench("suite", "suite.yaml", "--format=json")
    return [summary["median_value"] for summary in results_of(done)[0]["trial_summaries"]]


@needs_valgrind
@pytest.mark.linux
def test_instructions_are_counted_through_a_wrapper_script_and_despite_valgrind_opts():
    write("shim", f'#!/bin/sh\nexec "{sys.executable}" "$@"').chmod(0o755)
    env = {"VALGRIND_OPTS": "--leak-check=full"}
    sizes = [4096, 8000, 16384, 65536, 262144]  # the last is far above the fixed cost of a call
    copy = {"target": "builtins:bytearray", "prep": "lambda n: b'x' * n", "ladder": sizes}
    found = counts(**copy, python="./shim", env=env)
    assert all(
        count / size < 1.1 * found[0] / 4096 for count, size in zip(found, sizes, strict=True)
    )
    assert found[-1] > 4 * found[0]


# In C, since what a shell's loop costs depends on the rest of its script and on its environment.
WORK_THEN = """
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    for (volatile long left = 100000 * atol(words[1]); left; left--);
    if (!strcmp(words[2], "fork") && fork()) wait(NULL);
    if (!strcmp(words[2], "exec")) execlp("sh", "sh", "-c", "exec true", NULL);
}
"""


@needs_valgrind
@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
@pytest.mark.linux
def test_work_is_counted_once_whatever_forks_and_execs_follow():
    subprocess.run(["gcc", "-o", "work", write("work.c", WORK_THEN)], check=True)

    def work(then):
        env = {"VALGRIND_OPTS": "--no"}
        return counts(command=["./work", "{n}", then], ladder=[32], env=env)[0]

    plain = work("exit")
    assert plain > 3_000_000
    assert work("exec") == pytest.approx(plain, rel=0.01)
    assert work("fork") == pytest.approx(plain, rel=0.01)


def test_a_generator_in_a_returned_dataclass_is_run():
    write(
        "t.py",
        """
        import dataclasses
        @dataclasses.dataclass
        class Page:
            rows: object
        def f(n): return Page(bytes(n) for _ in "x")
        """,
    )
    suite_of(bench("t.py:f", ladder=[10**4, 10**5, 10**6], complexity="O(1)"), metric="memory")
    assert results_of(leanbench("suite", "suite.yaml", "--format=json"))[0]["reason"] == "slower"
