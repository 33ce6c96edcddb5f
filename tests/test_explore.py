"""`explore`: the families that an example suggests, and what is made of them."""

import json
import os
import sys
from collections import Counter, namedtuple
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invoking import invoke
from support import leanbench as command
from support import results_of, series, stored_rows, write

import leanbench
from leanbench.api.callables import register_object
from leanbench.child.loading.patterns import grow
from leanbench.child.profiling.sampling import sample_lines
from leanbench.families.examples import families_of
from leanbench.families.exploration import Exploration, length_at_a_second
from leanbench.families.family import Family, describe
from leanbench.families.lab import Glance, Lab
from leanbench.families.output import write_suite
from leanbench.families.search import Finding, Search
from leanbench.suite.load import benchmarks_without_suite, load_suite
from leanbench.verdict.judge import judge


def inputs(example, n=40):
    return [grow(n, family.pattern) for family in families_of(example)]


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("a [b](c) d", lambda text: text.startswith("[" * 30)),
        ("a [b](c) d", lambda text: "[[[[b]]]]" in text),
        ("f(x)", lambda text: "f(f(f(x)))" in text),
        ("<p>hi</p>", lambda text: "<p><p>hi</p></p>" in text),
        ("so __very__ nice", lambda text: "_" * 9 + "very" + "_" * 9 in text),
        ("a, b", lambda text: text == "a" + "," * 38 + "x"),
        ("k.v = 1\n", lambda text: text.startswith("k.v0000 = 1\nk.v0001 = 1\n")),
        (b"\x00\\\xff", lambda data: data == b"\x00\\" + b"\xff" * 38),
        ([3, 1, 2], lambda value: value == list(range(3, 43))),
        ([3, 1, 2], lambda value: value == list(range(42, 2, -1))),
        ([3, 1, 2], lambda value: value == [3] * 40),
        ([3, 1, 2], lambda value: sorted(value) != value and len(set(map(str, value))) == 40),
        ({"a": 1}, lambda value: len(value) == 41),
        ({"a": [1]}, lambda value: json.dumps(value).count("[") == 40),
        ({"id": 1, "name": "x y"}, lambda value: value["id"] == 1 and len(value["name"]) == 40),
    ],
)
def test_an_example_suggests_each_way_of_growing(example, expected):
    def holds(found):
        try:
            return expected(found)
        except TypeError, KeyError:
            return False

    assert any(map(holds, inputs(example)))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.text('a1 _[]()<>/\n\\"é', min_size=1, max_size=12))
def test_a_size_is_about_the_inputs_length(example):
    for text in inputs(example, 2000):
        assert 1900 <= len(text) <= 2000


def test_a_value_that_is_not_plain_data_keeps_its_types():
    point = namedtuple("Point", "xs tag")([1], "t")
    built = [grow(5, family.pattern) for family in families_of(point, register_object)]
    assert all(type(one) is type(point) for one in built) and point == ([1], "t")
    assert type(point)([1, 2, 3, 4, 5], "t") in built


AWKWARD = ["null", "1.10", "true", "", "'\"\\{n}\n\t# é\u2028\x1b", "lambda: __import__('os')"]


@pytest.mark.parametrize("text", AWKWARD)
def test_a_written_suite_gives_back_the_same_inputs(text):
    patterns = [
        {"text": [text, {"repeat": text + "x"}, {"number": [text, text]}]},
        {
            "value": {text: [text, None, 1.5, {"7": ""}], "<<": 2},
            "at": [0],
            "grow": "rising",
            "kind": "a list",
        },
    ]
    (benchmark,) = benchmarks_without_suite({"target": "json:loads", "complexity": "O(n)"}, {})
    results = [judge(series(lambda n: n * n, function=describe(one))) for one in patterns]
    write_suite(
        Exploration(list(map(Finding, patterns, results, strict=True)), 1, 1, benchmark),
        "found.yaml",
    )
    loaded = load_suite("found.yaml")
    assert [one.args["pattern"] for one in loaded] == patterns
    assert {one.prep for one in loaded} == {"leanbench.inputs:grow"}


