"""Accuracy and time to a verdict, through the installed `leanbench`, beside two peers.

    python scripts/accuracy.py corpus unseen realistic wild [--peers big_O lean-bench] [-- FLAG ...]

`corpus` and `unseen` are functions of known complexity, each declared right, too low and too
high. `realistic` and `realistic_unseen` are application-style functions, each with a true and a
too-low upper bound, and a tight claim where one holds. `wild` is library releases before and
after a real fix, declared O(n); pip fetches them, for a `python3.11` on PATH. Flags after -- go to
`leanbench suite`. big_O comes with the `benchmark` extra, and lean-bench's method takes about ten
seconds a case.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from leanbench.formula import read_formula

CASES = Path(__file__).parent.resolve() / "cases"
WILD_PYTHON = "python3.11"  # some of those releases import modules that later ones have dropped

# The memory limit ends ladders whose calls never reach the cap, such as a lookup's.
LEAN_BENCH_METHOD = [
    *("--ladder=doubling", "--isolation=spawn", "--target-inner-nanos=250e6"),
    "--max-memory-mb=1000",
]

# big_O can't choose sizes or repeats, so it is given those that leanbench found. It prints the
# class that it names as a formula.
BIG_O = """
import big_o, contextlib, json, runpy, sys
file, target, prep, low, high, repeats = json.loads(sys.argv[1])
code = runpy.run_path(file)
build = lambda n: code.get(prep, int)(int(n))  # its sizes are numpy integers
sizes, times = big_o.measure_execution_time(code[target], build, low, high, 10, repeats, 3)
classes = []
for candidate in big_o.complexities.ALL_CLASSES:
    with contextlib.suppress(IndexError):  # it raises where a class is ill-conditioned
        candidate().fit(sizes, times)
        classes.append(candidate)
best, _ = big_o.infer_big_o_class(sizes, times, classes)
name, fitted = type(best).__name__.lower(), best.coeff[-1]
print({"polynomial": f"n^({fitted:f})", "exponential": f"exp(n * ({fitted}))"}.get(name, name))
"""
BIG_O_NANOS = 50e6  # a timing at the largest size; on shorter ones it names Constant
PEERS = ["big_O", "lean-bench"]


class Case(NamedTuple):
    name: str
    benchmark: dict
    claims: dict  # by label: the formula, and the reason that a right verdict gives
    truth: str = ""


def textbook_cases(name):
    source = CASES / f"{name}.py"
    reasons = {"truth": "", "too_low": "slower", "too_high": "faster"}
    for case in json.loads(source.with_suffix(".json").read_text()):
        benchmark = {key: f"{source}:{case[key]}" for key in ("target", "prep") if case[key]}
        claims = {label: (case[label], reasons[label]) for label in reasons if case[label]}
        yield Case(case["target"], benchmark, claims, case["truth"])


def realistic_cases(name):
    source = CASES / f"{name}.py"
    for case in json.loads(source.with_suffix(".json").read_text()):
        benchmark = {key: f"{source}:{case[key]}" for key in ("target", "prep") if case[key]}
        claims = {"bound": (f"O({case['truth']})", "")}
        claims |= {"too_low": (f"O({case['too_low']})", "slower")} if case["too_low"] else {}
        claims |= {"tight": (case["truth"], "")} if case["tight"] else {}
        yield Case(case["target"], benchmark | environment(case), claims)


def environment(release, python=sys.executable):
    folders = [installed(requirement, python) for requirement in release.get("requires", ())]
    return {"env": {"PYTHONPATH": os.pathsep.join(folders)}} if folders else {}


def installed(requirement, python):
    name = f"{requirement.replace('==', '-')}-{Path(python).name}"
    folder = Path(tempfile.gettempdir(), "leanbench-wild", name)
    if not folder.exists():
        pip = [python, "-m", "pip", "install", "-q", "--no-deps", "--target"]
        subprocess.run([*pip, folder, requirement], check=True)
    return str(folder)


def wild_cases():
    source = CASES / "wild.py"
    for case in json.loads(source.with_suffix(".json").read_text()):
        name = case["name"]
        for side, reason in (("slow", "slower"), ("fixed", "")):
            benchmark = {"target": f"{source}:run_{name}", "prep": f"{source}:prep_{name}"}
            benchmark |= {"python": WILD_PYTHON} | environment(case[side], WILD_PYTHON)
            yield Case(f"{name} ({side})", benchmark, {side: ("O(n)", reason)})


def timed(argv, folder, **options):
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, **options)
    return done.stdout, time.perf_counter() - start


def leanbench(folder, *args):
    output, seconds = timed(["leanbench", *args, "--format=json"], folder)
    return json.loads(output)["results"][0], seconds


def measure(benchmark, folder, flags):
    Path(folder, "suite.yaml").write_text(json.dumps({"benchmarks": [benchmark]}))
    Path(folder, "results.jsonl").unlink(missing_ok=True)
    return leanbench(folder, "suite", "suite.yaml", *flags)


def grows_like(truth, named, low, high):
    """An exponent within 0.2 of the truth's over these sizes, or a base within 5%."""
    formula, other = read_formula(truth), read_formula(named)
    gap = abs(other.log_at(high) - other.log_at(low) - formula.log_at(high) + formula.log_at(low))
    if formula.super_polynomial:
        return gap / (high - low) <= math.log(1.05)
    return gap / math.log(high / low) <= 0.2


