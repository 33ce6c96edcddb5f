"""Numbers and users' text, as they are shown."""

import math
import re

_SCALES = {
    "memory": (1024, ("B", "KiB", "MiB", "GiB")),
    "instructions": (1000, ("instr", "k instr", "M instr", "G instr")),
}
_TIME = 1000, ("ns", "µs", "ms", "s")

# Control characters, and those that reorder or break a line.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line that can't steer a terminal or break a document."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def amount(value: float, metric: str = "time") -> str:
    if metric == "count":
        return f"{value:,.10g}"
    step, units = _SCALES.get(metric, _TIME)
    for unit in units:
        if value < 0.9995 * step or unit is units[-1]:
            break
        value /= step
    return ("%.2f " if value < 9.995 else "%.1f " if value < 99.95 else "%.0f ") % value + unit


def from_log(log: float) -> str:
    """A positive number from its logarithm, however far outside a float's range it is."""
    if -7 < log < 11.5:
        return f"{math.exp(log):#.4g}".rstrip(".") if log < 9.2 else f"{math.exp(log):.0f}"
    exponent, fraction = divmod(log / math.log(10), 1)
    if 10**fraction >= 9.995:  # it would print as 10.00
        exponent, fraction = exponent + 1, 0
    return f"{10**fraction:.2f}e{exponent:+.0f}" if abs(exponent) < 1e9 else f"10^{exponent:.3g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
