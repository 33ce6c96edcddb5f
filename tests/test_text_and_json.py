import math

import pytest
from invoking import judged, replay
from support import ROOT, report_of, row, series

from leanbench.report import text
from leanbench.report.units import amount, from_log

GOLDEN = ROOT / "tests" / "golden" / "report.txt"


def test_the_whole_text_report():
    shared = {"config": {"outer_trials": 2}, "signal_floor_nanos": 40, "function": "scan"}
    rows = [row(4, 900, part_of_verdict=False, **shared)]
    rows += [row(8, 300, below_signal_floor=True, **shared)]
    for trial, nanos in enumerate((100, 104)):
        sizes = (16, 64, 256, 1024, 4096)
        rows += series(lambda n, each=nanos: each * n, sizes, trial_index=trial, **shared)
    error = "ValueError: too long\n  pairs.py:3 in pairs"
    rows += [
        row(n, 50 * n * n, function="pairs", rerun="leanbench suite s.yaml") for n in sizes[:2]
    ]
    rows += [row(256, None, function="pairs", error=error, ladder_end="error")]
    rows += series(lambda n: 2e6, [0], function="start", kind="fixed", complexity="")
    assert replay(rows, "--probes").out == GOLDEN.read_text(encoding="utf-8")


def test_json_has_the_promised_keys():
    result = judged(series(lambda n: 2 * n))
    assert result.items() >= {
        "function": "bench",
        "kind": "parametric",
        "run_id": "run-a",
        "metric": "time",
        "complexity_formula": "n",
        "verdict": "consistent_with_declared_complexity",
        "reason": "",
        "slope": pytest.approx(0),
        "c_min": pytest.approx(2),
        "c_max": pytest.approx(2),
        "verdict_dropped_leading": 1,
        "advisories": [],
        "complete": True,
    }.items()  # fmt: skip
    assert result["ratios"][0] == [16, pytest.approx(2)]
    assert "ranking" not in result
    assert "ranking" in judged(series(lambda n: 2 * n), "--auto-fit")


def test_summaries_of_another_metric_keep_the_time_too():
    summary = judged(series(lambda n: 8 * n, metric="memory", per_call_nanos=7.0))[
        "trial_summaries"
    ]
    assert summary[0] == {
        "param": 16,
        "ok_count": 1,
        "relative_spread": 0,
        **{f"{which}_value": 128 for which in ("median", "min", "max")},
        **{f"{which}_per_call_nanos": 7 for which in ("median", "min", "max")},
    }


def test_names_and_errors_cannot_steer_a_terminal():
    nasty = "a\x1b[2J\r\u202eb"
    keys = {"function": nasty, "suite": nasty, "run_id": nasty, "rerun": nasty, "error": nasty}
    report = replay([row(2, None, **keys)]).out
    assert not set(report) & set("\x1b\r\u202e") and r"a\x1b[2J" in report


def test_colour_is_only_on_request():
    rows = series(lambda n: n)
    assert "\x1b[32m" in "".join(text.render(report_of([rows]), colour=True))
    assert "\x1b" not in replay(rows).out


def test_numbers_keep_their_digits_across_a_change_of_unit():
    assert [amount(v) for v in (0.5, 999.4, 999.6, 3e12)] == [
        "0.50 ns",
        "999 ns",
        "1.00 µs",
        "3000 s",
    ]
    assert amount(2048, "memory") == "2.00 KiB"
    logs = math.log(1.5), math.log(9.999e8), -1000 * math.log(10)
    assert list(map(from_log, logs)) == ["1.500", "1.00e+9", "1.00e-1000"]
