"""Results files after crashes, editors and other tools, and the choice of runs in them."""

import codecs
import gzip
import json
import shutil
import subprocess
from pathlib import Path

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invoking import invoke, replay
from support import leanbench, row, series, write_rows

from leanbench.results.reader import ResultsFile
from leanbench.results.row import BLANK, CONFIG, ENV


def run(run_id="run-a", started=0, **keys):
    env = ENV | {"timestamp_unix_ms": started}
    return series(lambda n: 10 * n, (8, 32, 128), run_id=run_id, env=env, **keys)


ROWS = [
    *run(function="één\u2028", benchmark_count=2),
    row(64, None, function="two", benchmark_index=1, benchmark_count=2, trial_index=1),
    *run(function="two", benchmark_index=1, benchmark_count=2),
]
LINES = [orjson.dumps(one) + b"\n" for one in ROWS]
WHOLE = b"".join(LINES)


def verdict(content, *flags):
    Path("file.jsonl").write_bytes(content)
    return invoke("verdict", "file.jsonl", *flags)


def shown(*args):
    results = invoke("verdict", *args, "--format", "json").results
    return [(result["run_id"], result["function"]) for result in results]


HARMLESS = {
    "BOM": codecs.BOM_UTF8 + WHOLE,
    "BOMs of joined files": b"".join(codecs.BOM_UTF8 + line for line in LINES),
    "CRLF": WHOLE.replace(b"\n", b"\r\n"),
    "blank lines": b"\n" + WHOLE.replace(b"\n", b"\n \n\n"),
    "no last newline": WHOLE.rstrip(),
    "joined without a newline": WHOLE.replace(b"\n", b"", 2),
    "reversed": b"".join(reversed(LINES)),
    "interleaved": b"".join(LINES[::2] + LINES[1::2]),
    "twice": WHOLE * 2,
    "unknown keys": WHOLE.replace(b'"kind"', b'"extra":[1],"kind"'),
    "a dropped column": WHOLE.replace(b'"preview":"",', b""),
    "integers as floats": WHOLE.replace(b'"param":8,', b'"param":8.0,'),
    "nulls as zeros": WHOLE.replace(b":null", b":0"),
}


@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_gives_the_same_report_without_warnings(change):
    assert HARMLESS[change] != WHOLE
    assert verdict(HARMLESS[change]) == verdict(WHOLE)


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize("flags", [[], ["-c"], ["-S"], ["-cS"], ["--tab"], ["-a"]], ids=str)
def test_a_file_rewritten_by_jq_gives_the_same_report(flags):
    rewritten = subprocess.check_output(["jq", *flags, "."], input=WHOLE)
    assert verdict(rewritten) == verdict(WHOLE)


def test_standard_input_gives_the_same_report():
    assert leanbench("verdict", "-", input=WHOLE.decode()).stdout == verdict(WHOLE).out


def test_a_run_split_over_files_is_whole_again():
    parts = write_rows(ROWS[1::2], "odd.jsonl"), write_rows(ROWS[::2], "even.jsonl")
    assert invoke("verdict", *parts) == verdict(WHOLE)


def test_a_file_filtered_by_benchmark_replays():
    done = replay(ROWS[3:], "--format", "json")
    assert done.status == 0 and done.results == verdict(WHOLE, "--format", "json").results[1:]


@pytest.mark.parametrize(
    "junk", [LINES[0][:99] + b"\n", LINES[0][:99], b"{\n", b"\0\xff\n", b"[1]\n", b'{"a": 1}\n']
)
def test_a_bad_line_is_named_and_costs_no_row(junk):
    done = verdict(b"".join([*LINES[:2], junk, *LINES[2:]]))
    assert (done.status, done.out) == verdict(WHOLE)[:2]
    assert "file.jsonl:3: skipped" in done.err and done.err.count("\n") == 1


@pytest.mark.parametrize(
    "damage",
    [{"param": "8"}, {"param": 1e300}, {"value": None}, {"value": -1.0}, {"status": "fine"}],
    ids=str,
)
def test_a_row_with_an_impossible_value_is_named_and_skipped(damage):
    done = replay([*ROWS, ROWS[0] | damage])
    assert done.out == verdict(WHOLE).out and "results.jsonl:8: skipped a row" in done.err


def test_damaged_settings_in_one_row_do_not_cost_the_report():
    damaged = ROWS[0] | {"config": CONFIG | {"slope_tolerance": "wide"}}
    assert replay([*ROWS[1:], damaged]).out == verdict(WHOLE).out


def test_warnings_are_bounded():
    assert verdict(WHOLE + b"junk\n" * 500).err.count("\n") == 21


