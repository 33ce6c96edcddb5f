"""Complexity formulas: parsed, never executed, and evaluated as logarithms."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from leanbench.errors import did_you_mean
from leanbench.formula.arithmetic import evaluate
from leanbench.formula.syntax import FUNCTIONS, WORDS, FormulaError, Node, names_in, parse

__all__ = ["Formula", "FormulaError", "is_upper_bound", "read_formula", "strip_lean_comments"]

_UPPER_BOUNDS = "O\N{GREEK CAPITAL LETTER OMICRON}𝒪"
_CLAIM = re.compile(rf"\s*([{_UPPER_BOUNDS}Θθϴ]|[Tt]heta)\s*(\(.*)", re.DOTALL)
_NOTATION = {*_UPPER_BOUNDS, *"oΘθϴΩω", "Omega", "omega"}  # else o(1) would be linear in o
_TRIAL_SIZES = (16, 2, 3, 5, *(2**power for power in range(6, 54)))


class Formula(NamedTuple):
    text: str
    tree: Node
    sizes: tuple[str, ...]
    constants: tuple[tuple[str, float], ...]

    def log_at(self, size: float) -> float | None:
        """ln of the value at a size, or None where it is not a positive number."""
        try:
            value = evaluate(self.tree, dict(self.constants) | dict.fromkeys(self.sizes, size))
        except ArithmeticError, ValueError:
            return None
        return value.log if value.sign > 0 and math.isfinite(value.log) else None

    @property
    def upper_bound(self) -> bool:
        return is_upper_bound(self.text)

    @property
    def super_polynomial(self) -> bool:
        """Whether the exponent keeps growing, far above any ladder."""
        low, middle, high = (self.log_at(2.0**power) for power in (40, 80, 120))
        if low is None or middle is None or high is None:
            return True
        return high - middle > 1.25 * (middle - low) and high - middle > 40


def is_upper_bound(text: str) -> bool:
    claim = _CLAIM.fullmatch(text)
    return claim is not None and claim[1] in _UPPER_BOUNDS


def read_formula(text: str, args: Mapping[str, Any] = {}, vary: Sequence[str] = ()) -> Formula:
    """`vary` names what takes the size; without it, that is the formula's one free letter."""
    numbers = {k: float(v) for k, v in args.items() if type(v) is int or isinstance(v, float)}
    claim = _CLAIM.fullmatch(text)
    tree = parse(claim[2] if claim else text, known=tuple(args))
    free = sorted(names_in(tree).difference(numbers, vary))
    letters = [name for name in free if len(name) == 1 and name not in _NOTATION]
    sizes = tuple(vary) or ("n" if "n" in letters or not letters else letters[0],)
    for name in free:
        if name in args:
            raise FormulaError(f"'{name}' is not a number in args")
        if name not in sizes:
            raise FormulaError(f"unknown name '{name}'{_advice(name, [*sizes, *numbers])}")
    formula = Formula(text, tree, sizes, tuple(numbers.items()))
    if all(formula.log_at(size) is None for size in _TRIAL_SIZES):
        raise FormulaError("it is not a positive number at any size")
    return formula


def strip_lean_comments(source: str) -> str:
    """A Lean term on one line, without `-- line` comments or `/- block -/` ones, which nest."""
    code, depth, index = [], 0, 0
    while index < len(source):
        pair = source[index : index + 2]
        if pair == "/-" or (pair == "-/" and depth):
            depth += 1 if pair == "/-" else -1
            index += 2
            code.append(" ")
        elif pair == "--" and not depth:
            index = f"{source}\n".index("\n", index)
        else:
            code.append("" if depth else source[index])
            index += 1
    return " ".join("".join(code).split())


def _advice(name: str, known: list[str]) -> str:
    in_args = "; give it a number in args, and list it in vary if it is a size"
    if name in _NOTATION:
        return "; a claim is a bare formula, or one inside Θ(...) or O(...)"
    if name in ("exponential", "polynomial"):
        return "; say which one, such as 2^n or n^3"
    if len(name) == 1:
        return in_args + ("; for Euler's number, write exp(...)" if name == "e" else "")
    if set(name) <= set(known) or (len(name) == 2 and name.isalpha() and set(name) & set(known)):
        return f"; write a product as {' * '.join(name)}"
    return did_you_mean(name, [*FUNCTIONS, *WORDS, *known]) or in_args
