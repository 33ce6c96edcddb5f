"""A rise in C is a failure unless evidence shows that the work did not grow."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invoking import judged, replay
from machine import Line, once, outcome, result_of, rows_of
from support import climb, row, series

from leanbench.growth.curve import Curve
from leanbench.growth.evidence import curve_of, explain
from leanbench.growth.lines import Traces
from leanbench.growth.runs import steadiest
from leanbench.report import wording
from leanbench.verdict.judge import judge

PARSE = Line("job = json.loads(text)", work=lambda n: 8000)
POP = Line("text = queue.pop(0)", work=lambda n: 50 + n / 8)
PAIRS = Line("if a == b:", hits=lambda n: n * n)


def creeping(n, per_doubling):
    """A cost of memory that starts at 4,096 items and never levels off."""
    return per_doubling * max(0, math.log2(n / 4096)) ** 2


def ever_slower(n):
    return 80 * max(1, n / 4096) ** 0.3 - 80


CHASE = Line("node = node.next", stall=lambda n: creeping(n, 4))
SORT = once(lambda n: 100 * n, lambda n: n * creeping(n, 10))


def ramp(low, high, factor):
    """A cache that is left between two sizes, which multiplies a cost of 20 ns an item."""
    return lambda n: 20 * n * (factor ** min(1, max(0, math.log(n / low, high / low))) - 1)


def details(result):
    return dict(wording.details(result))


def roles(rows):
    return {row["role"] for row in rows}


def test_a_level_curve_needs_no_evidence_and_says_how_far_it_was_followed():
    rows = rows_of("n", PARSE)
    assert roles(rows) == {"probe", "recheck", "irregular", "sweep"}
    assert "C doesn't rise above the sweep, up to n=32,768" in replay(rows).out


def test_lines_clear_a_rise_that_is_only_memory():
    result = result_of("n", CHASE)
    assert (result.reason, result.complete, result.lookout.evidence.kind) == ("", True, "lines")
    assert "no line runs too often or hides a loop" in details(result)["evidence"]


def test_a_step_that_levels_off_is_explained_by_that():
    result = result_of("n", once(lambda n: 20 * n, lambda n: 100 * n * (n > 300_000)))
    assert (result.reason, result.complete) == ("", True)
    assert "6.0 times as high" in details(result)["evidence"]
    assert "levelled off" in details(result)["evidence"]


def test_instructions_clear_a_rise_within_compiled_code():
    result = result_of("n", SORT, valgrind=True)
    assert (result.reason, result.complete) == ("", True)
    assert "its instructions grow as declared" in details(result)["evidence"]


def drifting(n):
    """As a sort does, with one more pass that misses the cache at each doubling."""
    return 30 * n * max(0, math.log2(n / 65_536))


@pytest.mark.parametrize(("valgrind", "kind"), [(False, "drift"), (True, "instructions")])
def test_a_gentle_even_rise_is_cleared_by_its_shape_only_where_nothing_can_count(valgrind, kind):
    result = result_of("n", once(lambda n: 150 * n, drifting), valgrind=valgrind)
    assert (result.reason, result.complete, result.lookout.evidence.kind) == ("", True, kind)
    assert ("unlike a higher-order term" in details(result)["evidence"]) == (kind == "drift")


@pytest.mark.parametrize(
    "line",
    [
        once(lambda n: 1e6 + 10 * n**1.25),
        once(lambda n: 150 * n + n * n / 8000),
        once(lambda n: 150 * n + n * n / 8000, drifting),
    ],
)
def test_a_higher_power_or_term_is_no_drift(line):
    assert outcome("O(n)", line) == "slower"


@pytest.mark.parametrize(("claim", "expected"), [("O(n log n)", ""), ("O(n)", "slower")])
def test_a_walk_that_the_claim_allows_may_miss_at_each_level_beyond_the_cache(claim, expected):
    def stall(n):
        return 440 * max(0, math.log2(n / 16_384))

    pop = Line("heappop(heap)", work=lambda n: 20 * math.log2(n), stall=stall)
    assert outcome(claim, pop, item_bytes=100) == expected


@pytest.mark.parametrize("items_a_nanosecond", [8, 30, 60])
def test_a_copy_is_not_taken_for_a_walk(items_a_nanosecond):
    insert = Line("insort(xs, x)", work=lambda n: 20 * math.log2(n) + n / items_a_nanosecond)
    assert outcome("O(n log n)", insert) == "slower"


def test_a_rise_that_nothing_explains_is_not_a_pass():
    result = result_of("n", SORT)
    assert result.reason == "slower"
    assert "valgrind is not installed" in details(result)["evidence"]


@pytest.mark.parametrize("keys", [{"kernel_nanos": 10**9}, {"cpu_nanos": 1}])
def test_instructions_do_not_clear_time_in_the_kernel_or_asleep(keys):
    assert outcome("n", SORT, valgrind=True, **keys) == "slower"


@pytest.mark.parametrize("valgrind", [False, True])
def test_a_late_quadratic_within_compiled_code_is_caught(valgrind):
    assert outcome("O(n)", once(lambda n: 8000 * n + n * n / 8), valgrind=valgrind) == "slower"


def test_a_quadratic_copy_is_not_cleared_by_taking_few_instructions():
    copying = once(lambda n: 8000 * n + n * n / 40, lambda n: n * n / 8)
    assert outcome("O(n)", copying, valgrind=True) == "slower"


def test_a_log_factor_in_the_count_does_not_make_memory_into_work():
    sort = once(lambda n: 6 * n * math.log2(n), SORT.stall)
    assert outcome("O(n)", sort, valgrind=True) == ""


def test_one_operation_may_miss_the_cache_along_its_path_but_not_copy_the_structure():
    walk = once(lambda n: 1000, lambda n: creeping(n, 60))
    copy = once(lambda n: 1000 + n / 50)
    outcomes = [outcome("O(1)", line, prep=lambda n: 500 * n) for line in (walk, copy)]
    assert outcomes == ["", "slower"]


def test_a_first_call_on_a_cold_structure_is_constant():
    cold = once(lambda n: 0, lambda n: min(2000, n / 30))
    assert outcome("O(1)", cold, prep=lambda n: 90 * n) == ""


def test_a_command_is_followed_well_past_its_start_up():
    def measure(step):
        net = max(1.5e7, 5e4 * step.size + 2e6 * step.size**0.5 + 3 * step.size**2)
        keys = {"start_up_nanos": 270_000_000, "per_call_nanos": 2.7e8 + net}
        return {"value": net, "below_signal_floor": net < 1.5e8, **keys}

    def without_evidence(step):
        return None if step.role in ("lines", "instructions") else measure(step)

    rows = climb(without_evidence, "O(n)", max_seconds_per_call=10.0)
    assert judged(rows)["reason"] == "slower"


@pytest.mark.parametrize("slow_size", [2**15, 2**16, 2**17])
@pytest.mark.parametrize("item_nanos", range(7000, 13000, 500))
def test_a_slow_row_does_not_tempt_the_climb_far_past_its_goal(slow_size, item_nanos):
    def measure(step):
        net = max(9e6, item_nanos * step.size * (1.25 if step.size == slow_size else 1))
        keys = {"start_up_nanos": 180_000_000, "per_call_nanos": 1.8e8 + net}
        return {"value": net, "below_signal_floor": net < 9e7, **keys}

    rows = climb(measure, "O(n)", max_seconds_per_call=10.0)
    assert max(row["value"] for row in rows) < 2 * 8 * 1.9e8


@pytest.mark.parametrize("limit", [4200, 5000, 6500, 8000])
def test_the_climb_goes_on_above_a_huge_jump_that_leaves_room_under_the_cap(limit):
    spills = Line("spill(x)", work=lambda n: 7 if n <= limit else 9000)
    rescans = Line("x in seen", hits=lambda n: n * (n > limit), work=lambda n: n)
    doubling = {"prep": lambda n: 200 * n}  # too costly to stride over 8,192
    assert [outcome(claim, spills, **doubling) for claim in ("O(n)", "n")] == ["", ""]
    assert outcome("O(n)", Line("use(x)", work=lambda n: 7), rescans, **doubling) == "slower"


def test_an_exponential_is_not_taken_for_a_jump_and_run_into_the_cap():
    rows = rows_of("O(n^3)", Line("fib(n)", hits=lambda n: 1.618**n, work=lambda n: 15))
    assert {row["status"] for row in rows if row["role"] != "scout"} == {"ok"}


def test_a_core_that_is_slowed_until_the_largest_size_hides_no_rise():
    def slowed(step):
        return 1.9 if step.size < 10_000 and step.role != "sweep" else 1

    assert outcome("O(n)", PARSE, POP, slowed=slowed, felt=True) == "slower"
    assert outcome("O(n)", PARSE, slowed=slowed, felt=True) == ""


@pytest.mark.parametrize("valgrind", [False, True])
@pytest.mark.parametrize(("claim", "hits"), [("n", lambda n: n), ("1", lambda n: 1)])
def test_a_loop_that_is_still_short_is_not_put_down_to_memory(claim, hits, valgrind):
    pop = Line("queue.pop(0)", hits, lambda n: 60 + n / 8)
    assert outcome(claim, pop, prep=lambda n: 40_000 * n, valgrind=valgrind) == "slower"


def test_a_pass_is_withdrawn_when_its_evidence_is_taken_out_of_the_rows():
    rows = rows_of("n", CHASE)
    result = judged([row for row in rows if row["role"] != "lines"], "--fail-on=slower")
    assert (result["reason"], result["complete"]) == ("", False)
    assert result["failures"] == ["C rises at the largest sizes"]


def test_a_loop_hidden_in_a_line_is_named_although_another_line_takes_longer():
    result = result_of("O(n)", PARSE, POP)
    assert result.reason == "slower"
    assert result.culprit[:3] == ("app.py", 2, POP.source)
    assert result.culprit.hits_exponent == pytest.approx(1)


@pytest.mark.parametrize("form", ["text", "json", "markdown", "junit", "html"])
def test_every_format_names_the_line(form):
    shown = replay(rows_of("n", PARSE, PAIRS), "--format", form).out.replace("\\", "")
    place = '"file":"app.py","line":2' if form == "json" else "app.py:2"
    growth = '"hits_exponent":2.0' if form == "json" else "its hits grow as n^2.0"
    assert place in shown and PAIRS.source in shown and growth in shown


def test_a_line_is_named_on_a_listed_ladder_too():
    result = result_of("n", PAIRS, where={"ladder": (16, 64, 256)})
    assert result.culprit.source == PAIRS.source
    assert {row["role"] for row in result.rows} == {"sweep"}  # traces stay out of the table


def test_mangled_lines_cost_only_the_name():
    rows = [row | {"lines": "[[1" if row["lines"] else ""} for row in rows_of("n", PAIRS)]
    assert (judged(rows)["reason"], judged(rows)["growing_line"]) == ("slower", None)


@pytest.mark.parametrize(
    ("claim", "lines"),
    [
        ("O(n)", (PARSE, POP)),
        ("", (PARSE, POP)),
        ("n", (PAIRS,)),
        ("1", (once(lambda n: 3e7 + 20 * n),)),
        ("1", (once(lambda n: 5e7), PAIRS)),
        ("n^2", (PARSE,)),
        ("", (CHASE,)),
        ("n", (Line("x", hits=lambda n: n**1.5),)),
        ("1", (once(lambda n: 20 * n, ramp(4096, 65_536, 4)),)),
        ("1", (once(lambda n: 20 * n, ramp(4096, 65_536, 2.2)),)),
        ("n^3", (Line("x", work=lambda n: 100 + n / 500),)),
        ("n^3", (Line("x", work=lambda n: 2500 + 50 * n),)),
    ],
)
def test_the_formula_that_is_ranked_first_passes_when_declared(claim, lines):
    first = result_of(claim, *lines).ranking.models[0].formula
    assert outcome(first, *lines) == ""


@pytest.mark.parametrize(("claim", "first"), [("", "n^1.7"), ("1", "O(n^2)")])
def test_a_fitted_power_is_offered_only_after_a_whole_climb(claim, first):
    assert result_of(claim, once(lambda n: 900 * n**1.7)).ranking.models[0].formula == first


def test_a_power_with_one_slow_row_is_not_ranked_as_an_exponential():
    def slowed(step):
        return 1.9 if step.role == "sweep" and step.size == smallest else 1

    line = once(lambda n: 1e5 + 9e4 * n)
    smallest = result_of("O(1)", line).fit.kept[0].size
    ranking = result_of("O(1)", line, slowed=slowed).ranking
    assert ranking.candidates == ["O(n)"]


@pytest.mark.parametrize(("base", "expected"), [(2, ""), (2.2, "slower")])
@pytest.mark.parametrize("spiked", range(11, 20))
def test_one_slow_row_does_not_decide_a_narrow_sweep(spiked, base, expected):
    def slowed(step):
        return 1.8 if step[:3] == (spiked, 0, "sweep") else 1

    assert outcome("2^n", Line("x", hits=lambda n: base**n), slowed=slowed) == expected


@pytest.mark.parametrize(("power", "expected"), [(1, ""), (0.8, "faster"), (1.2, "slower")])
@pytest.mark.parametrize("slowed_end", [min, max])
def test_a_close_sweep_outvotes_its_slow_rows_on_either_side(slowed_end, power, expected):
    line = once(lambda n: 5e6 + 4000 * n**power * 1000 ** (1 - power))
    ends = [ratio.size for ratio in result_of("n", line).fit.kept]

    def slowed(step):
        return 1.9 if step[:3] == (slowed_end(ends), 0, "sweep") else 1

    assert outcome("n", line, slowed=slowed) == expected


def test_a_rung_whose_trials_disagree_gets_two_more():
    def slowed(step):
        return 1.8 if step.role == "sweep" and step.size == 18 and step.trial < 2 else 1

    result = result_of("2^n", Line("x", hits=lambda n: 2**n), slowed=slowed)
    trials = {summary.size: summary.ok_count for summary in result.summaries}
    assert (result.reason, trials.pop(18), set(trials.values())) == ("", 5, {1})


def test_a_slow_probe_does_not_put_the_edge_of_a_cache_in_the_sweep():
    line = once(lambda n: 20 * n, lambda n: 15 * n * (n > 4096))

    def slowed(step):
        return 1.75 if step.role == "probe" and step.size <= 4096 else 1

    assert outcome("n", once(lambda n: 1000), line, slowed=slowed, prep=lambda n: 400 * n) == ""


def test_a_sweep_that_turns_out_to_straddle_a_step_is_widened():
    """The cheap probes are slow, however often they are taken, so the step comes as a surprise."""
    line = once(lambda n: 1000 + 20 * n, lambda n: 8 * n * (n > 4096))

    def slowed(step):
        return 1.4 if step.role != "sweep" and step.size <= 4096 else 1

    assert outcome("n", line, slowed=slowed, prep=lambda n: 400 * n) == ""


def test_a_rise_that_only_the_sweep_shows_is_not_diluted():
    pairs = Line("x", lambda n: n * n, lambda n: 12 + n / 600)

    def slowed(step):
        return 20.6 / (12 + step.size / 600) if step.role != "sweep" else 1

    assert outcome("n^2", pairs, once(lambda n: 4e5), slowed=slowed) == "slower"


@pytest.mark.parametrize("factor", [1.3, 1.4])
def test_slow_probes_do_not_make_a_fading_fixed_cost_a_plain_fall(factor):
    def slowed(step):
        return factor if step.role == "probe" and 256 < step.size < 4096 else 1

    line = once(lambda n: 1500 + 2000 * (n > 8) + 10 * n)
    assert outcome("n", line, slowed=slowed, prep=lambda n: 5400 * n) == ""


def test_an_exponential_is_traced_at_a_quick_size():
    rows = rows_of("n^3", Line("x", hits=lambda n: 1.618**n))
    traced = [row["param"] for row in rows if row["role"] == "lines"]
    assert judge(rows).culprit and max(traced) < judge(rows).fit.kept[-1].size


def test_a_slow_top_probe_is_measured_again_before_anything_is_counted():
    line = Line("x", lambda n: n * n, lambda n: 14, lambda n: 2.2 * (n > 1024))
    top = max(row["param"] for row in rows_of("n^2", line))
    rows = rows_of("n^2", line, slowed=lambda step: 1.9 if step[:3] == (top, 0, "probe") else 1)
    assert "recheck" in roles(rows) and "instructions" not in roles(rows)


@pytest.mark.parametrize("factor", [1.35, 1.5, 1.8])
@pytest.mark.parametrize(("low", "high"), [(50, 600), (50, 1000), (100, 1000), (100, 1500)])
def test_a_spell_of_slow_probes_does_not_make_a_rise_look_level(low, high, factor):
    def slowed(step):
        return factor if step.role == "probe" and low < step.size < high else 1

    lines = Line("x", work=lambda n: 120_000), Line("y", work=lambda n: 62 * n)
    assert outcome("O(n)", *lines, prep=lambda n: 115_000 * n, slowed=slowed) == "slower"


def test_uneven_rows_do_not_prolong_a_climb_that_has_long_been_plainly_wrong():
    def slowed(step):
        return 1.8 if step.size.bit_length() % 2 else 1

    assert max(row["value"] or 0 for row in rows_of("O(1)", Line("x"), slowed=slowed)) < 2e8


def test_no_formula_is_offered_that_fails_on_the_same_rows():
    rows = series(lambda n: n**0.7 * (9 if n == 256 else 1), complexity="n^2")
    for formula in judged(rows)["candidates"]:
        assert judged(rows, "--complexity", formula)["reason"] == ""


def test_code_that_changes_to_a_better_method_is_judged_by_that():
    hybrid = Line("x", hits=lambda n: n * n if n < 3000 else n)
    result = result_of("O(n)", hybrid._replace(work=lambda n: 15 if n < 3000 else 270))
    assert (result.reason, result.complete) == ("", True)
    assert result.fit.kept[0].size >= 3000


def test_a_better_method_is_followed_down_to_where_it_takes_over():
    """Above the scout's size, memory leaves no level run of sizes to sweep."""
    hybrid = Line("x", lambda n: n * n / 2 if n < 900 else 16 * n, lambda n: 80, ever_slower)
    assert outcome("O(n)", hybrid, prep=lambda n: 250 * n) == ""