REFUSED = {
    "holds no valid leanbench row": b"",
    "file.jsonl:1: skipped a torn": LINES[0][:50],
    "file.jsonl:8: schema_version 2 is too new": WHOLE + b'{"schema_version": 2}',
    "file.jsonl:8: a row can be at most 1 MB": WHOLE + b"x" * (2 << 20),
    "is UTF-16": WHOLE.decode().encode("utf-16"),
    "is compressed; pipe it in: gunzip": gzip.compress(WHOLE),
    "is UTF-16; save": WHOLE.decode().encode("utf-16-le"),
    "is one JSON array": json.dumps(ROWS, indent=2).encode(),
    "import it first": b'{"export_schema_version": 1, "results": []}',
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_file_that_cannot_be_replayed_is_refused_with_its_cause(cause):
    done = verdict(REFUSED[cause])
    assert (done.status, done.out) == (2, "") and cause in done.err


@pytest.mark.parametrize("path", ["missing.jsonl", "."])
def test_a_path_that_cannot_be_read_is_named(path):
    done = invoke("verdict", path)
    assert done.status == 2 and f"error: {path}: " in done.err


def test_the_latest_run_of_each_suite_replays_and_runs_are_never_pooled():
    path = write_rows(run("new", 3) + run("old", 1) + run("other", 2, suite="other"))
    assert shown(path) == [("other", "bench"), ("new", "bench")]
    assert "1 earlier run left out" in invoke("verdict", path).err
    assert shown(path, "--run", "old") == [("old", "bench")]
    assert [run_id for run_id, _ in shown(path, "--all-runs")] == ["old", "other", "new"]
    assert "did you mean 'other'" in invoke("verdict", path, "--run", "othr").err


def test_each_file_gives_its_own_latest_run():
    paths = write_rows(run("old", 1), "old.jsonl"), write_rows(run("new", 2), "new.jsonl")
    assert shown(*paths) == [("old", "bench"), ("new", "bench")]


def test_shards_combine_and_a_missing_one_fails_a_gate():
    first, second = (
        run(name, 2 - i, function=name, shard=f"{i + 1}/2", benchmark_index=i, benchmark_count=2)
        for i, name in enumerate("ab")
    )
    assert shown(write_rows(second + first)) == [("a", "a"), ("b", "b")]
    assert replay(second + first, "--fail-on", "slower").status == 0
    done = replay(first, "--fail-on", "slower")
    assert done.status == 1 and "shard 2/2 is missing" in done.out


def test_tags_and_filters_select_from_rows():
    path = write_rows(run(function="merge", tags="sort,fast") + run(function="fib"))
    assert shown(path, "--tag", "fast") == shown(path, "--filter", "erg") == [("run-a", "merge")]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.integers(0, len(LINES) - 1), st.integers(-3, 3) | st.integers(0, len(LINES[0])))
def test_a_file_cut_at_any_byte_keeps_its_whole_rows(line, offset):
    cut = WHOLE[: max(0, len(b"".join(LINES[:line])) + offset)]
    Path("cut.jsonl").write_bytes(cut)
    runs = ResultsFile("cut.jsonl", lambda warning: None, may_be_empty=True).runs
    found = [one for run in runs for series in run.series.values() for one in series.rows()]
    assert found == [one for one, line in zip(ROWS, LINES, strict=True) if line[:-1] in cut]


PLACES = [(key,) for key in BLANK] + [("config", k) for k in CONFIG] + [("env", k) for k in ENV]
ODD = [None, True, 0, -1, 2**64 - 1, 0.0, 0.5, 1e308, -1e308, "", "x", "fixed", "cap", [], [{}], {}]
FLAGS = [[], ["--format=json", "--auto-fit"], ["--metric=cpu"], ["--complexity=n^2"]]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.sampled_from(PLACES), st.sampled_from(ODD), st.slices(len(ROWS)), st.sampled_from(FLAGS))
def test_no_value_in_any_key_gives_a_traceback(place, value, which, flags):
    rows = json.loads(json.dumps(ROWS))
    for one in rows[which]:
        (one[place[0]] if place[1:] else one)[place[-1]] = value
    assert replay(rows, *flags).status in (0, 1, 2)


def test_damage_in_the_middle_of_a_row_that_looks_like_its_neighbours_is_named():
    lines = [orjson.dumps(one) + b"\n" for one in series(lambda n: n)]
    lines[2] = lines[2][:300] + lines[2][310:].replace(b'"status":', b'"status"')
    lines[4] = lines[4][:400]  # and the next row follows it on the same line
    Path("results.jsonl").write_bytes(b"".join(lines))
    warnings = []
    (run,) = ResultsFile("results.jsonl", warnings.append).runs
    assert [one["param"] for one in run.series["bench"].rows()] == [16, 32, 128, 512, 1024, 2048]
    assert sorted(warning.split(": ")[0] for warning in warnings) == [
        "results.jsonl:3",
        "results.jsonl:5",
    ]


def test_shards_from_different_commits_fail_a_gate():
    def shard(number, commit):
        keys = {"shard": f"{number}/2", "benchmark_count": 2, "function": f"b{number}"}
        return series(lambda n: n, run_id=f"run-{number}", env=ENV | {"git_commit": commit}, **keys)

    for later, status in (("abc", 0), ("def", 1)):
        write_rows(shard(1, "abc") + shard(2, later))
        assert leanbench("verdict", "results.jsonl", "--fail-on=slower").returncode == status


def test_a_file_saved_by_pandas_replays_though_its_formula_and_name_became_numbers():
    pandas = pytest.importorskip("pandas")
    path = write_rows(series(lambda n: 50, complexity="1", function="7"))
    expected = invoke("verdict", path)
    pandas.read_json(path, lines=True).to_json(path, orient="records", lines=True)
    assert '"complexity":1,' in path.read_text() and invoke("verdict", path) == expected