def verdicts(case, folder, flags, suggestions):
    for label, (claim, reason) in case.claims.items():
        result, seconds = measure(case.benchmark | {"complexity": claim}, folder, flags)
        detail = result["reason"], result["complete"], result["slope"]
        yield "leanbench", label, is_right(result, reason), seconds, detail
        if suggestions and result["reason"] and result.get("ranking"):
            first = result["ranking"][0]["formula"]
            result, seconds = measure(case.benchmark | {"complexity": first}, folder, flags)
            yield "its suggestion", "passes", is_right(result, ""), seconds, first


def is_right(result, reason):
    return result["reason"] == reason and (result["complete"] or reason == "slower")


def lean_bench_verdicts(case, folder):
    """A doubling ladder doesn't depend on the claim, so one run serves them all."""
    _, seconds = measure(case.benchmark, folder, LEAN_BENCH_METHOD)
    for label, (claim, reason) in case.claims.items():
        result, _ = leanbench(folder, "verdict", "results.jsonl", "--complexity", claim)
        yield "lean-bench's method", label, result["reason"] == reason, seconds, result["slope"]


def rankings(case, folder, flags, peers):
    result, seconds = measure(case.benchmark, folder, flags)
    sizes = [summary["param"] for summary in result["trial_summaries"]]
    low, high = sizes[0], sizes[-1]
    first = result["ranking"][0]["formula"]
    yield "leanbench", "ranking", grows_like(case.truth, first, low, high), seconds, first
    if "big_O" in peers:
        file, _, target = case.benchmark["target"].rpartition(":")
        repeats = math.ceil(BIG_O_NANOS / result["trial_summaries"][-1]["median_value"])
        job = [file, target, case.benchmark.get("prep", "").rpartition(":")[2], low, high, repeats]
        named, seconds = timed([sys.executable, "-c", BIG_O, json.dumps(job)], folder)
        right = bool(named) and grows_like(case.truth, named, low, high)
        yield "big_O", "ranking", right, seconds, named.strip()


SETS = {
    "corpus": textbook_cases,
    "unseen": textbook_cases,
    "realistic": realistic_cases,
    "realistic_unseen": realistic_cases,
    "wild": lambda name: wild_cases(),
}


def score(name, peers, flags, suggestions):
    outcomes, times = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for case in SETS[name](name):
        with tempfile.TemporaryDirectory() as folder:
            found = list(verdicts(case, folder, flags, suggestions))
            found += rankings(case, folder, flags, peers) if case.truth else ()
            found += lean_bench_verdicts(case, folder) if "lean-bench" in peers else ()
        for tool, label, right, seconds, detail in found:
            row = f"{tool}, no claim" if label == "ranking" else tool
            outcomes[row][label].append(right)
            times[row].append(seconds)
            if not right and tool != "lean-bench's method":
                print(f"  {tool} is wrong: {case.name}, {label}: {detail}", flush=True)
    for row, by_label in outcomes.items():
        counts = ", ".join(f"{label} {sum(o)}/{len(o)}" for label, o in by_label.items())
        spent = f"median {statistics.median(times[row]):.2f} s, worst {max(times[row]):.1f} s"
        print(f"{name}: {row}: {counts}; {spent}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sets", nargs="+", choices=SETS)
    parser.add_argument("--suggestions", action="store_true", help="declare each one, and rerun")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=[])
    words = [*sys.argv[1:], "--"]
    options = parser.parse_args(words[: words.index("--")])
    for chosen in options.sets:
        score(chosen, options.peers, words[words.index("--") + 1 : -1], options.suggestions)