def test_a_scouts_cold_call_is_not_part_of_the_curve():
    hybrid = Line("x", lambda n: n * n / 2 if n < 900 else 16 * n, lambda n: 80)
    rows = rows_of("O(n)", hybrid, slowed=lambda step: 2 if step.role == "scout" else 1)
    points = curve_of(rows, 0.15).points
    assert points[0].scouted and max(p.log_ratio for p in points) - points[-1].log_ratio < 0.01


def test_a_trace_of_the_method_that_gave_way_convicts_nothing():
    def probe(n):
        nanos = 40 * n * n if n < 900 else 200 * n * (3 if n > 20_000 else 1)
        return row(n, nanos, role="probe")

    def trace(n):
        return row(
            n, 1, role="lines", lines=json.dumps([["app.py", 1, "a == b", n * n, 3e4 * n * n]])
        )

    rows = [*(probe(2**power) for power in range(4, 16)), trace(32), trace(512)]
    curve = curve_of(rows, 0.15)
    assert curve.jumped and curve.rises_beyond_noise()
    assert explain(curve, rows).kind == "unexplained"


def test_a_loop_that_has_settled_by_the_top_does_not_convict_a_rise_that_is_memory():
    def stall(n):
        return 130 * (n > 70_000) + 130 * (n > 300_000)

    merge = Line("merge()", lambda n: 6 * n * max(0.01, 1 - 1500 / n), lambda n: 50, stall)
    assert outcome("O(n)", Line("x", lambda n: 6 * n, lambda n: 50), merge) == ""


