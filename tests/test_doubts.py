"""What the report adds where a verdict, though right by the rule, could mislead."""

from invoking import invoke
from support import row, series, write_rows

from leanbench.verdict.judge import judge


def codes(rows):
    return [advisory.code for advisory in judge(rows).advisories]


def test_sizes_too_close_to_show_a_factor_of_n():
    assert codes(series(lambda n: n * n, (1000, 1100, 1200, 1300))) == ["narrow_range"]
    assert codes(series(lambda n: 2**n, (10, 14, 18, 22), complexity="2^n")) == []


def test_a_bound_that_passes_because_nothing_grows():
    assert codes(series(lambda n: 90, complexity="O(n)")) == ["no_growth"]
    assert codes(series(lambda n: 90, complexity="O(1)")) == []


def test_slower_on_data_beyond_the_caches():
    assert codes(series(lambda n: n**1.3, footprint_kb=9000)) == ["may_be_memory_bound"]
    assert codes(series(lambda n: n**1.3, footprint_kb=90)) == []


def test_slower_on_a_short_call_that_changes_its_input():
    rows = series(lambda n: n, complexity="1", inputs="fresh", prep_nanos=10**6, footprint_kb=90)
    assert codes(rows) == ["first_calls_only"]


def test_a_cache_that_outlives_the_process_is_not_complete():
    probes = [row(n, n * n * 50, "O(n)", part_of_verdict=False, memoised=True) for n in (256, 512)]
    result = judge(probes + series(lambda n: 9000, complexity="O(n)"))
    assert (result.reason, result.unfinished) == ("", "a cache outlives the process")


def test_hits_that_come_before_the_misses_are_no_sign_of_such_a_cache():
    hits = [row(n, n, "O(n)", part_of_verdict=False) for n in (256, 512)]
    assert judge(hits + series(lambda n: 9000 * n, complexity="O(n)")).unfinished == ""


def test_a_gate_without_a_claim_says_so():
    write_rows(series(lambda n: n * n, complexity=""))
    assert "no growth to check" in invoke("verdict", "results.jsonl", "--fail-on=slower").err
