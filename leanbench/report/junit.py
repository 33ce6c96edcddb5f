"""The report for a CI server's test tab: a test case per benchmark."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from leanbench.report import overview, text
from leanbench.report.units import printable
from leanbench.verdict.result import Report, Result

# Only a check that was asked for may fail a build, but a doubtful result must not show as a pass.
_TAGS = {
    "no result": "error",
    "failed": "failure",
    "not complete": "skipped",
    "inconclusive": "skipped",
    "known failure": "skipped",
    "skipped": "skipped",
}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report) -> Iterator[str]:
    runs: dict[tuple[str, str], list[Element]] = defaultdict(list)
    for result in report.results:
        head = result.rows[0]
        runs[result.suite, head["run_id"] if head["shard"] == "1/1" else "in shards"].append(
            _case(result)
        )
    root = Element("testsuites", name="leanbench")
    run_counts = Counter(suite for suite, _ in runs)
    for (suite, run), cases in runs.items():
        # Servers merge cases of one name, so several runs of a suite need names of their own.
        root.append(_suite(suite if run_counts[suite] == 1 else f"{suite} ({run})", cases))
    if report.gaps:
        root.append(_suite("leanbench", [_gap(gap, report) for gap in report.gaps]))
    indent(_with_totals(root))
    del root.attrib["skipped"]  # Jenkins xUnit's schema allows it only on a testsuite
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(result: Result) -> Element:
    seconds = sum(row["total_nanos"] for row in result.rows) / 1e9
    case = Element("testcase", name=printable(result.name), time=f"{seconds:.3f}")
    shown = "".join(text.benchmark_lines(result, lambda line, _: printable(line) + "\n"))
    if tag := _TAGS.get(overview.standing(result)):
        # Servers show a failure's body, and often hide the output. Jenkins drops a skip's body.
        SubElement(case, tag, message=printable(overview.outcome(result))).text = shown
    if tag in (None, "skipped"):
        SubElement(case, "system-out").text = shown
    return case


def _gap(gap: str, report: Report) -> Element:
    case = Element("testcase", name=printable(gap), time="0")
    label = overview.gap_label(report)
    SubElement(case, _TAGS[label], message=printable(f"{label}: {gap}"))
    return case


def _suite(name: str, cases: list[Element]) -> Element:
    suite = Element("testsuite", name=printable(name))
    for case in cases:
        case.set("classname", printable(name))
        suite.append(case)
    return _with_totals(suite)


def _with_totals(parent: Element) -> Element:
    cases = list(parent.iter("testcase"))
    parent.set("tests", str(len(cases)))
    for attribute, tag in _COUNTS.items():
        parent.set(attribute, str(len(list(parent.iter(tag)))))
    # Jenkins xUnit's schema allows three decimals at most.
    parent.set("time", f"{sum(float(case.attrib['time']) for case in cases):.3f}")
    return parent
