"""Logarithmic axes. Positions are base-10 logarithms, since a value may be beyond a float."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from leanbench.report.units import amount, from_log

_MARGIN = 0.05
_MOST_TICKS = 7
_FAR = 100  # in plot heights; browsers misdraw lines to points much further out
_LOG_2 = math.log10(2)


class Axis(NamedTuple):
    low: float
    high: float
    labels: dict[float, str]  # by position

    def place(self, position: float, length: float) -> float:
        share = (position - self.low) / (self.high - self.low)
        return round(length * max(-_FAR, min(share, _FAR)), 1)


def size_axis(positions: Sequence[float]) -> Axis:
    low, high = _extent(positions, 0.3 if min(positions) == max(positions) else 0)
    whole = [tick for tick in _ticks(low, high) if math.isclose(10**tick, round(10**tick))]
    return _labelled(low, high, whole or [positions[0]], _size)


def value_axis(positions: Sequence[float], metric: str) -> Axis:
    low, high = _extent(positions, 0.7)
    if metric == "memory":  # round in KiB and MiB
        step = math.ceil((high - low) / _LOG_2 / _MOST_TICKS)
        ticks = _multiples(low, high, step * _LOG_2)
    else:
        ticks = _ticks(low, high)
    return _labelled(low, high, ticks, lambda tick: _short(amount(10**tick, metric)))


def ratio_axis(positions: Sequence[float]) -> Axis:
    # At least a factor of four, so that a little noise doesn't look like growth.
    low, high = _extent(positions, 0.6)
    return _labelled(low, high, _ticks(low, high), _ratio)


def _labelled(low: float, high: float, ticks: list[float], label: Callable[[float], str]) -> Axis:
    return Axis(low, high, {tick: label(tick) for tick in ticks})


def _extent(positions: Sequence[float], least_span: float) -> tuple[float, float]:
    low, high = min(positions), max(positions)
    # The last term is for positions so large that adding the others would change nothing.
    margin = max(_MARGIN * (high - low), (least_span - (high - low)) / 2, abs(low) * 1e-12)
    return low - margin, high + margin


def _ticks(low: float, high: float) -> list[float]:
    span, decade = high - low, math.floor(low)
    if span > 3:
        return _multiples(low, high, max(1, _round_step(span)))
    if span > 1:
        digits = (1, 3) if span > 2 else (1, 2, 5)
        factors = [digit * 10.0**power for power in range(4) for digit in digits]
    else:
        least, most = 10 ** (low - decade), 10 ** (high - decade)
        factors = _multiples(least, most, _round_step(most - least))
    return [tick for factor in factors if low <= (tick := decade + math.log10(factor)) <= high]


def _round_step(span: float) -> float:
    least = span / _MOST_TICKS
    power = 10.0 ** math.floor(math.log10(least))
    return next(digit * power for digit in (1, 2, 5, 10, 20) if digit * power >= least)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _size(tick: float) -> str:
    size = round(10**tick)
    for unit, suffix in ((10**9, "G"), (10**6, "M"), (1000, "k")):
        if size >= unit:
            return f"{size / unit:g}{suffix}"
    return str(size)


def _ratio(tick: float) -> str:
    if tick % 1 == 0 and not -4 < tick < 5:
        return f"1e{tick:+.0f}" if abs(tick) < 1e6 else f"10^{tick:.4g}"
    return _short(from_log(tick * math.log(10)))


def _short(number: str) -> str:
    """Without the zeros that end a fraction."""
    return re.sub(r"(?:\.0+|(\.\d*[1-9])0+)(?!\d)", r"\1", number)
