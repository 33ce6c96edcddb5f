import html as markup
import json
import math
import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from xml.etree.ElementTree import fromstring

import pytest
from support import leanbench, report_of, row, series, write, write_rows

from leanbench.errors import LeanbenchError
from leanbench.report import axes, html

AWKWARD = {
    "ratios below any float": series(lambda n: n, [2**k for k in range(4, 31)], complexity="n!"),
    "ratios above any float": series(lambda n: n, complexity="1 / 2^n"),
    "one huge ratio": series(lambda n: 5, [2**60], complexity="2^n"),
    "size 0": series(lambda n: n + 5, [0, 1, 2, 4, 8], complexity="n log n"),
    "one point": series(lambda n: 5, [7]),
    "size 1 only": series(lambda n: 5, [1]),
    "neighbouring sizes": series(lambda n: 5, [10**9, 10**9 + 1]),
    "values of 0": series(lambda n: n // 100),
}


def render(*benchmarks, **options):
    return "".join(html.render(report_of(benchmarks, **options)))


def plots_in(page):
    return [fromstring(svg) for svg in re.findall("</figcaption>(.*?)</figure>", page, re.S)]


def dots(plot, style):
    found = plot.iterfind(f".//g[@class='{style}']/circle")
    return [(float(dot.get("cx")), float(dot.get("cy"))) for dot in found]


def test_every_row_is_plotted_and_marked():
    probes = [row(n, 9 * n, part_of_verdict=False) for n in (4, 8)]
    short = row(2, 18, below_signal_floor=True)
    second = series(lambda n: 11 * n, trial_index=1)
    killed = row(4096, None, status="killed_at_cap")
    values, ratios = plots_in(render([*probes, short, *series(lambda n: 10 * n), *second, killed]))
    for plot in (values, ratios):
        counts = [len(dots(plot, style)) for style in ("probe", "floor", "trimmed", "trial")]
        assert counts == [2, 1, 2, 14]
    assert len(dots(values, "failed")) == 1


def test_a_true_claim_puts_the_trials_on_the_curve_and_makes_c_level():
    values, ratios = plots_in(render(series(lambda n: 3 * n * n, complexity="n^2")))
    path = values.find(".//g[@class='curve']/path").get("d")
    trials = [number for dot in dots(values, "trimmed") + dots(values, "trial") for number in dot]
    assert list(map(float, re.findall(r"[-\d.]+", path))) == pytest.approx(trials, abs=0.2)
    assert len({y for _, y in dots(ratios, "trial")}) == 1


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_figures_stay_inside_the_plots(case):
    plots = plots_in(render(AWKWARD[case]))
    assert len(plots) == 2
    for plot in plots:
        assert dots(plot, "trial")
        assert all(0 <= x <= 500 and 0 <= y <= 340 for x, y in dots(plot, "trial"))
        assert not re.search("nan|inf", "".join(plot.itertext()))


def test_ticks_are_round_and_in_the_metrics_unit():
    def labels(axis):
        return list(axis.labels.values())

    assert labels(axes.size_axis([1, 5])) == ["10", "100", "1k", "10k", "100k"]
    assert labels(axes.size_axis([math.log10(2), math.log10(4)])) == ["2", "3", "4"]
    assert labels(axes.value_axis([3, 4], "time")) == ["1 µs", "2 µs", "5 µs", "10 µs"]
    assert labels(axes.value_axis([3, 3.7], "memory")) == ["1 KiB", "2 KiB", "4 KiB"]
    assert labels(axes.ratio_axis([-3000, 0]))[0] == "1e-3000"


def test_every_kind_of_result_is_shown():
    page = render(
        series(lambda n: n * n, function="undeclared", complexity="", metric="instructions"),
        series(lambda n: 5, [0], function="only-zero"),
        [row(0, 5000, "", kind="fixed", function="fixed", result_hash="0xab", ladder_end="done")],
        [row(2, None, function="broken", error="ValueError: no\n  line 3", ladder_end="error")],
        gaps=["shard 2/2 is missing"],
    )
    for words in ("best fit: n^2", "M instr", "median 5.00 µs", "0xab", "no result", "\n  line 3"):
        assert words in page
    assert "shard 2/2 is missing" in page
    assert len(plots_in(page)) == 1
    assert "nothing was measured" in render()


def test_a_regression_is_shown():
    write_rows(series(lambda n: 10 * n, run_id="old"), "old.jsonl")
    write_rows(series(lambda n: 15 * n))
    done = leanbench("verdict", "results.jsonl", "--baseline", "old.jsonl", "--format", "html")
    assert done.returncode == 1
    assert "FAILED: +50.0% is over the 10% threshold" in done.stdout


def test_users_text_stays_text():
    text = '"><script>\0{{ 7 * 7 }}'
    keys = dict.fromkeys(("function", "suite", "rerun", "vary", "run_id", "error"), text)
    keys["env"] = {"cpu_model": text}
    rows = [*series(lambda n: n * n, **keys), row(4096, None, **keys | {"status": text})]
    page = render([each | {"complexity": text} for each in rows], gaps=[text])
    assert "<script" not in page and "\0" not in page
    assert markup.unescape(re.search("<h2>(.*)</h2>", page)[1]) == text.replace("\0", r"\x00")


def test_the_page_refers_to_nothing_outside_itself():
    page = render(series(lambda n: n))
    assert not re.search(r"https?:|src=|url\(|@import|<script|<link", page)
    assert set(re.findall('href="#?(.*?)"', page)) == set(re.findall(' id="(.*?)"', page))


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    monkeypatch.delitem(sys.modules, "leanbench.report.html")
    with pytest.raises(LeanbenchError, match="'html' extra"):
        import_module("leanbench.report.html")


# The report has no script, so a page around it measures it, in frames of two widths.
FRAMES = """
    <iframe width="1200" height="3000" srcdoc="PAGE"></iframe>
    <iframe width="340" height="3000" srcdoc="PAGE"></iframe>
    <output></output>
    <script>
    onload = () => document.querySelector("output").textContent = JSON.stringify(
      [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        plots: [...page.querySelectorAll("figure > svg")].map(svg => svg.getBoundingClientRect()),
        dot: page.querySelector("figure .trial circle").getBoundingClientRect().width,
      })))
    </script>
"""


def test_chromium_lays_it_out_wide_and_narrow(tmp_path):
    names = "chromium", "chromium-browser", "google-chrome"
    if not (browser := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")
    page = render(series(lambda n: n * n, function="long" * 40, rerun="leanbench " + "x" * 200))
    frames = write("frames.html", FRAMES.replace("PAGE", markup.escape(page)))
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
        " --disable-component-update --disable-sync --dump-dom"
    )
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    profile = f"--user-data-dir={tmp_path / 'profile'}"
    argv = [browser, *flags.split(), *as_root, profile, frames.resolve().as_uri()]
    done = subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=120, check=True)
    wide, narrow = json.loads(re.search("<output>(.*)</output>", done.stdout)[1])
    for frame in (wide, narrow):
        assert frame["overflow"] == 0 and frame["dot"] > 2
        assert [plot["width"] > 250 for plot in frame["plots"]] == [True, True]
    assert wide["plots"][0]["right"] <= wide["plots"][1]["left"]
    assert narrow["plots"][0]["bottom"] <= narrow["plots"][1]["top"]
