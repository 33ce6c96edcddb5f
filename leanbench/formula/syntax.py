"""From a formula as people write it to a tree."""

import math
import re
from functools import lru_cache
from typing import Any

from leanbench.errors import LeanbenchError

LONGEST = 1000
DEEPEST = 40

Node = float | str | tuple[Any, ...]  # a number, a name, or (operator, *operands)

FUNCTIONS = {
    **{name: name for name in ("log2", "log10", "ln", "exp", "sqrt", "floor", "ceil", "Nat.log2")},
    "log": "log2",
    "lg": "log2",
    "factorial": "!",
    "min": "min",
    "max": "max",
}
WORDS = {
    "constant": "1",
    "logarithmic": "log n",
    "linear": "n",
    "linearithmic": "n log n",
    "quadratic": "n^2",
    "cubic": "n^3",
}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ", "0123456789n")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_SIGNS = str.maketrans({"·": "*", "⋅": "*", "∗": "*", "×": "*", "−": "-", "√": " sqrt "})
_TOKEN = re.compile(r"[0-9]*\.?[0-9]+(?:[eE][+-]?[0-9]+)?|Nat\.log2|[^\W\d]\w*|\*\*|\S")
_PREFIX = "log10|log2|log|lg|ln|sqrt"
_RUN_TOGETHER = re.compile(f"[a-z]?({_PREFIX})+[a-np-z]?", re.I | re.A)  # nlogn; not lgo
_FRACTION_EXPONENT = re.compile(r"(?:\^|\*\*)([1-9])/([2-9])(?![0-9.])")
_LOGARITHMS = ("log2", "log10", "ln")


class FormulaError(LeanbenchError):
    pass


@lru_cache(maxsize=1024)
def parse(text: str, known: tuple[str, ...] = ()) -> Node:
    if len(text) > LONGEST:
        raise FormulaError(f"a formula can have at most {LONGEST} characters")
    if "--" in text:  # else `n -- quadratic` would be n + n^2
        raise FormulaError("'--' starts a comment in Lean; remove the comment, or write +")
    for top, bottom in _FRACTION_EXPONENT.findall(text):
        if math.gcd(int(top), int(bottom)) == 1:  # else nobody means a fraction, as in n^2/2
            raise _ambiguous("a fraction after ^", f"n^({top}/{bottom})", f"n^{top} / {bottom}")
    parser = _Parser(_tokens(text, known))
    tree = parser.sum()
    if parser.next:
        hint = "; write decimals with a point" if parser.next == "," else ""
        raise FormulaError(f"unexpected '{parser.next}'{hint}")
    return tree


def _ambiguous(what: str, one: str, other: str) -> FormulaError:
    return FormulaError(f"{what} can be read in two ways; write it like {one} or {other}")


def names_in(node: Node) -> set[str]:
    if isinstance(node, tuple):
        return set().union(*map(names_in, node[1:]))
    return {node} if isinstance(node, str) else set()


def _tokens(text: str, known: tuple[str, ...]) -> list[str]:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+", lambda m: f"^{m[0].translate(_SUPERSCRIPTS)} ", text)
    text = re.sub(r"\blog_(?=(2|10)\b)", "log", text.translate(_SIGNS | _SUBSCRIPTS))
    tokens = []
    for token in _TOKEN.findall(text):
        if token in known or token in FUNCTIONS:
            tokens.append(token)
        elif token.lower() in WORDS:
            tokens += ["(", *_tokens(WORDS[token.lower()], ()), ")"]
        elif _RUN_TOGETHER.fullmatch(token):
            parts = re.findall(f"{_PREFIX}|.", token, re.I)
            tokens += [part.lower() if len(part) > 1 else part for part in parts]
        else:
            tokens.append("^" if token == "**" else token)
    return tokens


class _Parser:
    """Recursive descent. Each method is named after what it reads, loosest binding first."""

    def __init__(self, tokens: list[str]) -> None:
        self._rest = tokens[::-1]
        self._depth = 0

    @property
    def next(self) -> str:
        return self._rest[-1] if self._rest else ""

    @property
    def _factor_follows(self) -> bool:
        """Whether a product goes on without a sign, as in `n log n`."""
        return self.next == "(" or self.next[:1].isalpha()

    def _accept(self, *tokens: str) -> str:
        return self._rest.pop() if self.next in tokens else ""

    def _deeper(self, by: int = 1) -> None:
        self._depth += by
        if self._depth > DEEPEST:
            raise FormulaError(f"a formula can nest at most {DEEPEST} deep")

    def sum(self) -> Node:
        terms = [self.product()]
        while sign := self._accept("+", "-"):
            terms.append(self.product() if sign == "+" else ("neg", self.product()))
        return ("+", *terms) if len(terms) > 1 else terms[0]

    def product(self) -> Node:
        factors = [self.power()]
        while (sign := self._accept("*", "/")) or self._factor_follows:
            factor = self.power()
            if sign == "/" and self._factor_follows and names_in(factor):
                raise _ambiguous("a product after /", "a / (b * c)", "a / b * c")
            factors.append(("inverse", factor) if sign == "/" else factor)
        return ("*", *factors) if len(factors) > 1 else factors[0]

    def power(self) -> Node:
        self._deeper()
        node: Node = ("neg", self.power()) if self._accept("-") else self.atom()
        if self._accept("!"):
            node = ("!", node)
        if self._accept("^"):
            node = ("^", node, self.power())
            if self._factor_follows and not names_in(node):
                raise _ambiguous("a product after ^", "2^(3n)", "2^3 * n")
        self._deeper(-1)
        return node

    def atom(self) -> Node:
        if not self._rest:
            raise FormulaError("it ends where a number or a name should follow")
        if self.next == "(":
            return self.arguments(most=1)[0]
        token = self._rest.pop()
        if token in FUNCTIONS:
            return self.application(FUNCTIONS[token])
        if token[0] in "0123456789." and token != ".":
            return float(token)
        if token.isidentifier():
            return token
        raise FormulaError(f"unexpected '{token}'")

    def application(self, function: str) -> Node:
        """`log(n)`, `log n`, or `log^2 n`, which squares the logarithm."""
        self._deeper()
        exponent = self.atom() if self._accept("^") else None
        if function in ("min", "max"):
            operands = self.arguments(most=LONGEST) if self.next == "(" else []
            if len(operands) < 2:
                raise FormulaError(f"write {function} with commas, as in {function}(n, 10)")
        elif self.next == "(" or function == "Nat.log2":  # Lean applies a function before a power
            operands = [self.atom()]
        else:
            operands = [self.bare_operand(function)]
        self._deeper(-1)
        node = (function, *operands)
        return node if exponent is None else ("^", node, exponent)

    def bare_operand(self, function: str) -> Node:
        operand = self.power()
        if self._factor_follows and isinstance(operand, float):
            raise _ambiguous("a number after a function", "log(2n)", "log2(n)")
        if function in _LOGARITHMS and isinstance(operand, tuple) and operand[0] == "^":
            raise _ambiguous("a power after a logarithm", "log(n)^2", "log(n^2)")
        return operand

    def arguments(self, most: int) -> list[Node]:
        self._accept("(")
        found = [self.sum()]
        while len(found) < most and self._accept(","):
            found.append(self.sum())
        if not self._accept(")"):
            raise FormulaError(f"unexpected '{self.next}'" if self.next else "a ')' is missing")
        return found
