import csv
import json
import math
from pathlib import Path

import pytest
from invoking import invoke, judged
from jsonschema import Draft202012Validator
from support import stored_rows, write

from leanbench.results.checks import result_schema

SIZES = (3, 9, 27, 81)


def point(size, nanos, **keys):
    return {
        "param": size,
        "trial_index": 0,
        "status": "ok",
        "error": None,
        "inner_repeats": 4,
        "total_nanos": 4 * nanos,
        "per_call_nanos": nanos,
        "part_of_verdict": True,
        "below_signal_floor": False,
        **keys,
    }


def parametric(formula="n", model=lambda n: n, more=(), **keys):
    """A result whose calls take ten times the model."""
    return {
        "kind": "parametric",
        "function": "Demo.walk",
        "complexity_formula": formula,
        "config": {"slope_tolerance": 0.25, "param_schedule": "doubling"},
        "points": [*(point(size, 10 * model(size)) for size in SIZES), *more],
        "ratios": [[size, 10] for size in SIZES],
        **keys,
    }


def export(*results, path="export.json", version=1):
    return write(path, json.dumps({"export_schema_version": version, "results": results}, indent=1))


def imported(*results):
    assert invoke("import", export(*results)).status == 0
    for row in stored_rows():
        Draft202012Validator(result_schema()).validate(row)
    return invoke("verdict", "results.jsonl", "--format", "json").results


@pytest.mark.parametrize(
    ("formula", "model"),
    [("n * n", lambda n: n * n), ("n / 2", lambda n: n // 2), ("Demo.cost n", lambda n: n**3)],
)
def test_the_recorded_ratios_replay_whatever_the_formula(formula, model):
    (result,) = imported(parametric(formula, model))
    assert dict(result["ratios"]) == pytest.approx(dict.fromkeys(SIZES, 10))
    assert (result["reason"], result["complexity_formula"]) == ("", formula)


def test_row_flags_and_settings_are_kept():
    more = [
        point(2, 1, below_signal_floor=True),
        point(4, 999, part_of_verdict=False),
        point(243, 0, status="killed_at_cap"),
    ]
    (result,) = imported(parametric(more=more))
    assert [summary["param"] for summary in result["trial_summaries"]] == list(SIZES)
    last = stored_rows()[-1]
    assert (last["value"], last["ladder_end"]) == (None, "cap")
    assert last["config"]["slope_tolerance"] == 0.25


def test_a_result_cut_by_its_budget_is_not_complete():
    assert not imported(parametric(budget_truncated=True))[0]["complete"]


def test_fixed_results_become_rows():
    points = [
        {"repeat_index": k, "status": "ok", "total_nanos": nanos, "result_hash": "0xab"}
        for k, nanos in enumerate((50, 70, 60))
    ]
    config = {"repeats": 3, "expected_hash": "0xab", "min_total_seconds": 0.001}
    (result,) = imported(
        {"kind": "fixed", "function": "Demo.f", "config": config, "points": points}
    )
    assert (result["verdict"], result["median_nanos"]) == (None, 60)
    assert result["expected_hash_check"] == {"status": "match"}


def test_several_exports_all_replay_and_importing_twice_adds_no_trials():
    paths = [export(parametric(function=name), path=f"{name}.json") for name in "ab"]
    invoke("import", *paths, *paths)
    results = invoke("verdict", "results.jsonl", "--format", "json").results
    assert [result["trial_summaries"][0]["ok_count"] for result in results] == [1, 1]


def test_verdict_on_an_export_says_to_import_it():
    assert "leanbench import export.json" in invoke("verdict", export(parametric())).err


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "missing.json", "No such file"),
        (lambda: write("export.json", "{"), "not a lean-bench export"),
        (lambda: write("export.json", "[" * 100_000), "not a lean-bench export"),
        (lambda: export({"kind": "parametric"}), "it has no 'config'"),
        (lambda: export(parametric(more=[point("x", 1)])), "not a lean-bench export"),
        (lambda: export(parametric(), version=2), "too new"),
        (export, "holds no results"),
    ],
)
def test_one_bad_export_stops_the_import_before_any_row_is_written(make, cause):
    done = invoke("import", export(parametric(), path="good.json"), make())
    assert done.status == 2 and cause in done.err
    assert not Path("results.jsonl").exists()


def test_benchmarks_that_the_budget_skipped_are_missing_not_gone():
    kinds = ("parametric", "fixed")
    skipped = [{"function": f"Demo.{k}", "kind": k, "status": "budget_skip"} for k in kinds]
    document = {"export_schema_version": 1, "results": [parametric()]}
    invoke("import", write("export.json", json.dumps(document | {"budget": {"skipped": skipped}})))
    done = invoke("verdict", "results.jsonl", "--fail-on=slower", "--format=json")
    assert done.status and [result["complete"] for result in done.results] == [True, False, False]


def test_exports_of_one_name_in_two_folders_are_both_kept():
    slow = parametric(model=lambda n: n * n, ratios=[[size, 10 * size] for size in SIZES])
    invoke("import", export(slow, path="a/export.json"), export(parametric(), path="b/export.json"))
    done = invoke("verdict", "results.jsonl", "--format=json")
    assert [result["reason"] for result in done.results] == ["slower", ""]


def build_custom_result(sizes, more=()):
    """Linear, except that n=256 takes ten times as long."""
    ratios = [[size, 100 if size == 256 else 10] for size in sizes]
    points = [*more, *(point(size, size * ratio) for size, ratio in ratios)]
    config = {"param_schedule": {"kind": "custom", "params": sizes}}
    return parametric(points=points, ratios=ratios, config=config)


@pytest.mark.parametrize(
    ("sizes", "more", "reason"),
    [
        ([256, 128, 64, 32, 16], [], ""),
        ([256, 32, 128, 16, 64], [], ""),
        ([16, 256, 128, 64, 32], [], "slower"),
        ([256, 16, 32, 64, 128], [point(16, 1, below_signal_floor=True, trial_index=1)], ""),
    ],
)
def test_a_custom_ladder_is_trimmed_in_its_own_order(sizes, more, reason):
    (result,) = imported(build_custom_result(sizes, more))
    assert (result["reason"], [size for size, _ in result["ratios"]]) == (reason, sizes)
    assert result["slope"] is not None
    lines = csv.DictReader(invoke("export", "results.jsonl").out.splitlines())
    assert [int(line["param"]) for line in lines if line["trimmed"] == "true"] == sizes[:1]


def test_rows_without_point_index_are_trimmed_by_size():
    imported(build_custom_result([256, 128, 64, 32, 16]))
    rows = [{key: row[key] for key in row.keys() - {"point_index"}} for row in stored_rows()]
    assert judged(rows)["reason"] == "slower"


def test_a_formula_with_a_comment_is_evaluated_at_sizes_without_a_ratio():
    imported(parametric("n -- quadratic", more=[point(4, 40, part_of_verdict=False)]))
    assert stored_rows()[-1]["log_complexity"] == pytest.approx(math.log(4))


@pytest.mark.parametrize(("recorded", "expected"), [(True, True), (None, False)])
def test_git_dirty_is_imported_as_a_boolean(recorded, expected):
    imported(parametric(env={"git_dirty": recorded}))
    assert stored_rows()[0]["env"]["git_dirty"] is expected
