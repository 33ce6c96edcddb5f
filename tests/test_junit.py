from xml.etree.ElementTree import fromstring

import pytest
from support import leanbench, report_of, row, series, write_rows

from leanbench.report import junit

BENCHMARKS = {
    "consistent": series(lambda n: n),
    "slower": series(lambda n: n * n),
    "faster": series(lambda n: 5),
    "interrupted": series(lambda n: n)[:-1],
    "undeclared": series(lambda n: n, complexity=""),
    "fixed": [row(0, 5000, "", kind="fixed", ladder_end="done")],
    "broken": [row(2, None, error="ValueError: no", ladder_end="error")],
}


def render(*benchmarks, **options):
    return fromstring("".join(junit.render(report_of(benchmarks, **options))).encode())


@pytest.mark.parametrize(
    ("name", "fail_on", "tag"),
    [
        ("consistent", "inconclusive", "system-out"),
        ("undeclared", "", "system-out"),
        ("fixed", "", "system-out"),
        ("slower", "", "skipped"),
        ("slower", "slower", "failure"),
        ("faster", "slower", "skipped"),
        ("interrupted", "", "skipped"),
        ("interrupted", "slower", "failure"),
        ("broken", "", "error"),
        ("broken", "slower", "error"),
    ],
)
def test_a_case_has_one_outcome_which_holds_the_report(name, fail_on, tag):
    outcome, *more = render(BENCHMARKS[name], fail_on=fail_on).find("testsuite/testcase")
    assert [(e.tag, e.text) for e in more] == [("system-out", outcome.text)] * (tag == "skipped")
    assert outcome.tag == tag
    assert "per call" in outcome.text
    assert tag == "system-out" or outcome.get("message")


@pytest.mark.parametrize(("fail_on", "counts"), [("", [8, 0, 1, 4]), ("slower", [8, 3, 1, 1])])
def test_counts_agree_with_the_cases_gaps_included(fail_on, counts):
    root = render(*BENCHMARKS.values(), gaps=["shard 2/2 is missing"], fail_on=fail_on)
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    assert [sum(int(suite.get(count)) for suite in root) for count in tags] == counts
    assert [int(root.get(count)) for count in ("tests", "failures", "errors")] == counts[:3]
    for suite in root:
        for count, tag in tags.items():
            assert int(suite.get(count)) == len(list(suite.iter(tag)))


def test_runs_are_kept_apart_and_shards_together():
    runs = render(*(series(lambda n: n, run_id=run) for run in "ab"))
    assert [case.get("classname") for case in runs.iter("testcase")] == ["suite (a)", "suite (b)"]
    shards = render(*(series(lambda n: n, run_id=i, function=i, shard=f"{i}/2") for i in "12"))
    assert [(suite.get("name"), len(suite)) for suite in shards] == [("suite", 2)]


def test_users_text_stays_text():
    name = '<a b="c">&]]>\0\x1b\uffff'
    root = render([row(2, None, function=name, suite=name, error=name)], gaps=[name])
    case, shown = root.find("testsuite/testcase"), r'<a b="c">&]]>\x00\x1b\uffff'
    assert case.get("name") == case.get("classname") == shown
    assert shown in case.findtext("error")


def test_the_command_prints_the_report_and_fails():
    write_rows(BENCHMARKS["slower"])
    done = leanbench("verdict", "results.jsonl", "--format", "junit", "--fail-on", "slower")
    assert done.returncode == 1
    assert "slower than declared" in fromstring(done.stdout).find(".//failure").get("message")


def test_attributes_are_those_that_jenkins_xunit_allows():
    root = render([row(2, 1_234_567_890)])
    assert root.attrib.keys() == {"name", "tests", "failures", "errors", "time"}
    assert [element.get("time") for element in (root, root[0], root[0][0])] == ["1.235"] * 3
