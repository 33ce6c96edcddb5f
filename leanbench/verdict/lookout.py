"""What the probes of an `auto` ladder saw above its sweep, and what explains it."""

from typing import NamedTuple

from leanbench.fitting import exp
from leanbench.growth.curve import Curve
from leanbench.growth.evidence import Evidence, curve_of, curve_with_sweep, explain
from leanbench.results.row import Row
from leanbench.rule import is_eligible
from leanbench.settings import Settings


class Lookout(NamedTuple):
    curve: Curve
    evidence: Evidence
    rise_stands: bool  # so that a sweep which passes is not a pass
    rise_above_sweep: float  # the factor by which C at the top exceeds C at the sweep's end
    missing: str  # why evidence that was asked for couldn't be had


def look_out(rows: list[Row], settings: Settings) -> Lookout | None:
    if not any(row["role"] == "probe" for row in rows):
        return None
    curve = curve_of(rows, settings.slope_tolerance)
    if not curve.usable:
        return None
    evidence = explain(curve, rows)
    whole = curve_with_sweep(rows, settings.slope_tolerance)
    beyond_tolerance = bool(whole.usable) and whole.rise() > 2 * whole.noticed_rise
    stands = evidence.kind == "grows" or (evidence.is_open and beyond_tolerance)
    swept = max((row["param"] for row in rows if is_eligible(row)), default=0)
    logs = [point.log_ratio for point in whole.usable if point.size >= swept] or [0]
    failed = (r for r in rows if r["role"] in ("lines", "instructions") and r["status"] != "ok")
    missing = next((row["error"].partition("\n")[0] for row in failed), "")
    return Lookout(
        whole if whole.usable else curve, evidence, stands, exp(logs[-1] - logs[0]), missing
    )
