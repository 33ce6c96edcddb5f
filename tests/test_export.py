import csv
import json

import pytest
from support import row, series, write, write_rows

from leanbench.cli import main
from leanbench.results.row import COLUMNS, CONFIG, ENV

ACTION = "github-action-benchmark"
TRIALS = [
    row(8, value, trial_index=index, ladder_end="done" * (index == 2))
    for index, value in enumerate((1000, 2000, 6000))
]
PROBE = row(4, 500, part_of_verdict=False)
BROKEN = row(2, None, function="broken", error="ValueError: no\n  line 3", ladder_end="error")


@pytest.fixture
def export(capsys):
    def run(rows, layout, *flags, status=0):
        assert main(["export", str(write_rows(rows)), "--format", layout, *flags]) == status
        return capsys.readouterr()

    return run


def records(text):
    return list(csv.DictReader(text.splitlines()))


def test_csv_has_a_line_for_every_row(export):
    probe, *trials, broken = records(export([PROBE, *TRIALS, BROKEN], "csv").out)
    assert len(probe) == len(COLUMNS) - 1 + len(CONFIG) + len(ENV)
    assert [trial["value"] for trial in trials] == ["1000.0", "2000.0", "6000.0"]
    assert (probe["part_of_verdict"], probe["batch_nanos"]) == ("false", "[500]")
    assert (broken["value"], broken["error"]) == ("", r"ValueError: no\n  line 3")


def test_csv_follows_each_rows_own_settings_and_host(export):
    rows = [row(2, 5), row(4, 5, config={"outer_trials": 3}), row(8, 5, env={"hostname": "b"})]
    found = records(export(rows, "csv").out)
    cells = [(line["config_outer_trials"], line["env_hostname"]) for line in found]
    assert cells == [("1", ""), ("3", ""), ("1", "b")]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", '  =A1&",b"'])
def test_csv_disarms_formulas_but_not_negative_numbers(export, text):
    rows = [row(2, 5, "1 / n", function=text, env={"hostname": text})]
    (line,) = records(export(rows, "csv").out)
    assert line["function"] == line["env_hostname"] == "'" + text
    assert float(line["log_complexity"]) < 0


def test_data_frames_read_the_csv_with_the_right_types(export):
    rows = series(lambda n: n, range(2, 150), function="a") + [BROKEN]
    path = write("rows.csv", export(rows, "csv").out)
    pandas, polars = map(pytest.importorskip, ("pandas", "polars"))
    frame = polars.read_csv(path)
    kinds = [frame.schema[key] for key in ("param", "value", "part_of_verdict", "complexity")]
    assert kinds == [
        polars.Int64,
        polars.Float64,
        polars.Boolean,
        polars.String,
    ]
    assert pandas.read_csv(path)["value"].isna().sum() == frame["value"].null_count() == 1


def test_runs_and_benchmarks_are_chosen_as_for_verdict(export):
    rows = [row(2, 5, run_id="old"), row(2, 5), row(2, 5, function="other")]
    choices = (), ("--all-runs",), ("--run", "old"), ("--only", "other")
    assert [len(records(export(rows, "csv", *flags).out)) for flags in choices] == [2, 3, 1, 1]


def test_hyperfine_is_in_seconds_and_leaves_out_probes(export):
    (entry,) = json.loads(export([PROBE, *TRIALS], "hyperfine").out)["results"]
    del entry["summary"], entry["measurements"]
    assert entry == {
        "command": "suite/bench n=8",
        "mean": pytest.approx(3e-6),
        "stddev": pytest.approx(7**0.5 * 1e-6),
        "median": 2e-6,
        "user": 3e-6,
        "system": 0.0,
        "min": 1e-6,
        "max": 6e-6,
        "times": [1e-6, 2e-6, 6e-6],
        "trimmed": False,
        "exit_codes": [0, 0, 0],
        "parameters": {"n": {"value": "8"}},
    }


def test_hyperfine_has_the_measurements_and_summary_of_schema_2(export):
    document = json.loads(export([each | {"cpu_nanos": 0} for each in TRIALS], "hyperfine").out)
    assert (document["schema_version"], document["primary_metric"]) == (2, "time_wall_clock")
    (entry,) = document["results"]
    assert entry["measurements"] == [
        {"time_wall_clock": {"value": seconds, "unit": "second"}, "exit_code": 0}
        for seconds in (1e-6, 2e-6, 6e-6)
    ]
    expected = {"mean": 3e-6, "stddev": 7**0.5 * 1e-6, "median": 2e-6, "min": 1e-6, "max": 6e-6}
    assert entry["summary"] == {
        "time_wall_clock": pytest.approx({"unit": "second", "count": 3, **expected})
    }


@pytest.mark.parametrize(
    ("metrics", "primary"), [(["cpu"], "time_cpu"), (["cpu", "time"], "time_wall_clock")]
)
def test_hyperfine_keeps_cpu_and_wall_time_apart(export, metrics, primary):
    nanos = {"cpu": 1000, "time": 4000}
    clocks = {"cpu_nanos": 1000, "total_nanos": 4000}
    rows = [row(8, nanos[name], function=name, metric=name, **clocks) for name in metrics]
    document = json.loads(export(rows, "hyperfine").out)
    assert document["primary_metric"] == primary
    assert [
        {name: (summary["mean"], summary["stddev"]) for name, summary in entry["summary"].items()}
        for entry in document["results"]
    ] == [{"time_wall_clock": (4e-6, None), "time_cpu": (1e-6, None)}] * len(metrics)


def test_hyperfine_with_one_repeat_of_a_fixed_benchmark(export):
    (entry,) = json.loads(export([row(0, 5, "", kind="fixed")], "hyperfine").out)["results"]
    assert (entry["command"], entry["stddev"], entry["parameters"]) == ("suite/bench", 0, {})


@pytest.mark.parametrize("metric", ["memory", "instructions"])
def test_hyperfine_refuses_what_is_not_a_time(export, metric):
    out, err = export([*TRIALS, row(2, 5, function="z", metric=metric)], "hyperfine", status=2)
    assert not out and f"z measures {metric}" in err


@pytest.mark.parametrize(
    ("metric", "name", "unit"),
    [
        ("time", "suite/bench n=8", "ns"),
        ("cpu", "suite/bench n=8 (cpu)", "ns"),
        ("memory", "suite/bench n=8 (memory)", "bytes"),
        ("instructions", "suite/bench n=8 (instructions)", "instructions"),
    ],
)
def test_the_action_gets_medians_in_a_fixed_unit(export, metric, name, unit):
    (entry,) = json.loads(export([each | {"metric": metric} for each in TRIALS], ACTION).out)
    assert entry.pop("extra").startswith("median of 3 trials\n")
    assert entry == {"name": name, "unit": unit, "value": 2000.0, "range": "1000.0…6000.0"}


def test_several_runs_are_named_for_hyperfine_and_refused_for_the_action(export):
    rows = [row(2, 5, run_id="a"), row(2, 5, run_id="b")]
    entries = json.loads(export(rows, "hyperfine", "--all-runs").out)["results"]
    assert [entry["command"] for entry in entries] == ["suite/bench n=2 [a]", "suite/bench n=2 [b]"]
    out, err = export(rows, ACTION, "--all-runs", status=2)
    assert not out and "--run ID" in err


@pytest.mark.parametrize("layout", ["hyperfine", ACTION])
def test_what_is_missing_is_said(export, layout):
    err = export([row(2, 5, benchmark_count=3), BROKEN], layout).err
    for words in ("broken is left out", "bench is not complete", "1 of 3 benchmarks have no rows"):
        assert words in err
    out, err = export([BROKEN], layout, status=2)
    assert not out and "no benchmark has a usable sweep row" in err