class FakeLab:
    """Its target is quadratic in a run of "[", and the clock misleads about a run of "!"."""

    def __init__(self):
        self.glanced, self.confirmed = [], []

    def glance(self, pattern, size, long_call):
        self.glanced.append(pattern)
        steep = any(mark * 20 in grow(500, pattern) for mark in "[!")
        hot_line = "".join(mark for mark in "[!" if mark * 20 in grow(500, pattern))
        return Glance(0.9 if steep else -0.1, size, 10**7, frozenset([steep]), 1e7, hot_line)

    def confirm(self, pattern):
        self.confirmed.append(pattern)
        return judge(series(lambda n: n * n)) if "[" * 20 in grow(500, pattern) else None


def searched(seed=0, example="go! see [this] now", lab_kind=FakeLab):
    search, lab = Search(families_of(example), seed, 0.15), lab_kind()
    with mock.patch("time.monotonic", lambda: 0):
        search.work(lab, bool)
    return search, lab


def test_only_what_is_confirmed_is_reported_once_in_its_simplest_form():
    search, lab = searched()
    (finding,) = search.findings.values()
    assert describe(finding.pattern) == '"[" * n' and search.tried == search.total
    assert any("!" in describe(pattern) for pattern in lab.confirmed)


def test_a_line_that_is_known_to_grow_gets_no_second_ladder():
    assert [describe(one) for one in searched(example="see [this]")[1].confirmed] == ['"[" * n']


def test_a_cut_that_leads_to_another_line_is_not_a_simpler_form():
    class TwoFaults(FakeLab):
        def glance(self, pattern, size, long_call):
            line = "pairs" if "[]" * 20 in grow(500, pattern) else "opens"
            return Glance(0.9, size, 10**7, frozenset(), 1e7, line)

        def confirm(self, pattern):
            self.confirmed.append(describe(pattern))
            return judge(series(lambda n: n * n))

    assert '"[]" * n' in searched(example="[]", lab_kind=TwoFaults)[1].confirmed


@pytest.mark.parametrize(("powers", "found"), [([1.2, 1.2], 0), ([1.2, 1.5], 1), ([1.5], 1)])
def test_a_finding_near_the_tolerance_must_repeat_clear_of_it(powers, found, monkeypatch):
    monkeypatch.setattr("leanbench.families.search.fault_in", lambda result: "grows")
    lab, results = FakeLab(), [judge(series(lambda n, k=k: n**k)) for k in powers]
    lab.confirm = lambda pattern: results.pop(0)
    search = Search([Family({"text": [{"repeat": "["}]}, 8)], 0, 0.15)
    search.work(lab, bool)
    assert (len(search.findings), results) == (found, [])


@pytest.mark.parametrize(("size", "is_lead"), [(1 << 20, False), (1 << 12, True)])
def test_a_brief_call_on_a_very_long_input_is_no_lead(size, is_lead, monkeypatch):
    screened = [(size, 500_000, 500_000), (4 * size, 6_000_000, 6_000_000)]
    monkeypatch.setattr(
        "leanbench.measure.launcher.Launcher.send_request", lambda *_: {"screened": screened}
    )
    (benchmark,) = benchmarks_without_suite({"target": "lambda n: n", "complexity": "O(n)"}, {})
    assert (Lab(benchmark, None, None, bool).glance({}, size, 2e6).excess > 0.5) == is_lead


def test_samples_show_the_line_where_a_call_stays():
    nanos, interval = Counter(), sys.getswitchinterval()
    spin = compile("while not nanos['app.py:1']: pass", "app.py", "exec")
    with sample_lines(nanos):
        exec(spin, {"nanos": nanos})
    assert nanos["app.py:1"] > 0 and sys.getswitchinterval() == interval


