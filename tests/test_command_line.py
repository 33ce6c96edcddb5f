"""Help, typos, and the commands that prepare a run: `list`, `verify` and `init`."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from invoking import invoke
from support import COMMAND, write, write_suite

from leanbench.cli import COMMANDS, flags
from leanbench.cli.parser import Parser
from leanbench.suite.load import load_suite

CODE = """
    def fine(n): return n
    def picky(n): assert n >= 8
    def broken(n): raise KeyError("no such thing")
"""
LEAN_PROGRAM = """
    #!/bin/sh
    echo 'registered benchmarks:'
    echo '  Demo.walk    expected complexity: n * Nat.log2 (n + 1)  [graph, quick]'
    echo '  Demo.odd    expected complexity: Demo.cost n'
    echo '  Demo.once    [fixed] repeats=3'
"""


@pytest.fixture
def suite():
    write("code.py", CODE)
    return write_suite(
        {"target": "code.py:fine", "complexity": "n", "tags": ["quick", "small"]},
        {"target": "code.py:picky", "tags": ["small"], "where": {"outerTrials": 3}},
        {"target": "code.py:broken", "ladder": [4, 2], "args": {}},
    )


def parsed(command, *argv):
    parser = Parser(command, "a command")
    flags.add_flags(command, parser)
    return parser.parse(list(argv))


def listed(*args):
    return json.loads(invoke("list", *args, "--format", "json").out)["benchmarks"]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_examples_that_parse(command):
    done = invoke(command, "--help")
    examples = done.out.partition("examples:")[2].strip().split("\n")
    assert done.status == 0 and command in invoke("--help").out
    for example in map(shlex.split, examples):
        assert example[:2] == ["leanbench", command]
        parsed(*example[1:])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sute suite.yaml", "did you mean 'suite'?"),
        ("suite", "required: FILE"),
        ("suite suit.yaml", "suit.yaml: No such file"),
        ("suite suite.yaml --outer-trails 3", "did you mean '--outer-trials'?"),
        ("suite suite.yaml --outerTrials=3", "did you mean '--outer-trials'?"),
        ("suite suite.yaml --outer-trials many", "--outer-trials: expected a whole number"),
        ("suite suite.yaml --format jsno", "did you mean 'json'?"),
        ("suite suite.yaml --cache-mode clod", "did you mean 'cold'?"),
        ("suite suite.yaml --jobs 1.5", "expected a whole number of at least 1"),
        ("suite suite.yaml --total-seconds nan", "expected a number"),
        ("suite suite.yaml --tag small,quikc", "did you mean 'quick'?"),
        ("suite suite.yaml --filter pikcy", "did you mean 'picky'?"),
        ("suite suite.yaml --tag quick --filter picky", "among those tagged quick"),
        ("suite suite.yaml --shard 3/2", "a shard is I/N"),
        ("suite suite.yaml --shard 4/4", "is empty"),
        ("run code.py:fien", "did you mean 'fine'?"),
        ("run math:sqtr", "did you mean 'sqrt'?"),
    ],
)
def test_a_mistake_is_named_before_anything_is_measured(suite, line, cause):
    done = invoke(*line.split())
    assert (done.status, done.out) == (2, "") and cause in done.err
    assert not Path("results.jsonl").exists()


def test_a_switch_takes_a_truth_value_but_not_the_file_after_it():
    options = parsed("suite", "--gc", "a.yaml", "--warmup", "false", "b.yaml", "--previews")
    assert options.files == ["a.yaml", "b.yaml"]
    assert (options.gc, options.warmup, options.previews) == ("true", "false", "true")


def test_lean_bench_flag_names_are_understood():
    options = parsed("suite", "a.yaml", "--param-schedule", "linear", "--warmup-fraction", "0")
    assert (options.ladder, options.verdict_warmup_fraction) == ("linear", "0")


def test_list_shows_resolved_benchmarks(suite):
    lines = [line.split() for line in invoke("list", suite).out.splitlines()]
    assert lines[2] == ["picky", "code.py:picky", "auto", "small", "outerTrials:", "3"]
    assert listed(suite)[2]["ladder"] == [2, 4]


def test_list_shows_arguments_of_any_size():
    suite = write_suite({"target": "m:f", "prep": "m:g", "args": {"modulus": 2**89 - 1}})
    assert listed(suite)[0].items() >= {"prep": "m:g", "args": {"modulus": 2**89 - 1}}.items()


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        ("--tag small", "fine picky"),
        ("--tag quick,small", "fine picky"),
        ("--tag small --filter k", "picky"),
        ("--only fine", "fine"),
        ("--shard 1/2", "fine broken"),
    ],
)
def test_selection(suite, choice, names):
    assert [one["name"] for one in listed(suite, *choice.split())] == names.split()


def test_errors_of_several_suites_come_together():
    done = invoke("list", write("a.yaml", "benchmarks: []"), write("b.yaml", "benchmarks: 3"))
    assert "a.yaml:1: " in done.err and "b.yaml:1: " in done.err


def test_two_suites_cannot_share_a_name():
    paths = [write_suite({"target": "m:f"}, path=f"{folder}/suite.yaml") for folder in "ab"]
    assert "give one a top-level 'name'" in invoke("list", *paths).err


def test_verify_calls_each_target_and_writes_nothing(suite):
    done = invoke("verify", suite)
    assert done.status == 2 and not Path("results.jsonl").exists()
    assert done.out.startswith("ok      fine: n=2, 4\nok      picky: n=8, 16\nFAILED  broken")
    assert "no such thing" in done.out and done.out.endswith("3 benchmarks, 1 failed\n")


def test_verify_checks_an_expected_hash():
    suite = write_suite({"target": "lambda: 1", "fixed": True, "where": {"expectedHash": "0x1"}})
    done = invoke("verify", suite)
    assert done.status == 2 and "not 0x1" in done.out


def test_init_writes_a_suite_that_runs_and_its_schema():
    assert (
        f"leanbench suite 'my benchmarks{os.sep}a.yaml'"
        in invoke("init", "my benchmarks/a.yaml").out
    )
    assert invoke("verify", "my benchmarks/a.yaml").status == 0
    schema = Path("my benchmarks/a.yaml").read_text().split("\n")[0].partition("$schema=")[2]
    assert json.loads(Path("my benchmarks", schema).read_text())["title"] == "leanbench suite"


def test_init_overwrites_nothing():
    mine = [write(name, "mine") for name in ("leanbench.yaml", "leanbench.schema.json")]
    assert [invoke("init").status, invoke("init", "other.yaml").status] == [2, 0]
    assert [path.read_text() for path in mine] == ["mine", "mine"]


@pytest.mark.posix
def test_init_lists_a_lean_program():
    program = write("bin/demo", LEAN_PROGRAM)
    program.chmod(0o755)
    assert invoke("init", "suites/lean.yaml", "--lean-bench", program).status == 0
    walk, odd, once = load_suite("suites/lean.yaml")
    assert (walk.formula.text, walk.tags) == ("n * Nat.log2 (n + 1)", ("graph", "quick"))
    assert walk.program.argv == (str(program.absolute()),)
    assert odd.formula is None and "Demo.cost n" in Path("suites/lean.yaml").read_text()
    assert (once.name, once.fixed) == ("Demo.once", True)


def test_init_writes_nothing_for_a_program_that_lists_nothing():
    done = invoke("init", "--lean-bench", "missing")
    assert done.status == 2 and "missing" in done.err and not list(Path().iterdir())


@pytest.mark.parametrize("command", ["run 'lambda n: n'", "suite ../suite.yaml", "init"])
@pytest.mark.posix
def test_a_deleted_working_folder_is_named(command):
    write_suite({"target": "lambda n: n"})
    script = f"mkdir gone; cd gone; rmdir ../gone; {shlex.join(COMMAND)} {command}"
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr
