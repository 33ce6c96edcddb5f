"""Kill a run at random moments, resume it each time, and check that no row is lost or repeated.

Usage: python scripts/kill_and_resume.py [--kills 100] [--seed 0]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

NAMES = ("sorted", "sum", "max", "set")
SIZES = [2**power for power in range(4, 14)]
TRIALS = 3
PLANNED = {(name, size, trial) for name in NAMES for size in SIZES for trial in range(TRIALS)}
SUITE = {
    "where": {"outerTrials": TRIALS, "maxSecondsPerCall": 60},
    "benchmarks": [
        {"name": name, "target": f"lambda n: {name}(range(n))", "complexity": "n", "ladder": SIZES}
        for name in NAMES
    ],
}
COMMAND = [sys.executable, "-m", "leanbench", "suite", "suite.json", "--resume"]


class Experiment:
    def __init__(self, folder: Path) -> None:
        self._folder, self._results = folder, folder / "results.jsonl"
        (folder / "suite.json").write_text(json.dumps(SUITE))
        self.counts: Counter[str] = Counter()

    def resume(self, kill_after: float | None = None) -> bool:
        """Whether the run finished before it could be killed."""
        before, killed = self._stored(), False
        runner = subprocess.Popen(
            COMMAND,
            cwd=self._folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            runner.wait(kill_after)
        except subprocess.TimeoutExpired:
            runner.kill()
            killed = True
        if runner.wait() and not killed:
            sys.exit(f"leanbench exited with status {runner.returncode}")
        self.counts["lost"] += not self._stored().startswith(before)
        if runner.returncode == 0:
            self._check_finished_run()
            return True
        self.counts["kills"] += 1
        self.counts["mid-run"] += self._stored() != before
        deadline = time.monotonic() + 1
        while self._processes() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.counts["left"] += self._processes()
        if self._stored().count(b'"ladder_end":"done"') == len(NAMES):  # killed while reporting
            self._check_finished_run()
        return False

    def _check_finished_run(self) -> None:
        rows = []
        for line in self._stored().splitlines():
            with suppress(ValueError):  # a torn line; its row must have been measured again
                rows.append(json.loads(line))
        rows = [row for row in rows if row["role"] == "sweep"]  # noise may have added a trace
        steps = [(row["function"], row["param"], row["trial_index"]) for row in rows]
        self.counts["runs"] += 1
        self.counts["rows"] += len(rows)
        self.counts["lost"] += len(PLANNED.difference(steps))
        self.counts["repeated"] += len(steps) - len(set(steps))
        self._results.unlink()

    def _stored(self) -> bytes:
        return self._results.read_bytes() if self._results.exists() else b""

    def _processes(self) -> int:
        """How many still work in the folder."""
        count = 0
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                count += Path(process.cwd()) == self._folder
        return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    moments = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder:
        experiment, start = Experiment(Path(folder).resolve()), time.monotonic()
        experiment.resume()
        whole_run = time.monotonic() - start
        counts = experiment.counts
        counts.clear()
        while counts["kills"] < options.kills:
            experiment.resume(kill_after=moments.uniform(0, whole_run / 2))
        experiment.resume()
    print(f"{counts['kills']} kills, {counts['mid-run']} of them after new rows were written")
    print(f"{counts['runs']} runs finished, with {counts['rows']} rows")
    print(f"{counts['lost']} lost, {counts['repeated']} repeated, {counts['left']} processes left")
    return int(any(counts[fault] for fault in ("lost", "repeated", "left")))


if __name__ == "__main__":
    sys.exit(main())