def test_a_seed_fixes_the_order():
    first, again, other = (searched(seed)[1].glanced[:50] for seed in (1, 1, 2))
    assert first == again != other


def test_variants_of_what_reaches_new_code_come_first():
    families = [
        Family({"text": [{"repeat": unit}]}, 8, tier, unit[0])
        for tier, unit in enumerate(["a", "b", "ab"])
    ]
    lab = FakeLab()
    Search(families, 0, 0.15).work(lab, bool)
    assert list(dict.fromkeys(map(describe, lab.glanced))) == ['"a" * n', '"ab" * n', '"b" * n']


def test_the_length_at_which_a_call_takes_a_second_is_forecast():
    finding = Finding({}, judge(series(lambda n: 10 * n * n)))
    assert length_at_a_second(finding) == pytest.approx(10_000, rel=0.03)


# Memory is the same in every run, so these verdicts are.
PAIRS = """
    def pairs(text):
        if "x" in text:
            raise ValueError("no x, please")
        return bytes(text.count("(") ** 2)

    def fixed(text):
        return bytes(text.count("("))
"""


def test_the_command_writes_a_suite_that_fails_now_and_passes_once_fixed():
    write("app.py", PAIRS), write("example.txt", "(")
    flags = ["--example=example.txt", "--metric=memory", "--suite=found.yaml", "--seconds=3600"]
    done = command("explore", "app.py:pairs", *flags, env=os.environ | {"A_TOKEN": "abcdefgh"})
    assert done.returncode == 1 and done.stdout.startswith('"(" * n'), done.stdout + done.stderr
    assert "app.py:4: return bytes(" in done.stdout and "1 finding among" in done.stdout
    assert stored_rows() and "abcdefgh" not in Path("found.yaml").read_text()
    gate = ["suite", "found.yaml", "--fail-on=slower", "--param-ceiling=8192"]
    assert command(*gate).returncode == 1
    write("app.py", PAIRS.replace(" ** 2", ""))
    assert command(*gate).returncode == 0


def test_without_a_finding_it_claims_no_more_than_it_tried():
    write("app.py", PAIRS), write("example.txt", "(")
    flags = ["--example=example.txt", "--metric=memory", "--suite=found.yaml", "--seconds=1"]
    done = command("explore", "app.py:fixed", *flags)
    assert done.returncode == 0 and "families of input" in done.stdout
    assert "other inputs may still be slow" in done.stdout and not os.path.exists("found.yaml")


@pytest.mark.linux
def test_a_crash_is_found_from_python():
    def fragile(items):
        if len(items) > 100:
            os._exit(3)

    (finding,) = leanbench.explore(fragile, [1], seconds=3600, metric="memory")
    assert finding.result.stop["error"] == "exited with status 3" and len(finding.build(7)) == 7


def test_a_rejection_is_timed_like_a_return_only_if_asked():
    write("app.py", "def parse(n): raise ValueError(n)")
    flags = ["run", "app.py:parse", "--ladder=2,4", "--format=json"]
    assert [
        results_of(command(*flags, *more))[0]["ladder_end"] for more in ([], ["--rejections"])
    ] == ["error", "done"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b"{", "is not JSON"),
        ("a.txt", b"\xff\x00", "add --bytes"),
        ("a.txt", b"x" * 200_000, "at most 100,000"),
        ("a.json", b"7", "nothing in the examples can grow"),
        ("found.yaml", b"mine", "already exists"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(name, content, cause):
    Path(name).write_bytes(content)
    done = invoke("explore", "json:loads", "--example", name, "--suite=found.yaml")
    assert done.status == 2 and cause in done.err and Path(name).read_bytes() == content


@pytest.mark.py315
def test_a_frozendict_grows_within_and_stays_frozen():
    built = [grow(3, family.pattern) for family in families_of(frozendict(a=[1]), register_object)]
    assert {type(one) for one in built} == {frozendict}
    assert frozendict(a=[1, 2, 3]) in built and any(len(one) == 4 for one in built)
