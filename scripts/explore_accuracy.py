"""Does the installed `leanbench explore` find planted faults, and nothing in linear code?

python scripts/explore_accuracy.py planted|linear [FLAG ...]
"""

import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).parent.resolve() / "cases" / "explore.py"


def explore(target, example, flags):
    own = target.__module__ == "<run_path>"
    name = f"{SOURCE if own else target.__module__}:{target.__name__}"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "example.txt" if isinstance(example, str) else "example.json")
        file.write_text(example if isinstance(example, str) else json.dumps(example))
        argv = ["leanbench", "explore", name, "--example", file, *flags]
        done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    print(f"{target.__name__}: {done.stdout}{done.stderr}", flush=True)
    return done.returncode


if __name__ == "__main__":
    if sys.argv[1:2] not in (["planted"], ["linear"]):
        sys.exit(__doc__)
    cases, wanted = runpy.run_path(SOURCE)[sys.argv[1].upper()], sys.argv[1] == "planted"
    right = sum(explore(*case, sys.argv[2:]) == wanted for case in cases)
    print(f"{right} of {len(cases)} are right")
    sys.exit(right < len(cases))
