"""Time every command and format through the installed `leanbench`, beside a yardstick for each.

    python scripts/speed.py [start rows suites interfaces harness cores]

`rows` writes about 3 GB to the temporary folder. `cores` needs two cores and the `cluster` extra.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson

CONFIGS = Path(__file__).parent.parent.resolve() / "configs"
CASES = Path(__file__).parent.resolve() / "cases"
BARE_LOOP = "import orjson, sys\nfor line in open(sys.argv[1], 'rb'): orjson.loads(line)"
SAFE_LOAD = "import yaml, sys; yaml.safe_load(open(sys.argv[1]))"
READ_RESULTS = "import leanbench, sys; leanbench.read_results(sys.argv[1])"


def python(code, *args):
    return [sys.executable, "-c", code, *map(str, args)]


def leanbench(*args):
    return ["leanbench", *map(str, args)]


def run(argv, times=1):
    """The best time of several, in seconds, and the peak memory in MB."""
    found = []
    for _ in range(times):
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            found.append((time.perf_counter() - start, usage.ru_maxrss / 1024))
            process.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            assert process.returncode in (0, 1), errors.read().decode()
    return min(found)


def show(work, argv, yardstick, seconds_of_yardstick, times=1):
    report(work, *run(argv, times), yardstick, seconds_of_yardstick)


def beside(work, argv, yardstick, argv_of_yardstick, times):
    """By turns, so that both meet the same moods of the machine."""
    ours, theirs = zip(*((run(argv), run(argv_of_yardstick)) for _ in range(times)), strict=True)
    report(work, *min(ours), yardstick, min(theirs)[0])


def report(work, seconds, megabytes, yardstick, seconds_of_yardstick):
    ratio = seconds / seconds_of_yardstick
    print(
        f"| {work} | {seconds:.2f} s | {megabytes:.0f} MB | {ratio:.2f} × {yardstick} |", flush=True
    )


def sample_rows():
    if not Path("sample.jsonl").exists():
        run(leanbench("suite", CONFIGS / "sorting.yaml", "-o", "sample.jsonl"))
    return [orjson.loads(line) for line in Path("sample.jsonl").read_bytes().splitlines()]


def write_copies(path, count, changes):
    """The sample's rows over and over; `changes(copy, row)` says how each copy differs."""
    sample = sample_rows()
    with open(path, "wb") as file:
        for copy in range(-(-count // len(sample))):
            file.writelines(orjson.dumps(row | changes(copy, row)) + b"\n" for row in sample)


def renamed(copy, row):
    return {"function": f"{row['function']}-{copy}", "benchmark_index": copy}


def start():
    bare = run(python("pass"), 20)[0]
    for args in (["--help"], ["--version"], ["suite", "--help"]):
        show(f"`{' '.join(args)}`", leanbench(*args), "`python -c pass`", bare, 20)
    tiny = {"target": f"{CONFIGS}/sorting.py:merge_sort", "ladder": [16, 32, 64]}
    tiny |= {"prep": f"{CONFIGS}/sorting.py:random_list", "complexity": "n log n"}
    Path("tiny.yaml").write_text(json.dumps({"benchmarks": [tiny]}))
    libraries = "importing yaml, orjson and jsonschema", python("import yaml, orjson, jsonschema")
    beside("`suite`, three rows", leanbench("suite", "tiny.yaml"), *libraries, 30)
    sample_rows()
    imports = "importing numpy and orjson", run(python("import numpy, orjson"), 10)[0]
    for name in ("text", "json", "markdown", "junit", "html"):
        argv = leanbench("verdict", "sample.jsonl", "--format", name)
        show(f"`verdict --format {name}`, one suite", argv, *imports, 10)
    show("`compare`, one suite", leanbench("compare", "sample.jsonl"), *imports, 10)
    show("`export`, one suite", leanbench("export", "sample.jsonl"), *imports, 10)
    show("`read_results`, one suite", python(READ_RESULTS, "sample.jsonl"), *imports, 10)
    show("`verify`, four benchmarks", leanbench("verify", CONFIGS / "sorting.yaml"), *imports, 3)


def rows():
    for count in (100_000, 1_000_000):
        write_copies("years.jsonl", count, lambda copy, row: {"run_id": f"run-{copy:06}"})
        loop = "a bare `orjson.loads` loop", run(python(BARE_LOOP, "years.jsonl"), 2)[0]
        for work, args in {
            "verdict": ["verdict", "years.jsonl"],
            "compare": ["compare", "years.jsonl"],
            "--baseline": ["verdict", "sample.jsonl", "--baseline", "years.jsonl"],
            "export": ["export", "years.jsonl"],
            "export --all-runs": ["export", "years.jsonl", "--all-runs"],
        }.items():
            show(f"`{work}`, {count:,} rows of many runs", leanbench(*args), *loop)
        write_copies("years.jsonl", count, renamed)
        for name in ("text", "json"):
            argv = leanbench("verdict", "years.jsonl", "--format", name)
            show(f"`verdict --format {name}`, {count:,} rows of one run", argv, *loop)


def suites():
    entry = "  - name: b{0}\n    target: {1}:merge_sort\n    prep: {1}:random_list\n"
    entry += "    complexity: n log n\n    tags: [sort]\n    where: {{outerTrials: 3}}\n"
    entries = (entry.format(index, CONFIGS / "sorting.py") for index in range(1000))
    Path("large.yaml").write_text("benchmarks:\n" + "".join(entries))
    load = run(python(SAFE_LOAD, "large.yaml"), 3)[0]
    show("`list`, 1,000 benchmarks", leanbench("list", "large.yaml"), "`yaml.safe_load`", load, 3)
    # Fifty copies of the sample's four benchmarks, and fifty times what those took to measure.
    measuring = 50 * run(leanbench("suite", CONFIGS / "sorting.yaml", "-o", os.devnull))[0]
    write_copies("wide.jsonl", 50 * len(sample_rows()), renamed)
    argv = leanbench("verdict", "wide.jsonl", "--format=html")
    show("`--format html`, 200 benchmarks", argv, "measuring them", measuring, 3)


def interfaces():
    """The same claims through Python and the command, and `explore` on two sizes of example."""
    for claim, call in (("n", "len({i: i for i in range(n)})"), ("n^2", "sum(range(n * n))")):
        test = f"import leanbench; leanbench.assert_complexity(lambda n: {call}, 'O({claim})')"
        command = leanbench("run", f"lambda n: {call}", f"--complexity=O({claim})")
        beside(f"`assert_complexity`, O({claim})", python(test), "`run`", command, 3)
    words = " ".join(f"key{i} = ({i}, 'v{i}')" + "\n" * (i % 3 == 0) for i in range(4000))
    Path("short.txt").write_text(words[:40]), Path("long.txt").write_text(words[:99_000])
    for example in ("short", "long"):
        argv = leanbench("explore", "shlex:quote", f"--example={example}.txt", "--seconds=2")
        show(f"`explore --seconds 2`, a {example} example", argv, "those seconds", 2)


def harness():
    def untimed(count):
        Path("tiny.jsonl").unlink(missing_ok=True)
        sizes = ",".join(map(str, range(2, 2 + count)))
        seconds, _ = run(leanbench("run", "lambda n: n", "--ladder", sizes, "-o", "tiny.jsonl"))
        with open("tiny.jsonl") as file:
            return seconds - sum(sum(json.loads(line)["batch_nanos"]) for line in file) / 1e9

    many, few = (min(untimed(count) for _ in range(5)) for count in (303, 3))
    print(
        f"| A row, beyond its timed batches | {(many - few) / 300 * 1e3:.1f} ms | | |", flush=True
    )


def cores():
    """The same 40 true claims each way, with how many pass and how much slower calls look."""
    cases = [
        (name, case)
        for name in ("corpus", "unseen")
        for case in json.loads((CASES / f"{name}.json").read_text())
    ]
    benchmarks = [
        {key: f"{CASES / name}.py:{case[key]}" for key in ("target", "prep") if case[key]}
        | {"complexity": case["truth"], "name": f"{name}-{case['target']}"}
        for name, case in cases[:40]
    ]
    Path("forty.yaml").write_text(json.dumps({"benchmarks": benchmarks}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"
    alone = _one_way("one job", None)
    _one_way("`--jobs 2`", alone, "--jobs=2")
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    worker = ["dask", "worker", address, "--nthreads=1", "--no-nanny", *local]
    commands = [["dask", "scheduler", f"--port={port}", *local], worker, worker]
    daemons = [subprocess.Popen(argv, stderr=subprocess.DEVNULL) for argv in commands]
    try:
        run(python(f"import distributed; distributed.Client('{address}').wait_for_workers(2)"))
        _one_way("two Dask workers", alone, "--cluster", address)
    finally:
        for daemon in daemons:
            daemon.kill()
            daemon.wait()


def _one_way(work, alone, *flags):
    output = "side-by-side.jsonl" if alone else "alone.jsonl"
    seconds, _ = run(leanbench("suite", "forty.yaml", "-o", output, *flags))
    against = ["--baseline=alone.jsonl"] if alone else []
    verdict = leanbench("verdict", output, "--format=json", *against)
    results = json.loads(subprocess.run(verdict, capture_output=True).stdout)["results"]
    note = f"{sum(result['reason'] == '' for result in results)}/40 consistent"
    if alone:
        changes = sorted(result["baseline"]["percent"] for result in results)
        note = f"{alone / seconds:.2f} × as fast, {note}, calls {changes[20]:+.1f}% (median)"
    print(f"| 40 benchmarks, {work} | {seconds:.1f} s | | {note} |", flush=True)
    return seconds


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, rows, suites, interfaces, harness, cores)}
    if unknown := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"unknown part {min(unknown)}\n\n{__doc__}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print("| Work | Time | Memory | Ratio |\n|---|---|---|---|")
        for name in sys.argv[1:] or parts:
            parts[name]()
