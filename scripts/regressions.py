"""How often --baseline raises a false alarm, and how often it catches a 30% slowdown.

    python scripts/regressions.py [TRIES]

Each try measures a new baseline, the same code again, and code that does 30% more work.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET = """
import os

WORK = float(os.environ["WORK"])


def checksum(n):
    total = 0
    for i in range(int(n * WORK)):
        total = (total * 31 + i) % 65521
    return total
"""


def flagged(folder, work, *flags):
    run = ["leanbench", "run", "target.py:checksum", "--complexity=n", "--outer-trials=3", *flags]
    done = subprocess.run(run, cwd=folder, env=os.environ | {"WORK": work}, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode


if __name__ == "__main__":
    tries, alarms, caught = int(sys.argv[1]) if sys.argv[1:] else 20, 0, 0
    for _ in range(tries):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "target.py").write_text(TARGET)
            flagged(folder, "1", "--output=baseline.jsonl")
            alarms += flagged(folder, "1", "--baseline=baseline.jsonl")
            caught += flagged(folder, "1.3", "--baseline=baseline.jsonl")
    print(f"same code flagged {alarms}/{tries}, 30% slower flagged {caught}/{tries}")
