import json

import pytest
from support import row, series, write_rows

from leanbench.cli import main


@pytest.fixture
def against(capsys):
    def run(before, now, *flags):
        write_rows([one | {"run_id": "earlier"} for one in before], "before.jsonl")
        write_rows(now)
        status = main(["verdict", "results.jsonl", "--baseline", "before.jsonl", *flags])
        return status, capsys.readouterr().out

    return run


def linear(factor=1.0, **keys):
    return series(lambda n: 1000 * n * factor, **keys)


def test_a_slowdown_fails_only_above_the_threshold(against):
    assert against(linear(), linear(1.08))[0] == 0
    assert against(linear(), linear(0.5))[0] == 0
    status, report = against(linear(), linear(1.3))
    assert status == 1 and "+30.0%" in report
    assert against(linear(), linear(1.3), "--regression-threshold", "40")[0] == 0


def test_one_bad_rung_is_no_regression(against):
    assert against(linear(), series(lambda n: 1000 * n * (3 if n == 2048 else 1)))[0] == 0


def test_new_growth_fails_even_where_the_median_has_improved(against):
    status, report = against(linear(), series(lambda n: 2.5 * n * n), "--format", "json")
    change = json.loads(report)["results"][0]["baseline"]
    assert status == 1 and change["percent"] < 0 and change["growth"] == pytest.approx(1)


def test_a_benchmark_that_now_fails_never_passes(against):
    assert against(linear(), [*linear()[:-1], row(4096, None, ladder_end="error")])[0] == 1


def test_a_baseline_that_shares_nothing_never_passes(against):
    status, report = against(linear(function="other"), linear())
    assert status == 1 and "shares no benchmark" in report
    status, report = against(linear(sizes=(3, 5, 7)), linear())
    assert status == 1 and "no size in common" in report


def test_a_new_benchmark_beside_known_ones_passes(against):
    status, report = against(linear(), linear() + linear(function="new"))
    assert status == 0 and "not in the baseline" in report


def test_other_hosts_and_metrics_are_named(against):
    elsewhere = [one | {"env": one["env"] | {"hostname": "far"}} for one in linear()]
    assert "hosts differ" in against(elsewhere, linear())[1]
    status, report = against(linear(metric="memory"), linear())
    assert status == 1 and "metrics differ" in report


def test_the_run_being_judged_is_never_its_own_baseline():
    write_rows(linear(run_id="earlier") + linear(2))
    assert main(["verdict", "results.jsonl", "--baseline", "results.jsonl"]) == 1
    write_rows(linear())
    assert main(["verdict", "results.jsonl", "--baseline", "results.jsonl"]) == 1


def test_running_out_of_stack_where_the_baseline_did_not_is_a_regression(against):
    overflow = row(2048, None, failure="stack", ladder_end="stack")
    status, report = against(linear(), [*linear()[:-1], overflow])
    assert status == 1 and "now fails at n=2048" in report
    assert against([*linear()[:-1], overflow], [*linear()[:-1], overflow])[0] == 0


def test_a_cliff_at_the_largest_size_is_a_regression(against):
    assert against(linear(), series(lambda n: 1000 * n * (30 if n == 2048 else 1)))[0] == 1


def test_a_timed_baseline_serves_a_verdict_on_cpu(against):
    assert against(linear(), linear(), "--metric=cpu")[0] == 0


def test_probes_are_compared_only_with_probes(against):
    skip_cpu_wait = linear(1.25, part_of_verdict=False)
    assert (
        against(
            skip_cpu_wait + linear(sizes=(16, 32, 64)),
            skip_cpu_wait + linear(sizes=(256, 512, 1024)),
        )[0]
        == 0
    )
    slower = linear(1.25 * 1.3, part_of_verdict=False) + linear(1.3, sizes=(128, 256, 512, 1024))
    assert "+30.0%" in against(skip_cpu_wait + linear(sizes=(16, 32, 64)), slower)[1]
