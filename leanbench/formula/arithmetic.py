"""Evaluate a formula's tree on signed logarithms, so that 2^n at n = 2^30 is a small number."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from leanbench.formula.syntax import Node

_WHOLE_ABOVE = 36  # ln of a size past which doubles hold no fraction


class Number(NamedTuple):
    sign: int
    log: float

    @property
    def value(self) -> float:
        """As a float; a whole number comes back exactly, for `floor` and its kin."""
        value = self.sign * math.exp(self.log)
        return round(value) if math.isclose(value, round(value), rel_tol=1e-14) else value

    def order(self) -> tuple[int, float]:
        return self.sign, self.sign and self.sign * self.log


def _number(value: float) -> Number:
    return Number(1 if value > 0 else -1, math.log(abs(value))) if value else Number(0, -math.inf)


def _sum(*terms: Number) -> Number:
    largest = max(term.log for term in terms)
    rest = _number(sum(t.sign * math.exp(t.log - largest) for t in terms if t.sign))
    return Number(rest.sign, rest.log + largest)


def _power(base: Number, exponent: Number) -> Number:
    if not exponent.sign:
        return _number(1)
    sign = int(math.pow(base.sign, exponent.value))
    return Number(sign, base.log * exponent.value)


def _logarithm(base: float) -> Callable[[Number], Number]:
    def log(x: Number) -> Number:
        if x.sign <= 0:
            raise ValueError("the logarithm of a number that isn't positive")
        return _number(x.log / math.log(base))

    return log


def _rounding(to_whole: Callable[[float], int]) -> Callable[[Number], Number]:
    return lambda x: x if x.log > _WHOLE_ABOVE else _number(to_whole(x.value))


def _product(*factors: Number) -> Number:
    return Number(math.prod(x.sign for x in factors), sum(x.log for x in factors))


_log2, _floor = _logarithm(2), _rounding(math.floor)
_OPERATIONS: dict[str, Callable[..., Number]] = {
    "+": _sum,
    "*": _product,
    "^": _power,
    "!": lambda x: Number(1, math.lgamma(x.value + 1)),
    "neg": lambda x: Number(-x.sign, x.log),
    "inverse": lambda x: Number(1 // x.sign, -x.log),
    "sqrt": lambda x: _power(x, _number(0.5)),
    "exp": lambda x: Number(1, x.value),
    "ln": _logarithm(math.e),
    "log2": _log2,
    "log10": _logarithm(10),
    "Nat.log2": lambda x: _floor(_log2(x)) if x.sign else x,
    "floor": _floor,
    "ceil": _rounding(math.ceil),
    "min": lambda *xs: min(xs, key=Number.order),
    "max": lambda *xs: max(xs, key=Number.order),
}


def evaluate(node: Node, values: Mapping[str, float]) -> Number:
    if isinstance(node, tuple):
        return _OPERATIONS[node[0]](*(evaluate(operand, values) for operand in node[1:]))
    return _number(values[node] if isinstance(node, str) else node)
