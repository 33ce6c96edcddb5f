"""The hash of a result."""

import threading
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from measuring import get_values, measure_rows

from leanbench.child.digest import hash_result


def test_trials_see_one_input_and_give_one_hash():
    rows = measure_rows(
        """
        import random
        def prep(n): return [str(random.random()) for _ in range(n)]
        def target(words): return set(words), object.__new__(Box)
        class Box: pass
        """,
        "--outer-trials=3",
        ladder="50",
    )
    (only,) = get_values(rows, "result_hash")
    assert only.startswith("0x") and get_values(rows, "preview") == {""}


def test_a_result_that_shares_one_large_value_is_not_copied_for_its_hash():
    attachment = bytes(1 << 20)
    assert hash_result([{"attachment": attachment}], 3000)
    assert hash_result([{"attachment": attachment}] * 20, 3000) == ""
    assert hash_result([attachment] * 20, 3000) == ""


def test_equal_data_hashes_alike_whatever_holds_it():
    assert (
        hash_result({"a": 1, "b": 2}, 99)
        == hash_result({"b": 2, "a": 1}, 99)
        != hash_result({"a": 1}, 99)
    )
    assert (
        hash_result([1, 2], 99)
        == hash_result((1, np.int64(2)), 99)
        == hash_result(np.array([1, 2]), 99)
    )
    assert hash_result([1, 2], 99) != hash_result([2, 1], 99)


def test_what_cannot_be_hashed_cheaply_has_no_hash():
    cycle = []
    cycle.append(cycle)
    assert (
        hash_result(cycle, 10**9)
        == hash_result(threading.Lock(), 99)
        == hash_result([[]] * 500, 99)
        == ""
    )


@pytest.mark.parametrize("flag", ["--metric=time", "--metric=memory", "--cache-mode=cold"])
def test_an_in_place_result_is_hashed_from_the_input(flag):
    source = "def prep(n): return list(range(n))\ndef target(x): x.reverse()"
    (row,) = measure_rows(source, flag, ladder="3")
    assert row["result_hash"] == hash_result([2, 1, 0], 99)


def test_fractions_and_paths_hash_as_plain_data_that_no_python_version_changes():
    assert hash_result(Fraction(1, 2), 99) == hash_result(["Fraction", (1, 2)], 99)
    assert hash_result(Path("a/b"), 99) == hash_result(["PosixPath", ("a", "b")], 99)
