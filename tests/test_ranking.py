import math

import pytest
from support import climb, series

from leanbench.report import wording
from leanbench.verdict.judge import Terms, judge


def ranking(cost):
    return judge(climb(lambda step: 100 + cost(step.size), "")).ranking


@pytest.mark.parametrize(
    ("cost", "formula"),
    [
        (lambda n: 0, "1"),
        (lambda n: 5000 * math.log2(n), "log n"),
        (lambda n: 50 * math.sqrt(n), "sqrt n"),
        (lambda n: 30 * n, "n"),
        (lambda n: 30 * n * math.log2(n), "n log n"),
        (lambda n: 30 * n**1.5, "n^1.5"),
        (lambda n: 3 * n**2, "n^2"),
        (lambda n: 3 * n**2 * math.log2(n), "n^2 log n"),
        (lambda n: 3 * n**3, "n^3"),
        (lambda n: 300 * math.factorial(min(n, 30)), "n!"),
    ],
)
def test_the_true_model_wins(cost, formula):
    assert ranking(cost).best_fit == formula


def test_a_power_between_the_usual_ones_is_fitted():
    power = ranking(lambda n: 3 * n**2.6).best_fit.removeprefix("n^")
    assert float(power) == pytest.approx(2.6, abs=0.02)


def test_an_exponentials_base_is_fitted():
    base, _, exponent = ranking(lambda n: 90 * 1.618 ** min(n, 200)).best_fit.partition("^")
    assert exponent == "n" and float(base) == pytest.approx(1.618, rel=0.01)


def test_no_winner_is_named_where_the_data_cannot_choose():
    sizes = (1000, 1200, 1400, 1600, 1800)
    rows = series(lambda n: n**1.07 * (1.03 if n % 400 else 0.97), sizes, complexity="")
    found = judge(rows).ranking
    assert found.best_fit is None
    assert {"n", "n log n"} <= set(found.candidates) and "n^2" not in found.candidates


def test_a_consistent_verdict_ranks_only_on_request():
    rows = series(lambda n: 5 * n)
    assert judge(rows).ranking is None
    assert judge(rows, Terms(auto_fit=True)).ranking.best_fit == "n"


def test_an_inconclusive_verdict_suggests_the_declaration_that_fits():
    result = judge(series(lambda n: 5 * n * n))
    assert "'complexity: n^2'" in dict(wording.details(result))["suggestion"]
