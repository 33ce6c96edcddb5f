#!/usr/bin/env python3
"""Speaks the `list` and `_child` commands of a lean-bench executable, for lean.yaml."""

import argparse
import json
import sys
import time


def triangle(n):
    return sum(1 for i in range(n) for _ in range(i))


parser = argparse.ArgumentParser()
parser.add_argument("mode", choices=["list", "_child"])
parser.add_argument("--bench")
parser.add_argument("--param", type=int, default=300)
parser.add_argument("--target-nanos", "--min-total-nanos", type=int)
parser.add_argument("--cache-mode", default="warm")
parser.add_argument("--fixed", action="store_true")
parser.add_argument("--repeat-index")
parser.add_argument("--env-json")
options = parser.parse_args()

if options.mode == "list":
    print("registered benchmarks:")
    print("  Demo.triangle    expected complexity: n * n  [demo]")
    print("  Demo.triangle300    [fixed] repeats=3")
    sys.exit()

repeats = 1
while True:
    start = time.perf_counter_ns()
    for _ in range(repeats):
        result = triangle(options.param)
    total = time.perf_counter_ns() - start
    if options.cache_mode == "cold" or 2 * total >= options.target_nanos:
        break
    repeats *= 2
timing = {"inner_repeats": repeats, "total_nanos": total}
print(json.dumps({"status": "ok", "result_hash": hex(result), **timing}))
