"""A report of many benchmarks leads to its failure."""

import csv
import json
import re

from invoking import invoke, replay
from support import row, series, write_rows


def probed(cost, **keys):
    probes = [
        row(2**power, cost(2**power), part_of_verdict=False, **keys) for power in range(1, 18)
    ]
    return probes + series(cost, **keys)


def many(count, slow=3):
    places = ({"function": f"b{i}", "benchmark_index": i} for i in range(count))
    return [
        r
        for i, keys in enumerate(places)
        for r in probed(lambda n, i=i: n ** (1 + (i == slow)), **keys)
    ]


def test_25_benchmarks_with_one_failure_fit_in_60_lines_and_end_on_it():
    lines = replay(many(25), "--fail-on=slower").out.splitlines()
    assert len(lines) <= 60 and lines[-1] == "25 benchmarks: 1 failed, 24 consistent"
    assert re.match(r"  b3 +n +slower than declared by ~n\^1.00 — FAILED", lines[-2])


def test_details_and_probes_can_be_asked_for():
    def tables(rows, *flags):
        return replay(rows, *flags).out.count("verdict:")

    assert [tables(many(5)), tables(many(6))] == [5, 1]
    assert [tables(many(6), f"--details={which}") for which in ("all", "none")] == [6, 0]
    assert "17 probes, up to" in replay(many(1)).out and "[probe]" not in replay(many(1)).out
    assert replay(many(1), "--probes").out.count("[probe]") == 18


def test_a_crashs_exception_is_in_its_table_once_and_in_the_summary():
    rows = [
        row(2**k, None, error="KeyError: 'id'\n  line 3", part_of_verdict=False) for k in range(9)
    ]
    rows[-1]["ladder_end"] = "error"
    body, _, summary = replay(rows).out.partition("summary")
    assert body.count("KeyError") == summary.count("KeyError") == 1


def test_a_page_has_its_failures_first_and_a_badge_for_each_that_is_counted():
    page = replay(many(8), "--format=html", "--fail-on=slower").out
    assert re.findall("<h2>(.*?)</h2>", page)[0] == "b3" and "Show only the 1 " in page
    assert "1 failed, 7 consistent" in page and "Failed: slower (--fail-on slower)." in page
    badges = re.findall('"result"><span class="badge">(.*?)<', page)
    assert badges == ["failed"] + ["consistent"] * 7


def test_the_declared_curve_goes_through_the_sizes_before_a_bend():
    rows = [row(2**k, 2**k * max(1, 2**k / 2048), part_of_verdict=False) for k in range(1, 15)]
    page = replay(rows + series(lambda n: n * n / 2048, (8192, 16384, 32768)), "--format=html").out
    start = re.search(r'class="curve"><path d="M (\S+),(\S+) ', page).groups()
    assert start == re.search(r'class="probe">\s*<circle cx="(\S+)" cy="(\S+)"', page).groups()


def test_a_baseline_is_drawn():
    write_rows(series(lambda n: n, run_id="old"), "old.jsonl")
    page = replay(series(lambda n: 2 * n), "--format=html", "--baseline=old.jsonl").out
    assert '<g class="baseline"><path' in page


def test_compare_pairs_benchmarks_by_name():
    for file, factor in (("before", 1), ("after", 2)):
        named = (
            {"function": name, "result_hash": name, "run_id": file} for name in ("a", "b", file)
        )
        write_rows(
            [r for keys in named for r in series(lambda n, k=factor: k * n, **keys)],
            f"{file}.jsonl",
        )
    done = invoke("compare", "before.jsonl", "after.jsonl", "--format=json")
    labels = [list(one["values"]) for one in json.loads(done.out)["comparisons"]]
    assert labels == [[f"{name} (before.jsonl)", f"{name} (after.jsonl)"] for name in "ab"]
    assert done.status == 0 and "after is only in after.jsonl" in done.err
    assert (
        invoke("compare", "before.jsonl", "after.jsonl", "--format=html").out.count("<figure>") == 2
    )


def test_tables_and_suggestions_use_the_sizes_own_letter():
    report = replay(series(lambda n: n * n, vary="m")).out
    assert re.search(r"\n +m +per call", report) and "'complexity: m^2'" in report


def test_exports_tell_trimmed_sizes_from_fitted_ones():
    path = write_rows(probed(lambda n: n))
    rows = csv.DictReader(invoke("export", path).out.splitlines())
    assert [one["param"] for one in rows if one["trimmed"] == "true"] == ["16"]
    entries = json.loads(invoke("export", path, "--format=hyperfine").out)["results"]
    assert [entry["trimmed"] for entry in entries] == [True] + [False] * 7


def test_a_known_failure_trips_no_gate_and_says_when_it_passes():
    slow, fixed = (series(lambda n, k=k: n**k, known_failure="bug 12") for k in (2, 1))
    done = replay(slow, "--fail-on=slower")
    assert (
        done.status == 0 and "slower than declared by ~n^1.00 [known failure: bug 12]" in done.out
    )
    assert "it now passes: remove its knownFailure" in replay(fixed, "--fail-on=slower").out
    assert replay(slow[:-1], "--fail-on=slower").status == 1  # interrupted, which is not known
