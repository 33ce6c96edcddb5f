import re
from xml.etree.ElementTree import fromstring

import pytest
from markdown_it import MarkdownIt
from support import leanbench, report_of, row, series, write_rows

from leanbench.report import markdown


def render(*benchmarks, **options):
    return "".join(markdown.render(report_of(benchmarks, **options)))


def parsed(text):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    return fromstring(f"<body>{html}</body>")


def overview_of(text):
    (*head,), *body = parsed(text).find("table").iter("tr")
    return [{h.text: cell.text for h, cell in zip(head, line, strict=True)} for line in body]


def test_the_overview_comes_first_and_the_details_are_folded():
    text = render(series(lambda n: n), series(lambda n: n * n, function="slow"))
    assert [part.tag for part in parsed(text)] == ["h2", "p", "table", "details", "details"]
    assert "2 benchmarks: 1 inconclusive, 1 consistent" in text
    good, slow = overview_of(text)
    assert (good["benchmark"], good["result"]) == ("bench", "consistent")
    assert slow["result"] == "slower than declared by ~n^1.00"


def test_every_kind_of_result_is_shown():
    text = render(
        series(lambda n: n * n, function="undeclared", complexity=""),
        series(lambda n: 64 * n, function="bytes", metric="memory"),
        [row(0, 5000, "", kind="fixed", function="fixed", result_hash="0xab", ladder_end="done")],
        [row(2, None, function="broken", error="ValueError: no\n  line 3", ladder_end="error")],
        gaps=["shard 2/2 is missing"],
        fail_on="slower",
    )
    shown = "".join(parsed(text).itertext())
    for words in ("best fit: n^2", "128 KiB", "median 5.00 µs", "0xab", "no result", "  line 3"):
        assert words in shown
    assert "failed: shard 2/2 is missing" in shown


def test_a_regression_is_in_the_overview():
    write_rows(series(lambda n: 10 * n, run_id="old"), "old.jsonl")
    write_rows(series(lambda n: 15 * n))
    done = leanbench("verdict", "results.jsonl", "--baseline", "old.jsonl", "--format", "markdown")
    (line,) = overview_of(done.stdout)
    assert (done.returncode, line["baseline"]) == (1, "+50.0%")
    assert "FAILED" in line["result"]


def test_suite_and_run_are_named_only_where_they_tell_lines_apart():
    one = series(lambda n: n)
    assert not {"suite", "run"} & overview_of(render(one))[0].keys()
    assert overview_of(render(one, series(lambda n: n, run_id="b")))[1]["run"] == "b"
    assert overview_of(render(one, series(lambda n: n, suite="other")))[1]["suite"] == "other"


@pytest.mark.parametrize(
    "name",
    ["a|b", "a\\|b\\", "`x` ```", "</summary><i>", "*a* _b_ ~~c~~", "[a](b) ![c](d)", "&lt; $x$ #"],
)
def test_users_text_stays_text(name):
    keys = {"function": name, "suite": name, "rerun": name}
    failed = row(4096, None, error=f"{name}\n```\n# b", **keys)
    text = render([*series(lambda n: n * n, **keys), failed], gaps=[name])
    page = parsed(text)
    assert overview_of(text)[0]["benchmark"] == page.findtext("details/summary/b") == name
    assert page.findtext("h2") == f"leanbench: {name}"
    assert [code.text for code in page.iter("code")] == [name, f"{name}\n```\n# b\n"]
    assert not {"a", "img", "i", "em", "s", "h1"} & {part.tag for part in page.iter()}


def test_control_characters_are_spelled_out():
    text = render(series(lambda n: n, function="a\n\x1b\0b"))
    assert overview_of(text)[0]["benchmark"] == r"a\n\x1b\x00b"


@pytest.mark.parametrize("limit", [2_000, 10_000])
def test_the_worst_results_survive_the_size_limit(monkeypatch, limit):
    monkeypatch.setattr(markdown, "MOST_BYTES", limit)
    good = [series(lambda n: n, function=f"good-{index}") for index in range(60)]
    report = report_of([*good, series(lambda n: n * n, function="slow")], fail_on="slower")
    *body, note = markdown.render(report)
    text = "".join(body)
    assert len(text.encode()) <= limit + 1
    assert overview_of(text)[-1]["benchmark"] == "slow"
    assert ("<b>slow</b>" in text) == (len(overview_of(text)) == 61)
    assert int(re.search(r"\d+", note)[0]) == 61 - text.count("<details>")


def test_a_report_without_results():
    assert "nothing was measured" in render(gaps=["no rows"])
