"""Suites as people save and type them, their errors, and their limits."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from support import ROOT, write

from leanbench.errors import LeanbenchError
from leanbench.suite.load import load_suite, read_overrides
from leanbench.suite.programs import resolve_code
from leanbench.suite.schema import BENCHMARK, WHERE

CLEAN = """\
benchmarks:
  - name: tri à bulles
    target: builtins:sorted
    complexity: '1'
    ladder: doubling
    tags: [sort]
    where: {paramCeiling: 1048576, targetInnerNanos: 500000000, slopeTolerance: 0.001, gc: true}
"""


def load(text, **overrides):
    Path("suite.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return [one._replace(source="") for one in load_suite("suite.yaml", read_overrides(overrides))]


def entry(*lines):
    """A suite whose one benchmark has these lines, from line 3 on."""
    return "benchmarks:\n  - target: m:f\n" + "".join(f"    {line}\n" for line in lines)


def refusal(text):
    with pytest.raises(LeanbenchError) as caught:
        load(text)
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_any_way_of_saving_gives_the_same_suite(encoding, newline):
    assert load(CLEAN.replace("\n", newline).encode(encoding)) == load(CLEAN)


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        *(("1048576", size) for size in ("2^20", "2**20", "1_048_576", "'1048576'", "1048576.0")),
        ("500000000", "5e8"),
        ("0.001", "1e-3"),
        ("0.001", '".001"'),
        ("true", "Yes"),
        ("'1'", "1"),
        *(("paramCeiling", key) for key in ("param_ceiling", "param-ceiling", "ParamCeiling")),
        ("doubling", "Doubling"),
        ("ladder", "paramSchedule"),
        ("[sort]", "sort"),
        ("[sort]", "['sort, ']"),
        ("benchmarks:", "---\n# a comment\nwhere:\nbenchmarks:"),
    ],
)
def test_any_way_of_typing_gives_the_same_suite(clean, typed):
    assert load(CLEAN.replace(clean, typed)) == load(CLEAN)


def test_anchors_and_merges():
    first, second = load("""
        x-base: &base {target: 'm:f', complexity: n, where: &quick {outerTrials: 2, gc: true}}
        x-other: &other {complexity: n^2, tags: other}
        benchmarks:
          - {<<: [*base, *other], name: first}
          - {<<: *base, name: second, where: {<<: *quick, outer_trials: 4}}
    """)
    assert (first.formula.text, first.tags, first.settings.outer_trials) == ("n", ("other",), 2)
    assert (second.settings.outer_trials, second.settings.gc) == (4, True)


def test_a_flag_beats_the_benchmark_which_beats_the_suite():
    text = entry("where: {outerTrials: 3, paramFloor: 3}")
    text += "where: {outerTrials: 2, paramFloor: 2, linearSamples: 2}"
    chosen = load(text, outer_trials="4")[0].settings
    assert (chosen.outer_trials, chosen.param_floor, chosen.linear_samples) == (4, 3, 2)
    assert chosen.slope_tolerance == 0.15


def test_paths_are_relative_to_the_suite_and_names_have_defaults():
    code = write("mes données/tri é.py", "def tri(n): pass")
    path = write("mes données/été.yaml", "benchmarks: [{target: 'tri é.py:tri'}]")
    (benchmark,) = load_suite(str(path))
    assert (benchmark.suite, benchmark.name) == ("été", "tri")
    assert benchmark.program.target.file == str(code.absolute())


def test_a_listed_ladder_is_sorted_and_bounded():
    text = entry("ladder: 2^10, 1, 1e2, 5_000", "where: {paramCeiling: 2000}")
    assert load(text)[0].ladder == (100, 1024)


def test_args_keep_what_was_meant_as_text():
    (benchmark,) = load(entry("args: {a: 1e3, b: 0.5, c: '7', d: 007, e: no, f: true, g: [1, ~]}"))
    expected = {"a": 1000, "b": 0.5, "c": "7", "d": "007", "e": "no", "f": True, "g": [1, None]}
    assert json.dumps(benchmark.args) == json.dumps(expected)


def test_a_matrix_gives_a_benchmark_per_combination():
    found = load(entry("args: {k: 0, z: 9}", "matrix: {k: [1, 2], s: [a, b]}", "complexity: k n"))
    assert [one.name for one in found] == [f"f[k={k},s={s}]" for k in (1, 2) for s in "ab"]
    assert found[-1].args == {"k": 2, "z": 9, "s": "b"}
    assert found[-1].log_complexity(8) == pytest.approx(found[0].log_complexity(16))


def test_vary_gives_a_ladder_per_name_and_one_for_all():
    found = load(entry("args: {n: 10, m: '1e3'}", "vary: [n, m]", "complexity: n * m"))
    assert {one.name: one.vary for one in found} == {
        "f[n]": ("n",),
        "f[m]": ("m",),
        "f[all]": ("n", "m"),
    }
    assert [round(2.718281828 ** one.log_complexity(2)) for one in found] == [2000, 20, 4]


def test_matrix_and_vary_combine():
    found = load(entry("args: {m: 5}", "vary: m", "matrix: {k: [1, 2]}"))
    assert [one.name for one in found] == ["f[k=1][m]", "f[k=2][m]"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("complexty: n", "complexty: unknown key; did you mean 'complexity'?"),
        ("outerTrials: 3", "goes under 'where'"),
        ("where: {outerTrails: 3}", "did you mean 'outerTrials'?"),
        ("where: {outerTrials: 0}", "must be at least 1"),
        ("where: {outerTrials: 2.5}", "expected a whole number"),
        ("where: {outerTrials: 2, outer_trials: 3}", "duplicate key"),
        ("where: {slopeTolerance: 0,15}", "write 0.15"),
        ("where: {slopeTolerance: '0,15'}", "a comma is ambiguous"),
        ("where: {slopeTolerance: .nan}", "expected a number"),
        ("where: {slopeTolerance: 9999^99}", "expected a number"),
        ("where: {paramCeiling: 100.000}", "the point is ambiguous"),
        ("where: {paramFloor: 9, paramCeiling: 8}", "above paramCeiling"),
        ("where: {cacheMode: clod}", "did you mean 'cold'?"),
        ("where: {expectedHash: 0x1}", "fixed: true"),
        ("ladder: dubling", "did you mean 'doubling'?"),
        ("ladder: [1,024, 2,048]", "a comma separates sizes"),
        ("ladder: [4, 4]", "listed twice"),
        ("ladder: []", "must not be empty"),
        ("target: m:g", "duplicate key, first on line 2"),
        ("prep: lambda n: n", "put a lambda in quotes"),
        ("prep: 'lambda n n'", "not a valid lambda"),
        ("prep: cod.py:make", "did you mean 'code.py'?"),
        ("prep: code.py:mkae", "did you mean 'make'?"),
        ("prep: code.py", "expected file.py:function"),
        ("complexity:", "has no value"),
        ("complexity: n * m", "unknown name 'm'"),
        ("python: no-such-python", "no program"),
        ("args: {n: 3}", "'n' is the size"),
        ("args: {k: 0,15}", "write 0.15"),
        ("vary: [m]", "'m' is not in args"),
        ("matrix: {k: }", "must not be empty"),
        ("name: !!python/name:os.getcwd x", "means nothing in a suite"),
        ("name: *nowhere", "no anchor &nowhere"),
    ],
)
def test_an_error_gives_its_line_and_cause(line, cause):
    write("code.py", "def make(n): pass")
    message = refusal(entry(line))
    assert message.startswith("suite.yaml:3: ") and cause in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "got nothing"),
        ("name: x", "needs a list of 'benchmarks'"),
        ("benchmarks:\n\t- target: m:f", ":2: not valid YAML"),
        ("name:\u00a0x\n" + entry(), "a non-breaking space"),
        ("```yaml\n" + entry(), "remove the Markdown fence"),
        ("benchmarks:\n\t- target: m:f", "a tab is used"),
        ("benchmarks:\n- command: [echo, {n}]", 'write "{n}"'),
        ("benchmarks:\n- command: echo", "neither it nor setup uses {n}"),
        ("benchmarks:\n- command: echo {n} | wc", "needs a shell"),
        ("benchmarks:\n- name: x", "needs a 'target' or a 'command'"),
        (entry() + "  - target: m:f", ":3: name: 'f' is already the name"),
        (entry("fixed: true", "complexity: n"), ":4: complexity: a fixed benchmark"),
        (entry() + "---\n" + entry(), "a second YAML document"),
        (CLEAN.encode("latin-1"), "save the file as UTF-8"),
    ],
)
def test_a_suite_that_makes_no_sense_is_refused(text, cause):
    assert cause in refusal(text)


def test_all_errors_come_at_once_in_the_order_of_their_lines():
    text = entry("tgas: [a]", "complexity: n +", "prep: no.py:f", "name: a", "name: b")
    lines = refusal(text + "where: {gc: maybe}").split("\n")
    assert [line.split(":")[1] for line in lines] == ["3", "4", "5", "7", "8"]


def doubling_aliases(levels):
    lines = (f"x-{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(levels))
    return "x-0: &a0 x\n" + "".join(lines)


HUNDRED = list(range(100))
LIMITS = {
    "at most 2 MB": "#" * (3 << 20),
    "at most 32 deep": "[" * 100,
    "values, aliases expanded": doubling_aliases(25),
    "at most 30,000 characters": entry("tags: " + "a," * 20_000),
    "name: can have at most 1000": entry("matrix: {k: " + "x" * 1000 + "}"),
    "at most 10,000 entries": "benchmarks:\n" + "- {}\n" * 10_001,
    "expand to at most 10,000 benchmarks": entry(f"matrix: {dict.fromkeys('abcd', HUNDRED)}"),
    "at most 200,000 arguments": entry(
        f"matrix: {dict.fromkeys('ab', HUNDRED)}", f"args: {dict.fromkeys(HUNDRED, 1)}"
    ),
    "at most 10000 entries": entry("ladder: " + "2," * 10_001),
    "a formula can have at most 1000": entry("complexity: " + "n+" * 500 + "n"),
}


@pytest.mark.parametrize("limit", LIMITS)
def test_a_limit_is_named(limit):
    assert limit in refusal(LIMITS[limit])


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda p: p.name)
def test_the_examples_match_the_published_schema(path):
    schema = json.loads((ROOT / "schemas" / "suite.schema.json").read_bytes())
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(yaml.safe_load(path.read_bytes()))


KEYS = st.sampled_from([*BENCHMARK["properties"], *list(WHERE["properties"])[::3], "n", "k", ""])
SCALARS = st.sampled_from(
    [None, True, 0, -1, 2.5, 1e308, "9999^77", "", " ", "n", "k", "m:f", "sh {n}", "'", "auto"]
)
VALUES = st.recursive(
    SCALARS, lambda v: st.lists(v, max_size=3) | st.dictionaries(KEYS, v, max_size=2), max_leaves=4
)
ENTRIES = st.dictionaries(KEYS, VALUES, max_size=3)


def loads_or_is_refused(source):
    try:
        assert load(source)
    except LeanbenchError as error:
        assert str(error).startswith("suite.yaml:")


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.sampled_from([{}, {"target": "m:f"}, {"command": "sh {n}"}]), ENTRIES, ENTRIES)
def test_any_structure_loads_or_is_refused(base, keys, top_level):
    loads_or_is_refused(json.dumps({"benchmarks": [base | keys]} | top_level))


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.binary(max_size=3))
def test_any_damage_loads_or_is_refused(start, length, noise):
    source = CLEAN.encode()
    loads_or_is_refused(source[:start] + noise + source[start + length :])


def test_a_name_in_plain_sight_needs_no_child_to_look_it_up():
    write("code.py", "def f(n): exec('pass')")
    assert [resolve_code(f"code.py:{name}", ".").checked for name in "fg"] == [True, False]
