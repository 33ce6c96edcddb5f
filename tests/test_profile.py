from pathlib import Path

import pytest
from support import leanbench, write, write_suite

from leanbench.measure.profiles import rank_growth


@pytest.fixture
def suite():
    source = "def parse(n):\n return scan(n)\n\ndef scan(n):\n time.sleep(n * n / 1e13)\n"
    write("code.py", source + "\nimport time\n")
    return write_suite({"target": "code.py:parse", "complexity": "n"})


def test_growth_beyond_the_declaration_outranks_plain_cost():
    small = {("a.py", 1, "costly"): (1, 10.0), ("a.py", 9, "quadratic"): (1, 1.0)}
    large = {("a.py", 1, "costly"): (1, 40.0), ("a.py", 9, "quadratic"): (1, 16.0)}
    (first,) = rank_growth(small, large, size_ratio=4, allowed=4)
    assert (first.name, first.share, first.exponent) == ("quadratic", 1, pytest.approx(2))
    assert rank_growth(small, large, size_ratio=4, allowed=16)[0].name == "costly"


def test_time_in_c_goes_to_its_caller_which_is_listed_with_file_and_line(suite):
    done = leanbench("profile", suite, "parse", "--sizes=10,2e6")
    first = done.stdout.splitlines()[2].split()
    assert done.returncode == 0 and first[-2:] == ["scan", "code.py:4"]
    seconds = float(first[3]) / {"µs": 1e6, "ms": 1e3, "s": 1}[first[4]]
    assert seconds > 0.35  # it slept for 0.4


@pytest.mark.posix
def test_a_profiler_wraps_one_child(suite):
    wrapper = """sh -c 'echo started >> log; "$@"; echo ended >> log' sh"""
    done = leanbench("profile", suite, "parse", "--sizes=100", "--profiler", wrapper)
    assert done.returncode == 0 and Path("log").read_text() == "started\nended\n"


def test_an_unknown_name_gets_the_nearest(suite):
    done = leanbench("profile", suite, "prase")
    assert done.returncode == 2 and "did you mean 'parse'" in done.stderr
