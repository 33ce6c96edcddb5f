"""What a benchmark's two plots show."""

import math
from collections.abc import Iterable, Iterator, Sequence
from statistics import median_low
from typing import NamedTuple

from leanbench.report import axes
from leanbench.report.tables import Line
from leanbench.report.units import amount, printable
from leanbench.results.row import value_of
from leanbench.rule import ratios_of
from leanbench.verdict.result import Result

# Each layer's style and its name in the legend, from back to front.
STYLES = {
    "bounds": "cMin and cMax",
    "curve": "declared curve",
    "baseline": "baseline",
    "medians": "medians",
    "probe": "probe",
    "floor": "below the signal floor",
    "trimmed": "trimmed",
    "trial": "trial",
    "failed": "failed, so without a value",
}
LINES = "bounds", "curve", "baseline", "medians"
_DOTS = {"": "trial", "probe": "probe", "trimmed": "trimmed", "<floor": "floor"}
_ALIKE = math.log(1.25)
_LN_10 = math.log(10)


class Point(NamedTuple):
    x: float
    y: float
    tip: str = ""


class Layer(NamedTuple):
    style: str
    points: Sequence[Point]
    rival: int = 0  # its number in a comparison, from 1, which gives its colour
    label: str = ""


class Plot(NamedTuple):
    title: str
    size_name: str
    x: axes.Axis
    y: axes.Axis
    layers: list[Layer]


def has_place(line: Line) -> bool:
    """Zero has none on a logarithmic axis."""
    return bool(line.row["param"] > 0 and line.row["value"] != 0)


def plots_of(result: Result, lines: Sequence[Line]) -> Iterator[Plot]:
    lines = [line for line in lines if has_place(line) and line.mark != "skipped"]
    measured = [line for line in lines if line.mark in _DOTS]
    if result.fixed or not measured:
        return
    x = axes.size_axis([math.log10(line.row["param"]) for line in lines])
    name = printable(" = ".join(result.size_names))

    def plot(title: str, y: axes.Axis, layers: list[Layer]) -> Plot:
        return Plot(title, name, x, y, [layer for layer in layers if layer.points])

    values = [(line, math.log10(value_of(line.row))) for line in measured]
    medians = result.change.medians if result.change else ()
    before = [Point(math.log10(size), math.log10(value)) for size, value in medians if size]
    seen = [point.y for point in before if x.low <= point.x <= x.high]
    y = axes.value_axis([*(value for _, value in values), *seen], result.metric)
    failed = [(line, y.high) for line in lines if line.mark not in _DOTS]
    layers = [_curve(result, lines), Layer("baseline", before), *_dots(values + failed)]
    yield plot(_title(result.metric), y, layers)

    ratios = [
        (line, value - line.row["log_complexity"] / _LN_10)
        for line, value in values
        if line.row["log_complexity"] is not None
    ]
    if result.fit and ratios:
        kept = [Point(math.log10(ratio.size), ratio.log / _LN_10) for ratio in result.fit.kept]
        layers = [*_bounds(kept), Layer("medians", kept), *_dots(ratios)]
        title = f"C, its ratio to {printable(result.formula)}"
        yield plot(title, axes.ratio_axis([ratio for _, ratio in ratios]), layers)


def plot_of_rivals(values: dict[str, dict[int, float]], metric: str, name: str) -> Plot | None:
    layers = []
    for number, (label, by_size) in enumerate(values.items(), 1):
        points = [
            Point(math.log10(size), math.log10(value), f"{size:,}: {amount(value, metric)}")
            for size, value in by_size.items()
            if size
        ]
        layers += [Layer("medians", points, number), Layer("trial", points, number, label)]
    if not (every := [point for layer in layers for point in layer.points]):
        return None
    x, y = axes.size_axis([p.x for p in every]), axes.value_axis([p.y for p in every], metric)
    return Plot(_title(metric), name, x, y, [one for one in layers if one.points])


def _title(metric: str) -> str:
    return f"{'CPU time' if metric == 'cpu' else metric.title()} per call"


def _curve(result: Result, lines: Sequence[Line]) -> Layer:
    """The formula, scaled to pass through the sizes that follow it."""
    if not (result.fit and result.ratios):
        return Layer("curve", [])
    scale = median_low(ratio.log for ratio in result.fit.kept or result.ratios)
    if result.reason:  # those that were fitted don't, so take the C that most sizes share
        everywhere = [ratio.log for ratio in ratios_of(result.measured().values())]
        alike = [
            [other for other in everywhere if abs(other - c) < _ALIKE] for c in sorted(everywhere)
        ]
        most = max(alike, key=len)
        scale = median_low(most)
    logs = {line.row["param"]: line.row["log_complexity"] for line in lines}
    points = [
        Point(math.log10(size), (scale + log) / _LN_10)
        for size, log in sorted(logs.items())
        if log is not None
    ]
    return Layer("curve", points)


def _bounds(kept: Sequence[Point]) -> Iterator[Layer]:
    for extreme in (min, max) if kept else ():
        y = extreme(point.y for point in kept)
        yield Layer("bounds", [Point(kept[0].x, y), Point(kept[-1].x, y)])


def _dots(heights: Iterable[tuple[Line, float]]) -> list[Layer]:
    points: dict[str, list[Point]] = {style: [] for style in STYLES}
    for line, y in heights:
        tip = printable(f"{line.size}: {line.value} {line.mark}".rstrip())
        points[_DOTS.get(line.mark, "failed")].append(Point(math.log10(line.row["param"]), y, tip))
    return [Layer(style, found) for style, found in points.items()]
