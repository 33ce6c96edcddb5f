"""Results that a release wrote, with the report that it gave on them."""

import json
from pathlib import Path

import pytest
from invoking import invoke
from support import stored_rows

import leanbench

FOLDER = Path(__file__).parent / "released"
each_release = pytest.mark.parametrize("release", ["schema-1", "0.2.0"])


@each_release
def test_every_row_opens_whole(release):
    read = list(leanbench.read_rows(FOLDER / f"{release}.jsonl"))
    stored = stored_rows(FOLDER / f"{release}.jsonl")
    assert [{key: row[key] for key in old} for row, old in zip(read, stored, strict=True)] == stored


def parse_results(text):
    """C libraries differ in the last digit of exp and log."""
    return json.loads(text, parse_float=lambda number: f"{float(number):.10g}")["results"]


@each_release
def test_a_file_replays_to_the_verdicts_that_it_gave(release):
    done = invoke("verdict", FOLDER / f"{release}.jsonl", "--format=json")
    recorded = parse_results((FOLDER / f"{release}.verdict.json").read_text("utf-8"))
    for result, old in zip(parse_results(done.out), recorded, strict=True):
        same = old.keys() - {"ranking"}  # models that would pass now come first
        assert {key: result[key] for key in same} == {key: old[key] for key in same}