def test_a_line_that_was_too_small_to_list_has_not_grown_from_nothing():
    def trace(n, *lines):
        return row(n, 0, lines=json.dumps([["app.py", 1, "walk()", 1000 * n, 1e5 * n], *lines]))

    small = trace(16, ["app.py", 2, "compile(text)", 2, 4000])
    large = trace(256, ["app.py", 3, "if rare:", 256, 120_000])
    assert Traces(small, large, allowed=16, tolerance=0.15).steep_lines() == []
    large = trace(256, ["app.py", 3, "if rare:", 256**2, 256 * 120_000])
    assert len(Traces(small, large, allowed=16, tolerance=0.15).steep_lines()) == 1


def test_a_tight_claim_is_followed_while_its_top_term_is_still_taking_over():
    """A cache step at the top makes the last doubling look straight too soon."""
    copy = Line("s = s[k:]", work=lambda n: 100 + n / 1400, stall=lambda n: (n > 4e5) * n / 5000)
    assert outcome("n^2", copy) == ""


def test_one_step_in_the_work_at_the_top_is_followed_until_it_is_level():
    chunked = Line("x", hits=lambda n: 500 * n * (4 if n > 300 else 1))
    assert outcome("O(n)", chunked, prep=lambda n: 4e5 * n) == ""


