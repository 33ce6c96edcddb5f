"""--resume measures what is missing, and starts again what no longer matches."""

import os
import sys
from pathlib import Path

import pytest
from running import bench, held_run, rows_of, suite_of, write_targets
from support import leanbench, results_of, stored_rows, write, write_rows

from leanbench.measure import sources
from leanbench.suite.load import benchmarks_without_suite


def resume(*flags):
    return leanbench("suite", "suite.yaml", "--resume", *flags)


def cut_short():
    """As if the run had been killed before its last row."""
    write_rows(rows_of()[:-1])


def steps():
    return [(row["function"], row["attempt"], row["param"]) for row in rows_of()]


def ladder(name, attempt=0):
    return [(name, attempt, size) for size in (16, 32, 64)]


def test_a_killed_run_is_unfinished_until_it_is_resumed():
    write_targets()
    suite_of(bench("fine"), bench("held"), bench("math:sqrt"))
    with held_run("suite", "suite.yaml") as runner:
        runner.kill()
    before = Path("results.jsonl").read_bytes()
    gated = leanbench("verdict", "results.jsonl", "--fail-on=slower")
    assert gated.returncode == 1
    assert "not complete: interrupted" in gated.stdout
    done = resume()
    assert (done.returncode, done.stderr) == (0, "")
    assert Path("results.jsonl").read_bytes().startswith(before)
    assert steps() == ladder("fine") + ladder("held") + ladder("sqrt")
    assert len({row["run_id"] for row in rows_of()}) == 1
    assert done.stdout == leanbench("verdict", "results.jsonl").stdout
    assert "not complete" not in done.stdout


def test_resuming_starts_a_run_if_there_is_none_or_it_is_finished():
    suite_of(bench("math:sqrt"))
    first, second = resume(), resume()
    assert "starting a new one" in first.stderr and "starting a new one" in second.stderr
    assert steps() == ladder("sqrt") * 2 and len({row["run_id"] for row in rows_of()}) == 2


def test_a_run_that_is_being_measured_cannot_be_resumed():
    write_targets()
    suite_of(bench("held"))
    with held_run("suite", "suite.yaml", "--resume"):
        second = resume()
    assert second.returncode == 2 and "being measured by another process" in second.stderr
    assert steps() == ladder("held")[:1]


def test_a_script_that_a_command_names_is_followed_to_its_imports():
    write("main.py", "import algo"), write("algo.py", "")
    suite_of({"command": [sys.executable, "main.py", "{n}"], "name": "c", "ladder": [16, 32]})
    resume(), cut_short()
    write("algo.py", "NEW = 1")
    assert "started again on --resume" in resume().stdout


@pytest.mark.parametrize("torn", [0, 1, 2])
def test_a_torn_row_is_measured_again(torn):
    suite_of(bench("math:sqrt"))
    resume()
    lines = Path("results.jsonl").read_bytes().splitlines(keepends=True)[: max(2, torn + 1)]
    lines[torn] = lines[torn][:200] + b"\n" * (torn < 1)
    Path("results.jsonl").write_bytes(b"".join(lines))
    done = resume("--format=json")
    assert f"results.jsonl:{torn + 1}" in done.stderr
    assert sorted(steps()) == ladder("sqrt")
    assert results_of(done)[0]["complete"]


FILES = {
    "shop/__init__.py": "",
    "shop/prices.py": "import rates\nimport os",
    "shop/till/__init__.py": "",
    "shop/till/sums.py": "from .. import prices\nimport os; import helper\ndef f(n): pass",
    "helper.py": "import deeper",
    "deeper.py": "",
    "rates.py": "",
}


@pytest.mark.parametrize(
    "changed", ["shop/till/sums.py", "shop/prices.py", "deeper.py", "rates.py"]
)
def test_changed_code_starts_its_benchmark_again(changed):
    for name, source in FILES.items():
        write(name, source)
    suite_of(bench("shop/till/sums.py:f"), bench("math:sqrt"))
    resume(), cut_short()
    write(changed, FILES[changed] + "\nNEW = 1")
    restarted, kept = results_of(resume("--format=json"))
    assert steps() == ladder("f") + ladder("sqrt")[:2] + ladder("f", 1) + ladder("sqrt")[2:]
    assert "restarted" in restarted["advisories"] and "restarted" not in kept["advisories"]
    assert [summary["ok_count"] for summary in restarted["trial_summaries"]] == [1, 1, 1]


def test_a_touched_or_unrelated_file_changes_nothing():
    write_targets()
    suite_of(bench("fine"))
    resume(), cut_short()
    os.utime("targets.py", (1, 1))
    write("unrelated.py", "")
    resume()
    assert steps() == ladder("fine")


@pytest.mark.parametrize(
    ("line", "followed"),
    [
        ("import os, era as e", True),
        ("import os, \\\n    era", True),
        ("from era.dates import today", True),
        ("try: from era import *\nexcept ImportError: pass", True),
        ("import operator, os.era", False),
        ("from .era import today", False),
        ("IMPORTANT = 'an important era, far from era'", False),
    ],
)
def test_a_packages_imports_are_followed_without_parsing_it(monkeypatch, line, followed):
    for name, source in (FILES | {"shop/stock.py": line, "era.py": ""}).items():
        write(name, source)
    parsed = []
    monkeypatch.setattr(sources, "_parse_imports", lambda file, _: parsed.append(file) or set())
    found = sources.find_source_files(
        *benchmarks_without_suite({"target": "shop/till/sums.py:f"}, {})
    )
    assert (os.path.abspath("era.py") in found) == followed
    assert [os.path.basename(file) for file in parsed if "shop" in file] == ["sums.py"]


def test_changed_settings_start_it_again():
    suite_of(bench("math:sqrt"))
    resume(), cut_short()
    assert "started again on --resume" in resume("--cache-mode=cold").stdout
    assert steps() == ladder("sqrt")[:2] + ladder("sqrt", attempt=1)


def test_another_host_starts_it_again():
    suite_of(bench("math:sqrt"))
    resume()
    first = stored_rows()[0]
    write_rows([first | {"env": first["env"] | {"hostname": "elsewhere"}}])
    assert "started again on --resume" in resume().stdout
    assert steps()[1:] == ladder("sqrt", attempt=1)


def test_another_selection_is_another_run():
    suite_of(bench("math:sqrt"), bench("math:log"))
    resume(), cut_short()
    assert "no run has this selection" in resume("--filter=log").stderr
