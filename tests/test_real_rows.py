"""The rows of real runs: their schema, their replay, and the tools that read them."""

import json
import runpy
import shutil
import subprocess
import sys

import pytest
from invoking import invoke
from jsonschema import Draft202012Validator
from support import ROOT, leanbench, stored_rows, write, write_suite

SCHEMA = json.loads((ROOT / "schemas" / "result.schema.json").read_bytes())
CODE = """
    def total(n, step=1):
        return sum(range(0, n, step))

    def fragile(n):
        if n > 2:
            raise ValueError("too large")
"""


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """A file of two runs whose suites are gone, and the report of each."""
    folder = tmp_path_factory.mktemp("measured")
    sources = folder / "sources"
    write(sources / "code.py", CODE)
    # Over a hundred plain rows first, since some readers guess their columns from those.
    plain = {"target": "code.py:total", "ladder": list(range(2, 112))}
    tagged = {"name": "0012", "tags": ["a"], "args": {"step": 2}, "where": {"outerTrials": 2}}
    others = [
        plain | tagged | {"ladder": [10, 100, 1000], "complexity": "n log n"},
        {"target": "code.py:fragile", "ladder": "doubling", "complexity": "O(1)"},
        {
            "name": "once",
            "command": [sys.executable, "-c", ""],
            "fixed": True,
            "where": {"repeats": 2},
        },
    ]
    suites = (
        write_suite(plain, path=sources / "a.yaml"),
        write_suite(*others, path=sources / "b.yaml"),
    )
    reports = [leanbench("suite", suite, cwd=folder).stdout for suite in suites]
    shutil.rmtree(sources)
    return folder / "results.jsonl", reports


def test_rows_match_the_published_schema(measured):
    rows = stored_rows(measured[0])
    assert {row["status"] for row in rows} == {"ok", "error"}
    for row in rows[100:]:
        Draft202012Validator(SCHEMA).validate(row)
    assert all(list(row) == SCHEMA["required"] for row in rows)


def test_each_key_has_one_type(measured):
    rows = stored_rows(measured[0])
    for key in rows[0]:
        assert len({type(row[key]) for row in rows} - {type(None)}) == 1, key
    failed = [row for row in rows if row["status"] != "ok"]
    assert {(row["value"], row["per_call_nanos"]) for row in failed} == {(None, None)}


def test_a_replay_prints_the_report_of_the_run(measured):
    path, reports = measured
    run_ids = dict.fromkeys(row["run_id"] for row in stored_rows(path))
    assert [invoke("verdict", path, "--run", run_id).out for run_id in run_ids] == reports


def with_pandas(path):
    return pytest.importorskip("pandas").read_json(path, lines=True).to_dict("records")


def with_polars(path):
    return pytest.importorskip("polars").read_ndjson(path).to_dicts()


def with_duckdb(path):
    table = pytest.importorskip("duckdb").sql(f"select * from '{path}'")
    return [dict(zip(table.columns, values, strict=True)) for values in table.fetchall()]


def with_jq(path):
    if not shutil.which("jq"):
        pytest.skip("needs jq")
    return json.loads(subprocess.check_output(["jq", "-s", ".", path]))


@pytest.mark.parametrize("read", [with_pandas, with_polars, with_duckdb, with_jq])
def test_other_tools_read_the_file_with_their_defaults(measured, read):
    rows, found = stored_rows(measured[0]), read(measured[0])
    assert found[-1].keys() == rows[-1].keys()
    for key in ("function", "run_id", "param", "status", "error", "tags", "args", "result_hash"):
        assert [row[key] for row in found] == [row[key] for row in rows]
    values = [row["value"] for row in found if row["status"] == "ok"]
    assert values == pytest.approx([row["value"] for row in rows if row["status"] == "ok"])


def test_generated_files_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts" / "generate.py"))["generated"]():
        assert path.read_text(encoding="utf-8") == text, "run scripts/generate.py"
