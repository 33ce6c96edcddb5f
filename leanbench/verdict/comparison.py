"""Implementations side by side: their costs, where one overtakes another, whether they agree."""

import math
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from leanbench.errors import LeanbenchError
from leanbench.verdict.result import Result

_CLEAR_LEAD = math.log(1.1)  # less is noise, and overtakes nothing


class Crossover(NamedTuple):
    winner: str
    loser: str
    size: int


class Disagreement(NamedTuple):
    size: int
    hashes: dict[str, str]
    previews: dict[str, str]


class Comparison(NamedTuple):
    metric: str
    values: dict[str, dict[int, float]]  # by label, then size; the first label is the reference
    crossovers: list[Crossover]
    sizes_checked: int  # where two or more results have a hash
    disagreement: Disagreement | None  # the earliest
    notes: list[str]
    size_name: str = "n"


def compare(results: dict[str, Result]) -> Comparison:
    if len(results) < 2:
        raise LeanbenchError("compare needs two benchmarks, and found one")
    if len(kinds := {(result.metric, result.fixed) for result in results.values()}) > 1:
        mixed = "metrics" if len({metric for metric, _ in kinds}) > 1 else "kinds"
        raise LeanbenchError(f"these benchmarks' {mixed} differ; choose some with --names A,B")
    values = {
        label: {size: summary.median for size, summary in sorted(result.measured().items())}
        for label, result in results.items()
    }
    if empty := [label for label, by_size in values.items() if not by_size]:
        raise LeanbenchError(f"{empty[0]} has no usable row to compare")
    notes = [
        f"{label} is not complete: {r.unfinished}" for label, r in results.items() if r.unfinished
    ]
    if len({result.rows[0]["env"].get("hostname") for result in results.values()}) > 1:
        notes.append("hosts differ, so the ratios compare machines as well as code")
    crossovers = [found for pair in combinations(values, 2) for found in _crossover(*pair, values)]
    names = {"=".join(result.size_names) for result in results.values()}
    return Comparison(
        min(kinds)[0],
        values,
        crossovers,
        *_agreement(results),
        notes,
        min(names) if len(names) == 1 else "n",
    )


def _crossover(one: str, other: str, values: dict[str, dict[int, float]]) -> Iterator[Crossover]:
    """The last clear change of lead, interpolated on log scales where both were measured."""
    curves = [
        np.log([p for p in values[label].items() if p[0]] or [(1, 1)]).T for label in (one, other)
    ]
    xs = np.union1d(curves[0][0], curves[1][0])
    xs = xs[(xs >= max(c[0][0] for c in curves)) & (xs <= min(c[0][-1] for c in curves))]
    gaps = np.interp(xs, *curves[0]) - np.interp(xs, *curves[1])
    clear = [(x, gap) for x, gap in zip(xs, gaps, strict=True) if abs(gap) > _CLEAR_LEAD]
    for (x, before), (later, after) in reversed(list(pairwise(clear))):
        if before * after < 0:
            size = round(math.exp(x + (later - x) * before / (before - after)))
            yield Crossover(one, other, size) if after < 0 else Crossover(other, one, size)
            return


def _agreement(results: dict[str, Result]) -> tuple[int, Disagreement | None]:
    found: dict[int, dict[str, tuple[str, str]]] = {}
    for label, result in results.items():
        for row in result.rows:
            if row["result_hash"]:
                found.setdefault(row["param"], {})[label] = row["result_hash"], row["preview"]
    shared = sorted((size, by_label) for size, by_label in found.items() if len(by_label) > 1)
    for size, by_label in shared:
        hashes = {label: digest for label, (digest, _) in by_label.items()}
        if len(set(hashes.values())) > 1:
            previews = {label: shown for label, (_, shown) in by_label.items() if shown}
            return len(shared), Disagreement(size, hashes, previews)
    return len(shared), None
