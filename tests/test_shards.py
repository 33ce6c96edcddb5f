"""--shard splits a suite, and verdict puts it together again."""

from pathlib import Path

import pytest
from running import bench, layout, rows_of, suite_of
from support import leanbench, write_rows

NAMES = ("sqrt", "log", "exp", "sin", "cos")


@pytest.fixture(autouse=True)
def _suite(_in_scratch_folder):
    suite_of(*(bench(f"math:{name}") for name in NAMES))


def run_shard(shard, output, *flags):
    done = leanbench("suite", "suite.yaml", "--shard", shard, "-o", output, *flags)
    assert done.returncode == 0, done.stderr
    assert "not complete" not in done.stdout
    return rows_of(path=output)


def test_shards_combine_into_the_report_of_a_plain_run():
    plain = leanbench("suite", "suite.yaml")
    second, first = run_shard("2/2", "2.jsonl"), run_shard("1/2", "1.jsonl")
    assert {row["function"] for row in second} == {"log", "sin"}
    assert list(map(list, first + second)) == list(map(list, rows_of()))
    whole = leanbench("verdict", "2.jsonl", "1.jsonl")
    assert layout(whole.stdout) == layout(plain.stdout) != []
    assert "missing" not in whole.stdout
    joined = Path("1.jsonl").read_text() + Path("2.jsonl").read_text()
    assert leanbench("verdict", "-", input=joined).stdout == whole.stdout


def test_a_missing_shard_is_named_and_fails_a_gate():
    run_shard("1/3", "1.jsonl"), run_shard("3/3", "3.jsonl")
    assert "shard 2/3 is missing" in leanbench("verdict", "1.jsonl", "3.jsonl").stdout
    gated = leanbench("verdict", "1.jsonl", "3.jsonl", "--fail-on=slower")
    assert gated.returncode == 1
    assert "FAILED: suite suite: shard 2/3 is missing" in gated.stdout


def test_each_shard_in_a_file_resumes_its_own_run():
    run_shard("1/2", "results.jsonl")
    rows = run_shard("2/2", "results.jsonl", "--resume")
    assert len(rows) == 15
    write_rows(rows[:8] + rows[9:])
    again = run_shard("1/2", "results.jsonl", "--resume")
    assert len(again) == 15 and again[-1]["run_id"] == rows[0]["run_id"]


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "6/6"])
def test_an_impossible_or_empty_shard_is_refused(shard):
    done = leanbench("suite", "suite.yaml", "--shard", shard)
    assert done.returncode == 2
    assert shard in done.stderr
