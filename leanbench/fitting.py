"""Least squares on a handful of points, where importing numpy would cost more than the fit."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple


class Line(NamedTuple):
    slope: float
    scatter: float  # root mean square of the residuals


def fit_line(xs: Sequence[float], ys: Sequence[float]) -> Line:
    x_mean, y_mean = sum(xs) / len(xs), sum(ys) / len(ys)
    xx = xy = yy = 0.0
    for x, y in zip(xs, ys, strict=True):
        dx, dy = x - x_mean, y - y_mean
        xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
    slope = xy / xx if xx else 0.0
    return Line(slope, math.sqrt(max(0.0, yy - slope * xy) / len(xs)))


def median(values: Sequence[float]) -> float:
    ordered = sorted(values)
    return (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2


def exp(log: float) -> float:
    """Saturates, since a wrong exponential formula gives ratios that no float can hold."""
    return math.exp(min(log, 709.0))


def forecast(
    costs: Sequence[tuple[int, float]], size: int, log_model: Callable[[int], float] = math.log
) -> float:
    """The cost at another size, from those at rising sizes. Exact for n^k, and close for k^n.

    Cost is taken to grow as a power of the model, which is n unless given. If that power has been
    growing, it goes on doing so, at most in proportion to n, as an exponential's does.
    """
    last: list[tuple[int, float]] = []
    for n, cost in reversed(costs):  # a shorter step is mostly noise
        if n and len(last) < 3 and (not last or n * math.sqrt(2) <= last[0][0]):
            last.insert(0, (n, max(cost, 1)))
    if not last:
        return costs[-1][1]
    steps = [
        ((a + b) / 2, math.log(y / x) / rise)
        for (a, x), (b, y) in pairwise(last)
        if (rise := log_model(b) - log_model(a)) > 0
    ]
    (top, cost), power = last[-1], max(0, steps[-1][1]) if steps else 1
    if len(steps) == 2:
        (earlier, lower), (middle, _) = steps
        rate = min((power - lower) / (middle - earlier), power / middle)
        power += max(0, rate) * ((top + size) / 2 - middle)
    return cost * exp(power * (log_model(size) - log_model(top)))
