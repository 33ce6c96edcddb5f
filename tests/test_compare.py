import json

import pytest
from invoking import invoke
from support import row, series, write_rows


def compared(rows, *flags):
    return invoke("compare", write_rows(rows), *flags)


def pair(**keys):
    simple = series(lambda n: n * n, function="simple", **keys)
    return simple + series(lambda n: 100 * n, function="smart", **keys)


def test_costs_ratios_and_the_size_where_the_lead_changes():
    done = compared(pair(result_hash="0x1"))
    assert done.status == 0
    assert done.out.split("\n")[1].split() == ["16", "256", "ns", "1.60", "µs", "×6.25"]
    assert "smart overtakes simple at about n=100" in done.out
    assert "results agree at 8 shared sizes" in done.out


def test_noise_overtakes_nothing():
    wobbly = series(lambda n: n * (1.05 if n < 100 else 0.95), function="wobbly")
    assert "overtakes" not in compared(series(lambda n: n) + wobbly).out


def test_the_earliest_disagreement_is_shown_and_fails():
    rows = pair(result_hash="0x1", preview="[1, 2]")
    for one in rows[10:]:
        one |= {"result_hash": "0x2", "preview": "[2, 1]"}
    done = compared(rows)
    assert done.status == 1
    assert "first at n=64:\n  simple: 0x1  [1, 2]\n  smart: 0x2  [2, 1]" in done.out
    document = json.loads(compared(rows, "--format", "json").out)
    assert (document["agree"], document["disagreement"]["size"]) == (False, 64)


def test_results_without_hashes_are_not_said_to_agree():
    assert "not compared" in compared(pair()).out


def test_names_choose_the_columns_and_may_hold_commas():
    rows = pair() + series(lambda n: n, function="f[a=1,b=2]")
    heading = compared(rows, "--names", "smart, f[a=1,b=2]").out.split("\n")[0]
    assert heading.split() == ["n", "smart", "f[a=1,b=2]", "ratio"]


def test_one_name_in_two_files_is_told_apart_by_file():
    paths = [write_rows(series(lambda n: n, run_id=name), name) for name in ("old", "new")]
    assert "bench (old)  bench (new)" in invoke("compare", *paths).out


@pytest.mark.parametrize(
    ("rows", "flags", "cause"),
    [
        (pair(), ["--names", "simple,smrat"], "did you mean 'smart'?"),
        (pair(), ["--names", "simple"], "needs two benchmarks"),
        (pair() + series(lambda n: n, metric="memory"), [], "metrics differ"),
        ([*pair(), row(2, None)], [], "bench has no usable row"),
    ],
)
def test_what_cannot_be_compared_is_refused(rows, flags, cause):
    done = compared(rows, *flags)
    assert done.status == 2 and cause in done.err
