"""What an `auto` ladder's probes say of a formula's chances, were it declared and run again.

That run would choose its own sizes, so it is not enough for the formula to fit this sweep.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from leanbench.growth import tuning
from leanbench.growth.curve import Curve, Point, exponent
from leanbench.growth.evidence import curve_of
from leanbench.growth.lines import Culprit
from leanbench.results.row import Row
from leanbench.rule import MIN_RUNGS, SLOPE_RANGE
from leanbench.verdict.lookout import Lookout


class Prospect(NamedTuple):
    """The defaults are for a ladder whose sizes don't depend on the formula."""

    steps: tuple[tuple[Point, Point], ...] = ()  # from probe to probe, clear of the fixed cost
    stopped_early: bool = False  # as for a claim that is plainly wrong
    top_power: float | None = None  # of n, at the largest sizes
    may_explode: bool = True  # a fixed cost and a power, or a jump, can look like an exponential
    bending: float | None = None  # the power of n reached by a curve that is still getting steeper


def prospect_of(rows: list[Row], lookout: Lookout | None, culprit: Culprit | None) -> Prospect:
    if not lookout:
        return Prospect()
    curve, probes = lookout.curve, curve_of(rows, lookout.curve.tolerance, own_trend=True)
    steps = probes.outgrown_steps(probes.points)
    brief = max(probes.gained("call"), probes.gained("prep")) < tuning.LONG_NANOS
    early = curve.timed and brief and any(row["ladder_end"] == "settled" for row in rows)
    plainly_wrong = curve.runs_away(1) and curve.top.row["complexity"]
    unexamined = early and probes.rises() and probes.top_slope() > curve.tolerance
    bends = (lookout.evidence.rise_stands and not plainly_wrong) or unexamined
    top_power = exponent(curve.below_top(SLOPE_RANGE), curve.top)
    bending = max(top_power, *_whole_powers(curve, culprit)) if bends else None
    enough = tuple(steps) if len(steps) >= MIN_RUNGS else ()
    return Prospect(enough, early, top_power, probes.explodes(), bending)


def _whole_powers(curve: Curve, culprit: Culprit | None) -> Iterator[int]:
    """Those that the cost is known to reach, less its fixed part, and the hits of its line."""
    if net := curve.net(curve.near_top()):
        yield math.floor(exponent(net[0], net[-1]) + curve.tolerance)
    yield round(culprit.hits_exponent) if culprit else 0
