from math import ceil, exp, factorial, floor, log, log2, log10, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leanbench.formula import FormulaError, read_formula

SPELLINGS = [
    (lambda n: 1, ["1", "constant", "O(1)", "Θ(1)", "n^0"]),
    (lambda n: n, ["n", "N", "linear", "Linear", "O(N)", "k", "Theta(n)", "O (n)", "(n)"]),
    (lambda n: 2 * n, ["2n", "2 n", "2*n", "2(n)", "n + n", "3n - n", "2×n"]),
    (log2, ["log n", "logn", "log(n)", "lg n", "Log N", "log2 n", "log_2 n", "log_2(n)", "log₂ n"]),
    (log, ["ln n", "ln(n)"]),
    (log10, ["log10(n)", "log_10 n", "log₁₀ n"]),
    (
        lambda n: n * log2(n),
        ["n log n", "nlogn", "n*log2(n)", "O(n log n)", "n·log n", "NlogN", "N logN", "nlog(n)"],
    ),
    (lambda n: n * log2(n) ** 2, ["n log^2 n", "n log(n)^2", "n (log n)^2", "n log² n"]),
    (lambda n: n * log2(log2(n)), ["n log log n", "nloglogn", "n loglog n", "n log(log(n))"]),
    (sqrt, ["sqrt(n)", "sqrt n", "√n", "n^0.5", "n^(1/2)", "n^.5"]),
    (lambda n: n**2, ["n^2", "n**2", "n²", "quadratic", "O(n^2) ", " n * n", "n ^ 2"]),
    (lambda n: n**1.5, ["n**1.5", "n sqrt n", "n√n", "n^(3/2)"]),
    (lambda n: n**2 / 2, ["n^2/2", "1/2 n^2"]),
    (lambda n: n**3 / 2, ["n^3 / 2"]),
    (lambda n: n**2 * log2(n), ["n^2 log n", "n^2logn", "n²log n"]),
    (lambda n: n / log2(n), ["n / log n"]),
    (lambda n: n * (n - 1) / 2, ["n(n-1)/2", "n(n − 1)/2"]),
    (lambda n: n**3 + n**2, ["n^3 + n^2"]),
    (lambda n: 2**n, ["2^n", "2**n", "2ⁿ"]),
    (lambda n: n * 2**n, ["n*2^n", "2^n n"]),
    (lambda n: 1.618**n, ["1.618^n"]),
    (lambda n: (144 / 89) ** n, ["144^n / 89^n", "144 ^ n / 89 ^ n"]),
    (exp, ["exp(n)"]),
    (factorial, ["n!", "factorial(n)"]),
    (lambda n: floor(n / 3) + ceil(n / 7), ["floor(n/3) + ceil(n/7)"]),
    (lambda n: min(n, 10) * max(n, 20, 2), ["min(n, 10) * max(n, 20, 2)"]),
    (lambda n: n * floor(log2(n + 1)), ["n * Nat.log2 (n + 1)"]),
    (lambda n: floor(log2(n)) ** 2, ["Nat.log2 n ^ 2"]),
]


@pytest.mark.parametrize(("meaning", "text"), [(m, t) for m, texts in SPELLINGS for t in texts])
def test_a_formula_means_what_it_says(meaning, text):
    for size in (5, 15, 64, 100):
        assert read_formula(text).log_at(size) == pytest.approx(log(meaning(size)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("nm", "n * m"),
        ("n·m", "unknown name 'm'; give it a number in args"),
        ("V+E", "list it in vary"),
        ("e^n", "exp("),
        ("n lgo n", "unknown name 'lgo'"),
        ("quadratc", "did you mean 'quadratic'"),
        ("exponential", "such as 2^n"),
        ("o(1)", "O(...)"),
        ("Ω(1)", "O(...)"),
        ("2 * O(1)", "O(...)"),
        ("0(n)", "not a positive number"),
        ("-n", "not a positive number"),
        ("1e999", "not a positive number"),
        ("log 2n", "two ways"),
        ("log 2 n", "two ways"),
        ("n log n^2", "two ways"),
        ("2^2n", "two ways"),
        ("n^3/2", "n^(3/2)"),
        ("n^2 / n log n", "two ways"),
        ("max n n", "with commas"),
        ("n^1,5", "with a point"),
        ("log(n, 2)", "unexpected ','"),
        ("O(n", "')' is missing"),
        ("n^", "it ends"),
        ("", "it ends"),
        ("__import__('os')", "unexpected"),
        ("n+" * 500 + "n", "at most 1000 characters"),
        ("(" * 50 + "n" + ")" * 50, "at most 40 deep"),
        ("- " * 450 + "n", "at most 40 deep"),
        ("log " * 200 + "n", "at most 40 deep"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_unclear_is_refused_with_its_cause(text, cause):
    with pytest.raises(FormulaError) as refusal:
        read_formula(text)
    assert cause in str(refusal.value)


def test_only_big_o_is_an_upper_bound():
    claims = ["O(n)", " O (n) ", "𝒪(n)", "Θ(n)", "n"]
    assert [read_formula(text).upper_bound for text in claims] == [True] * 3 + [False] * 2


def test_args_are_numbers_and_vary_names_the_size():
    args = {"V": 10, "E": 30, "label": "text"}
    assert read_formula("V+E", args, ["V"]).log_at(5) == pytest.approx(log(35))
    assert read_formula("V·E", args, ["V", "E"]).log_at(5) == pytest.approx(log(25))
    with pytest.raises(FormulaError, match="'label' is not a number"):
        read_formula("V * label", args, ["V"])


def test_huge_values_are_held_as_logarithms():
    assert read_formula("2^n").log_at(2**30) == pytest.approx(2**30 * log(2))
    assert read_formula("n!").log_at(2**30) > 2**30


def test_a_size_without_a_positive_value_has_no_logarithm():
    assert [read_formula("n log n").log_at(size) for size in (0, 1)] == [None, None]


def test_floored_logarithms_step_exactly_at_powers_of_two():
    formula = read_formula("Nat.log2 (n + 1)")
    for power in range(2, 41):
        assert formula.log_at(2**power - 1) == pytest.approx(log(power))
        assert formula.log_at(2**power - 2) == pytest.approx(log(power - 1))


@pytest.mark.parametrize("text", ["2^n", "1.01^n", "n!", "n^log n", "n^2 * 2^n", "2^sqrt(n)"])
def test_super_polynomial_formulas(text):
    assert read_formula(text).super_polynomial


@pytest.mark.parametrize("text", ["1", "log n", "n^10", "n^3 + 1000000 n^2", "2^log n"])
def test_polynomial_formulas(text):
    assert not read_formula(text).super_polynomial


PIECES = "n m 0 1 2 .5 1e308 + - * / ^ ! ( ) , ² √ log sqrt exp min floor ceil Nat.log2 O"


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text(max_size=12) | st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join))
def test_any_text_is_a_formula_or_a_formula_error(text):
    try:
        formula = read_formula(text)
    except FormulaError:
        return
    assert formula.super_polynomial in (True, False)
    for size in (0, 1, 2, 2**53):
        assert abs(formula.log_at(size) or 0) < float("inf")
