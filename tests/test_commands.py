"""Commands, self-timed programs, lean-bench executables and fixed problems."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, leanbench, results_of, stored_rows, write, write_suite

pytestmark = pytest.mark.posix


def run(benchmark, *flags):
    suite = write_suite({"ladder": [4, 8]} | benchmark if "fixed" not in benchmark else benchmark)
    return leanbench("suite", suite, *flags), stored_rows()


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def test_placeholders_are_filled_and_other_braces_stay():
    _, rows = run(
        {
            "setup": ["sh", "-c", "seq {n} > {dir}/lines"],
            "command": "awk '{sum += $1} END {print sum, \"{label}\"}' {dir}/lines",
            "args": {"label": "total; $(x)"},
            "where": {"previews": True},
        }
    )
    assert [row["preview"] for row in rows] == ["10 total; $(x)\n", "36 total; $(x)\n"]
    assert rows[0]["result_hash"] != rows[1]["result_hash"]


def test_every_run_gets_its_own_set_up():
    _, rows = run({"setup": "touch {dir}/{n}", "command": "rm {dir}/{n}"})
    assert {row["status"] for row in rows} == {"ok"}


def test_start_up_is_taken_off():
    _, rows = run({"command": ["sh", "-c", "sleep 0.05; test {n} = 1 || sleep 0.{n}"]})
    for row in rows:
        assert row["value"] == row["total_nanos"] - row["waited_nanos"] - row["start_up_nanos"]
        assert row["signal_floor_nanos"] > 0 and row["start_up_nanos"] > 0


def test_a_command_that_never_outgrows_its_start_up_is_below_the_floor():
    _, rows = run({"command": "echo {n}", "where": {"signalFloorMultiplier": 1e6}})
    assert all(row["signal_floor_nanos"] > 0 and row["below_signal_floor"] for row in rows)


def test_a_non_zero_exit_is_an_error_row_with_the_end_of_standard_error():
    done, rows = run({"command": ["sh", "-c", "seq 9999 >&2; echo broke at {n} >&2; exit 3"]})
    assert done.returncode == 2 and "broke at 4" in done.stdout
    assert rows[0]["error"].startswith("exited with status 3") and len(rows[0]["error"]) < 2100


def test_a_command_that_hangs_is_stopped_at_the_cap():
    script = "test {n} -lt 8 || sleep 600"
    _, rows = run({"command": ["sh", "-c", script], "where": {"maxSecondsPerCall": 0.5}})
    assert [row["status"] for row in rows] == ["ok", "killed_at_cap"]


def test_a_self_timed_command_is_judged_on_what_it_prints():
    line = '{"inner_repeats": 2, "total_nanos": {n}000000, "mode": "{cache_mode} {target_nanos}"}'
    benchmark = {"command": ["printf", "%s\\n", "noise", line, "more"], "selfTimed": True}
    done, rows = run(benchmark | {"complexity": "n", "ladder": [4, 8, 16]}, "--format=json")
    assert [row["value"] for row in rows] == [2e6, 4e6, 8e6]
    assert results_of(done)[0]["reason"] == ""


def test_a_self_timed_command_that_prints_no_timing_is_told_so():
    _, rows = run({"command": "echo {n}", "selfTimed": True})
    assert "inner_repeats and total_nanos" in rows[0]["error"]


def lean_program(body):
    script = f"#!{sys.executable}\nimport json, sys, time\nif sys.argv[1] == '_child':\n {body}"
    write("program", script).chmod(0o755)
    return {"leanBench": "./program", "target": "Demo.f"}


def test_a_lean_programs_slow_prep_is_not_a_slow_call():
    program = lean_program(
        "time.sleep(0.4); print(json.dumps(dict(inner_repeats=1, total_nanos=9000)))"
    )
    _, rows = run(program | {"where": {"maxSecondsPerCall": 0.1}})
    assert [row["value"] for row in rows] == [9000, 9000]


def test_a_lean_programs_own_error_is_shown():
    line = "dict(inner_repeats=0, total_nanos=0, status='error', error='no such thing')"
    done, rows = run(lean_program(f"print(json.dumps({line})); sys.exit(1)"))
    assert done.returncode == 2 and rows[0]["error"] == "no such thing"


def test_a_lean_program_that_fails_after_an_ok_row_is_an_error():
    _, rows = run(lean_program("print(json.dumps(dict(inner_repeats=1, total_nanos=9))); exit(3)"))
    assert rows[0]["error"].startswith("exited with status 3")


@pytest.mark.parametrize(("inherited", "status"), [(True, "ok"), (False, "error")])
def test_a_kernel_profile_is_never_a_measurement(monkeypatch, inherited, status):
    variable = "LEAN_BENCH_PROFILE_KERNEL"
    line = f"dict(inner_repeats=1, total_nanos=9000, profile_kernel='{variable}' in os.environ)"
    monkeypatch.setenv(variable, "1")
    program = lean_program(f"import os; print(json.dumps({line}))")
    _, rows = run(program | {"env": {} if inherited else {variable: "1"}})
    assert (rows[0]["status"], "profile_kernel" in rows[0]["error"]) == (status, not inherited)


def test_a_lean_program_gets_an_env_json_with_the_required_keys():
    run(lean_program("open('env', 'w').write(sys.argv[sys.argv.index('--env-json') + 1])"))
    strings = "lean_version lean_toolchain platform_target os exe_name lean_bench_version"
    expected = dict.fromkeys([*strings.split(), "timestamp_iso"], str) | {"timestamp_unix_ms": int}
    env = json.loads(Path("env").read_text())
    assert {key: type(value) for key, value in env.items()} == expected


def test_a_fixed_command_is_warmed_up_once_and_then_repeated():
    command = ["sh", "-c", "echo x >> log; echo same"]
    done, rows = run({"command": command, "fixed": True, "where": {"repeats": 3}}, "--format=json")
    assert Path("log").read_text() == "x\n" * 4
    assert [row["trial_index"] for row in rows] == [0, 1, 2]
    (result,) = results_of(done)
    assert done.returncode == 0 and result["verdict"] is None and result["hashes_agree"]
    assert result["median_nanos"] == sorted(row["value"] for row in rows)[1]


@pytest.mark.parametrize(
    ("target", "where", "status"),
    [
        ("lambda: 1", {}, 0),
        ("lambda: os.getpid()", {}, 1),
        ("lambda: 1", {"expectedHash": "0x1234"}, 1),
        ("lambda: 1 / 0", {}, 2),
    ],
)
def test_a_fixed_problem_must_give_one_and_the_expected_result(target, where, status):
    done, rows = run({"target": target, "fixed": True, "where": {"repeats": 2} | where})
    assert (done.returncode, len(rows)) == (status, 2)


def test_each_axis_gets_its_sizes_by_keyword():
    benchmark = {"name": "f", "target": "lambda m, n: [n, m]", "args": {"n": 3, "m": 5}}
    _, rows = run(benchmark | {"vary": ["n", "m"], "ladder": [8], "where": {"previews": True}})
    previews = {row["function"]: row["preview"] for row in rows}
    assert previews == {"f[n]": "[8, 5]", "f[m]": "[3, 8]", "f[all]": "[8, 8]"}


@pytest.mark.parametrize(
    "suite",
    [
        *("sorting", "fib", "fixed", "lean", "sizes", "memory"),
        pytest.param("commands", marks=[needs("gcc"), needs("node")]),
        pytest.param("self-timed", marks=[needs("gcc"), needs("node")]),
    ],
)
def test_the_example_suites_run(suite):
    flags = ["--ladder=16,20", "--outer-trials=1", "--signal-floor-multiplier=1"]
    done = leanbench("suite", ROOT / "configs" / f"{suite}.yaml", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {row["status"] for row in stored_rows()} == {"ok"}


def test_a_command_that_hangs_below_its_floor_is_still_measured():
    script = "test {n} -ge 4 || sleep 600"
    _, rows = run({"command": ["sh", "-c", script], "where": {"maxSecondsPerCall": 0.5}})
    assert [row["status"] for row in rows] == ["ok", "ok"]


def test_runaway_output_is_stopped():
    script = "test {n} -lt 4 || (truncate -s 1G /dev/stdout; sleep 600)"
    _, rows = run({"command": ["sh", "-c", script]})
    assert rows[0]["error"] == "printed more than 512 MB"


def test_a_version_in_a_matrix_stays_as_typed():
    write(
        "suite.yaml",
        "benchmarks:\n- command: echo python{v}\n  fixed: true\n  matrix: {v: [3.9, 3.10]}",
    )
    leanbench("suite", "suite.yaml", "--previews", "--repeats=1")
    found = [(row["function"], row["preview"]) for row in stored_rows()]
    assert found == [("echo[v=3.9]", "python3.9\n"), ("echo[v=3.10]", "python3.10\n")]


def test_init_reads_wrapped_formulas_notes_and_quoted_names_from_a_lean_program():
    listing = (
        "registered benchmarks:\n"
        "  A.wrapped    expected complexity: n * n *\n  Nat.log2 (n + 1)  [big, slow]\n"
        "  A.opaque    expected complexity: n  (no Hashable)  [x]\n"
        "  A.«with space»    expected complexity: n  (no Hashable)\n"
        "  A.once    [fixed] repeats=3  (no Hashable)\n"
    )
    write("lean", f"#!/bin/sh\ncat <<'END'\n{listing}END").chmod(0o755)
    leanbench("init", "suite.yaml", "--lean-bench", "lean")
    listed = json.loads(leanbench("list", "suite.yaml", "--format=json").stdout)["benchmarks"]
    assert [(one["name"], one["complexity"], one["tags"]) for one in listed] == [
        ("A.wrapped", "n * n * Nat.log2 (n + 1)", ["big", "slow"]),
        ("A.opaque", "n", ["x"]),
        ("A.«with space»", "n", []),
        ("A.once", "", []),
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("n -- quadratic", "n"),
        ("n -- one factor /- of two\n    * n\n\n-- the next benchmark", "n * n"),
        ("n /- a /- nested -/ -- comment -/ * n", "n * n"),
    ],
)
def test_init_removes_lean_comments_from_a_formula(source, expected):
    listing = f"registered benchmarks:\n  A.f    expected complexity: {source}  [x]\n"
    write("lean", f"#!/bin/sh\ncat <<'END'\n{listing}END").chmod(0o755)
    leanbench("init", "suite.yaml", "--lean-bench", "lean")
    (listed,) = json.loads(leanbench("list", "suite.yaml", "--format=json").stdout)["benchmarks"]
    assert (listed["complexity"], listed["tags"]) == (expected, ["x"])


def test_a_lean_comment_in_a_suite_is_refused():
    done = leanbench("list", write_suite({"target": "math:sqrt", "complexity": "n -- quadratic"}))
    assert done.returncode == 2 and "starts a comment in Lean" in done.stderr


def test_ignore_expected_hash_clears_the_hash_in_rows_and_their_rerun():
    where = {"repeats": 1, "expectedHash": "0x1234"}
    done, (row,) = run({"command": "echo", "fixed": True, "where": where}, "--ignore-expected-hash")
    assert done.returncode == leanbench("verdict", "results.jsonl").returncode == 0
    assert "--ignore-expected-hash" in row["rerun"]


@pytest.mark.parametrize(("seconds", "nanos"), [("0.25", 250_000_000), ("0", 1)])
def test_min_total_seconds_reaches_only_fixed_benchmarks(seconds, nanos):
    index = "sys.argv.index('--min-total-nanos' if '--fixed' in sys.argv else '--target-nanos')"
    line = f"dict(inner_repeats=1, total_nanos=int(sys.argv[{index} + 1]))"
    program = lean_program(f"print(json.dumps({line}))")
    suite = write_suite(program | {"name": "once", "fixed": True}, program | {"ladder": [4]})
    leanbench("suite", suite, "--repeats=1", "--min-total-seconds", seconds)
    rows = {row["kind"]: row for row in stored_rows()}
    assert (rows["fixed"]["value"], rows["parametric"]["value"]) == (nanos, 10_000_000)
    assert f"--min-total-seconds={seconds}" in rows["fixed"]["rerun"]


def test_min_total_seconds_must_be_below_the_cap():
    suite = write_suite({"command": "echo", "fixed": True})
    done = leanbench("suite", suite, "--min-total-seconds=60")
    assert done.returncode == 2 and "less than maxSecondsPerCall" in done.stderr


@pytest.mark.parametrize("hostname", ["runner-7", ""])
def test_lean_bench_host_replaces_the_hostname(monkeypatch, hostname):
    monkeypatch.setenv("LEAN_BENCH_HOST", hostname)
    _, rows = run({"command": "echo", "fixed": True}, "--repeats=1")
    assert rows[0]["env"]["hostname"] == hostname


@needs("git")
def test_git_dirty_is_set_by_an_uncommitted_change():
    write(".gitignore", "results.jsonl")
    suite = write_suite({"command": "echo", "fixed": True, "where": {"repeats": 1}})
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "a"]):
        subprocess.run(["git", *command], check=True, capture_output=True)
    leanbench("suite", suite)
    write("untracked", "")
    leanbench("suite", suite)
    assert [row["env"]["git_dirty"] for row in stored_rows()] == [False, True]