@pytest.mark.parametrize("threshold", [100, 256])
def test_a_loop_that_starts_at_a_threshold_is_followed_until_it_has_converged(threshold):
    indexed, overflow = Line("a"), Line("b", lambda n: max(1, n - threshold) ** 2, lambda n: 8)
    claims = "O(n^2)", "O(n)", "O(n^1.5)"
    assert [outcome(claim, indexed, overflow) for claim in claims] == ["", "slower", "slower"]


def test_code_that_falls_back_to_a_worse_method_is_judged_by_that():
    fallback = Line("x", work=lambda n: 40 if n <= 16_000 else n / 20)
    assert [outcome(claim, fallback) for claim in ("O(n)", "O(n^2)", "n^2")] == ["slower", "", ""]


def test_a_jump_just_below_the_cap_is_judged_on_the_sizes_above_it():
    thrashing = Line("x", work=lambda n: 700 if n <= 4096 else 11 * n)
    assert [outcome(claim, thrashing) for claim in ("O(n)", "O(n^2)")] == ["slower", ""]


@pytest.mark.parametrize("floor", [1024, 1500, 3000])
@pytest.mark.parametrize(
    ("peak", "passes"), [(max, True), (lambda floor, n: floor + n * n * floor // 2**24, False)]
)
def test_a_floor_under_a_peak_is_not_taken_off_as_a_fixed_cost_is(floor, peak, passes):
    def measure(step):
        nanos = 5e6 * step.size**0.3  # so that the climb takes short steps
        return {"value": peak(floor, step.size), "metric": "memory", "per_call_nanos": nanos}

    result = judge(climb(measure, "O(n)", metric="memory", param_ceiling=8192))
    assert (not result.reason and result.complete) == passes


def test_a_fixed_cost_that_fills_the_cap_leaves_no_pass():
    assert "fixed cost" in outcome("O(n)", once(lambda n: 4.5e8), PAIRS)


_FAILURES = st.sampled_from(
    [
        ("O(n)", (PAIRS,)),
        ("n", (PARSE, POP)),
        ("O(n)", (PARSE, POP)),
        ("O(n)", (CHASE, POP)),
        ("O(1)", (PARSE,)),
        ("O(n)", (once(lambda n: 2000 * n + n * n / 20),)),
        ("O(n log n)", (Line("x", hits=lambda n: n**1.5),)),
        ("O(n)", (Line("x", work=lambda n: 40 if n <= 16_000 else n / 20),)),
    ]
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(
    failure=_FAILURES,
    unused_kb=st.integers(0, 10**6),
    fixed_nanos=st.sampled_from([0, 1e4, 1e6, 2e7, 1e8, 2e8, 3e8, 5e8]),
    fixed_prep=st.sampled_from([0, 3e8]),
    spiked=st.integers(0, 30),
    factor=st.sampled_from([1.3, 1.9, 5, 100, 1e6]),
    valgrind=st.booleans(),
)
def test_unused_memory_a_fixed_cost_or_one_spike_never_turns_a_failure_into_a_pass(
    failure, unused_kb, fixed_nanos, fixed_prep, spiked, factor, valgrind
):
    claim, lines = failure
    order = iter(range(10**6))
    result = result_of(
        claim,
        *lines,
        once(lambda n: fixed_nanos),
        valgrind=valgrind,
        prep=lambda n: fixed_prep + 20 * n,
        slowed=lambda step: factor if next(order) == spiked else 1,
        footprint_kb=unused_kb,
        peak_rss_kb=unused_kb,
    )
    assert result.reason in ("slower", "too_few_rungs") or not result.complete


@pytest.mark.parametrize("spiked", range(16))
@pytest.mark.parametrize("factor", [30, 1e9])
def test_one_slow_probe_ends_no_ladder(spiked, factor):
    order = iter(range(10**6))

    def slowed(step):
        return factor if next(order) == spiked and step.role == "probe" else 1

    result = result_of("n", Line("x"), prep=lambda n: 10 * n, slowed=slowed)
    assert (result.reason, result.complete) == ("", True)
    assert result.lookout.curve.top.call > 1e8


def test_slow_rows_just_below_the_top_are_not_a_change_of_method():
    """As when fresh memory is slow: the one row at full speed looks like a fall in cost."""
    costs = {1024: 3.3, 2048: 79, 4096: 287, 6144: 624, 7168: 120, 8192: 156}
    curve = Curve([row(n, ms * 1e6, "O(n)") for n, ms in costs.items()], tolerance=0.15)
    assert curve.jumped and curve.rises()


@pytest.mark.parametrize("fixed", [1e6, 2e7, 5e7, 1e8])
def test_a_fixed_cost_in_the_same_line_does_not_hide_its_growth(fixed):
    assert outcome("O(n)", once(lambda n: fixed + 2.2 * n * n))


def test_an_operation_that_memory_slows_tenfold_is_swept_where_it_does_not():
    pop = once(lambda n: 12 * math.log2(n), stall=lambda n: 250 * math.log2(max(1, n / 50_000)))
    result = result_of("O(log n)", pop, prep=lambda n: 150 * n)
    assert (result.reason, result.complete) == ("", True) and result.fit.kept[-1].size < 100_000


def test_a_sweep_does_not_start_at_a_spike():
    """From there the curve seems to fall, which made a narrow sweep look the safest."""

    costs = {16: 48, 64: 45, 256: 45, 1024: 44, 2048: 40, 4096: 165, 8192: 54, 16384: 49}
    costs |= {65536: 114, 131072: 113, 262144: 113, 524288: 109}
    rows = [row(n, nanos, "O(1)", prep_nanos=400 * n) for n, nanos in costs.items()]
    curve = Curve(rows, tolerance=0.15)
    window = steadiest(curve, tight=False)
    assert window[-1].size >= 16 * window[0].size


@pytest.mark.parametrize("nanos_per_item", [0.0028, 0.003, 0.0032])
def test_short_copies_that_gain_little_more_than_misses_are_not_cleared(nanos_per_item):
    parse = Line("step()", lambda n: 3 * n, lambda n: 100)
    copy = Line("pending += c", lambda n: n / 2, lambda n: 50 + nanos_per_item * n)
    assert outcome("O(n log n)", parse, copy, item_bytes=2) == "slower"


def test_small_data_cannot_explain_a_few_misses_on_each_of_several_lines():
    parse = Line("step()", lambda n: 3 * n, lambda n: 95)
    copy = Line("pending += c", lambda n: n / 5, lambda n: 40 + 0.0022 * n)
    assert outcome("O(n log n)", parse, copy, copy, copy, item_bytes=2) == "slower"


def test_counting_stops_once_it_has_shown_that_the_work_grew():
    copy = Line("text += c", work=lambda n: 200 + n / 250)
    rows = rows_of("O(n log n)", copy, valgrind=True, item_bytes=2)
    assert [row["role"] for row in rows].count("instructions") == 3
    assert judged(rows)["reason"] == "slower"


def test_a_heap_may_miss_the_cache_all_over_its_data_at_each_level():
    def stall(n):
        return 160 * max(0, 1 - 16384 / n)

    sift = Line("a.due < b.due", lambda n: 2 * n * math.log2(n), lambda n: 25, stall)
    assert outcome("O(n log n)", sift, item_bytes=200) == ""


def traced(size, *lines):
    listed = [["app.py", number, "x", *figures] for number, figures in enumerate(lines, 1)]
    return row(size, 1, "O(n)", lines=json.dumps(listed))


@pytest.mark.parametrize(("untraced", "has_excess"), [(700_000, False), (1_400_000, True)])
def test_no_line_has_gained_more_than_the_whole_call_takes_untraced(untraced, has_excess):
    small = traced(100, (100, 25_000), (900, 200_000))
    large = traced(2000, (2000, 1_800_000), (18_000, 4_000_000))
    traces = Traces(small, large, 20, 0.15, (15_000, untraced))
    assert any(map(traces.excess, traces.lines)) == has_excess


def test_rounding_gives_no_excess_to_a_line_that_keeps_its_price():
    for hits in range(16_001, 16_200):
        small, large = traced(1000, (997, 180_001)), traced(16_000, (hits, 190 * hits))
        traces = Traces(small, large, allowed=16, tolerance=0.15)
        assert (traces.excess(traces.lines[0]), traces.doubtful_misses(data_kb=0)) == (0, 0)


def test_a_slow_trace_at_the_larger_size_is_no_growth():
    traces = Traces(traced(100, (1, 1e6)), traced(200, (1, 2.5e6)), 2, 0.15, (1e6, 1.99e6))
    assert not traces.excess(traces.lines[0])


def test_a_branch_on_one_walk_down_a_tree_is_not_a_loop():
    level = Line("while node:", math.log2, lambda n: 60, lambda n: creeping(n, 1))
    right = Line("node = node.right", lambda n: 1 if n < 100_000 else 6, lambda n: 20)
    assert outcome("O(log n)", level, right, prep=lambda n: 250 * n) == ""


def test_a_step_in_the_instructions_is_not_a_steady_rise():
    cell = Line("table[i][j]", work=lambda n: 100 + 15 * (n > 512), stall=lambda n: n * n / 25_000)
    assert outcome("O(n)", cell, valgrind=True, prep=lambda n: 110 * n * n, item_bytes=30_000) == ""


def test_a_step_between_the_last_two_counts_is_not_growth():
    large_numbers = once(lambda n: n * (100 + 12 * (n > 70_000)), SORT.stall)
    assert outcome("O(n)", large_numbers, valgrind=True, prep=lambda n: 900 * n) == ""


@pytest.mark.parametrize(("prep_an_item", "converges"), [(400_000, True), (0, False)])
def test_a_rise_that_has_died_away_counts_once_the_input_is_long(prep_an_item, converges):
    ratios = {64: 24_900, 128: 24_100, 256: 23_300, 512: 38_300, 1024: 41_700, 2048: 45_100}
    rows = [row(n, n * c, "O(n)", prep_nanos=prep_an_item * n) for n, c in ratios.items()]
    assert Curve(rows, tolerance=0.15).converges() == converges


@pytest.mark.parametrize("nanos_an_item", [70, 100, 140])
def test_a_costly_input_is_not_built_far_larger_than_needed(nanos_an_item):
    rows = rows_of("O(1)", once(lambda n: 50), prep=lambda n: nanos_an_item * n)
    assert 150e6 < max(row["prep_nanos"] for row in rows) < 210e6


def test_a_plain_failure_does_not_wait_for_a_long_call_on_a_costly_input():
    rows = rows_of("O(1)", Line("x"), prep=lambda n: 30_000 * n)
    assert judged(rows)["reason"] == "slower" and max(row["prep_nanos"] for row in rows) < 1e8


def test_a_slow_input_does_not_end_the_search_for_a_level():
    def stalled_once(n):
        return 20 * n * (3 if n > 12_000_000 and not stalls.append(n) and len(stalls) == 1 else 1)

    stalls = []
    creep = once(lambda n: n / 7, lambda n: n / 7 * min(1.2, creeping(n / 512, 0.2)))
    assert outcome("O(n)", creep, prep=stalled_once) == "" and stalls


def test_a_call_of_seconds_that_was_bound_to_be_the_last_is_not_probed_twice():
    cliff = once(lambda n: 1.6e8 + 45_000 * n + n**4 / 1e8 * (n > 20_000))
    rows = rows_of("O(n)", cliff, where={"max_seconds_per_call": 20.0})
    long = [row["role"] for row in rows if (row["value"] or 0) > 3e9]
    assert judged(rows)["reason"] == "slower" and "probe" in long and "recheck" not in long


def test_a_long_cap_is_not_reached_twice_nor_approached_for_its_own_sake():
    cliff = once(lambda n: 1.6e8 + 45_000 * n + 0.5 * max(0, n - 16_384) ** 2.6)
    rows = rows_of("O(n)", cliff, where={"max_seconds_per_call": 10.0})
    assert judged(rows)["reason"] == "slower"
    assert sum(row["status"] == "killed_at_cap" and row["role"] != "scout" for row in rows) == 1
    assert max(row["value"] or 0 for row in rows if row["role"] == "probe") < 3e9


def test_data_that_fits_the_cache_is_not_missed_again_at_each_level():
    def levels(n):
        return n * math.log2(n + 1)

    insert = Line("run.insert(i, x)", levels, lambda n: 40 + n / 200)
    assert outcome("n log n", insert, Line("i = bisect(run, x)", levels)) == "slower"


def test_a_short_scan_is_a_loop_although_it_has_fewer_steps_than_a_tree_has_levels():
    scan = Line("for chunk in chunks:", lambda n: 1 + n / 5000)
    rest = Line("x", lambda n: 5, lambda n: 110)
    assert outcome("O(1)", rest, scan, prep=lambda n: 2500 * n) == "slower"


@pytest.mark.parametrize("valgrind", [False, True])
def test_a_rise_that_gets_ever_steeper_is_followed_although_lines_clear_it(valgrind):
    lines = Line("x", lambda n: 5, lambda n: 80), once(lambda n: 20 + n / 100)
    assert outcome("O(1)", *lines, prep=lambda n: 3400 * n, valgrind=valgrind) == "slower"


def test_a_cache_step_that_dies_away_does_not_hide_a_loop_on_a_costly_input():
    walk = Line("x", work=lambda n: 21, stall=lambda n: 300 * max(0, 1 - 4600 / n))
    pairs = Line("y", hits=lambda n: 1 + n * n / 120_000)
    assert outcome("n", walk, pairs, prep=lambda n: 2500 * n) == "slower"


def test_a_loop_that_starts_just_below_a_probe_is_not_taken_for_an_exponential():
    scan = Line("for slot in slots:", lambda n: max(0, n * n - 1000**2) / 2, lambda n: 22)
    assert outcome("O(n^2)", Line("spawn()", work=lambda n: 80), once(lambda n: 9000), scan) == ""


def swept(ratios, power=1):
    rows = [row(n, c * n**power, f"n^{power}") for n, c in ratios.items()]
    curve = Curve(rows, tolerance=0.15)
    return [point.size for point in steadiest(curve, tight=True)]


def test_a_sweep_does_not_end_at_the_edge_of_a_cache():
    cached = {2: 1000, 2**16: 0.18, 2**17: 0.173, 2**18: 0.171, 2**19: 0.169, 2**20: 0.165}
    assert swept(cached | {2**21: 0.45, 2**22: 0.44})[-1] == 2**19


def test_a_sweep_does_not_start_at_the_edge_of_a_cache():
    above = {2048: 76, 4096: 82, 8192: 85, 16384: 91, 32768: 94, 65536: 97}
    assert swept({2: 300, 128: 35, 512: 36} | above | {2**17: 120, 2**18: 150})[0] == 4096


def test_allowing_for_a_slowed_core_does_not_make_a_ramp_look_level():
    level = {2: 15, 64: 5.1, 128: 5, 256: 5, 512: 5.2}
    ramp = {2**power: 10 * 1.13 ** (power - 11) for power in range(11, 21)}
    rows = [
        row(n, c * n, pace_nanos=max(5000, round(500 * c)) if n > 512 else 5000)
        for n, c in (level | ramp).items()
    ]
    curve = Curve(rows, tolerance=0.15)
    assert steadiest(curve, tight=True)[-1].size <= 512


def test_a_sweep_does_not_end_at_rows_that_the_next_shows_to_be_slow():
    ratios = {2: 333, 4: 133, 8: 94, 12: 95, 16: 88, 32: 86, 64: 66, 128: 68, 160: 71, 192: 67}
    assert min(swept(ratios, power=3), default=64) >= 64  # with no run, the top is swept


def test_a_level_run_is_not_swept_if_c_falls_on_above_it():
    fading = {2: 90, 16: 6.1, 64: 1.45, 128: 1.17, 256: 1.12, 512: 1.13, 1024: 0.95, 2048: 0.85}
    assert swept(fading | {4096: 0.82, 6144: 0.94, 8192: 1}, power=2)[-1] > 512


def test_allowing_for_a_slowed_core_makes_no_step_of_a_term_that_has_faded():
    slowed = {2: 9000, 16_384: 3.41, 32_768: 2.16, 65_536: 1.38, 131_072: 1.06}
    rows = [row(n, c * n * n, "n^2", pace_nanos=8500) for n, c in slowed.items()]
    rows += [row(n, n * n, "n^2", pace_nanos=5000) for n in (262_144, 327_680)]
    assert Curve(rows, tolerance=0.15).trend() == 0


def test_two_points_that_happen_to_agree_are_not_swept():
    small = {2: 48.9, 16: 2.41, 64: 0.477, 256: 0.131, 1024: 0.12, 4096: 0.0591}
    large = {16384: 0.0414, 32768: 0.0396, 65536: 0.0371, 131072: 0.0409}
    assert swept(small | large, power=2) == list(large)


def test_a_curve_that_has_only_just_levelled_off_is_swept_at_its_top():
    ratios = {2: 9000, 32768: 2420, 131072: 960, 262144: 720, 524288: 725, 655360: 760}
    assert swept(ratios) == []


@pytest.mark.parametrize(("work", "items_a_nanosecond"), [(8000, 12), (12_000, 8), (16_000, 6)])
def test_a_loop_that_has_barely_begun_to_show_is_followed(work, items_a_nanosecond):
    copy = Line("out += record", work=lambda n: 100 + n / items_a_nanosecond)
    assert outcome("O(n)", Line("record = encode(x)", work=lambda n: work), copy) == "slower"


def test_a_core_that_was_slowed_for_the_smaller_trace_hides_no_loop():
    def traced(size, nanos, pace):
        listed = [["app.py", 1, "out += record", size, size * nanos]]
        return row(size, 1, role="lines", lines=json.dumps(listed), pace_nanos=pace)

    def loops(pace):
        return Traces(traced(1000, 1700, pace), traced(16_000, 3000, 3000), 16, 0.15).hidden_loops(
            2
        )

    assert loops(pace=5100) and not loops(pace=3000)
