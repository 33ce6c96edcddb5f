import json
import os
from argparse import Namespace
from pathlib import Path

import yaml

from leanbench.cli import terminal
from leanbench.errors import LeanbenchError
from leanbench.formula import FormulaError, read_formula
from leanbench.measure.preflight import list_lean_benchmarks
from leanbench.suite.schema import SUITE
from leanbench.system import console

_SCHEMA_FILE = "leanbench.schema.json"
_HEADER = f"# yaml-language-server: $schema={_SCHEMA_FILE}\n"
_STARTER = """\
# Measure these with `leanbench suite` and this file's name.

where:                  # settings for every benchmark; each can have a `where` of its own
  outerTrials: 1        # 3 or 5 steadies a noisy machine

benchmarks:
  # A target is file.py:function, package.module:function, or a lambda in quotes.
  # It gets what `prep` builds from the size n; without `prep`, it gets n itself.
  - name: sort
    target: builtins:sorted
    prep: "lambda n: [random.random() for _ in range(n)]"
    complexity: n log n   # a tight claim: growing more slowly is inconclusive too
    tags: [example]

  - name: join
    target: "lambda words: ' '.join(words)"
    prep: "lambda n: ['word'] * n"
    complexity: O(n)      # an upper bound, which suits CI: add --fail-on slower

  # Without `complexity`, the report ranks growth models instead.
  - name: count-each
    target: "lambda items: [items.count(item) for item in items]"
    prep: "lambda n: list(range(n))"
"""


def main(options: Namespace) -> int:
    suite = Path(options.file)
    body = _from_lean(options.lean_bench, suite.parent) if options.lean_bench else _STARTER
    try:
        suite.parent.mkdir(parents=True, exist_ok=True)
        with suite.open("x", encoding="utf-8") as file:
            file.write(_HEADER + body)
        if not os.path.lexists(schema := suite.with_name(_SCHEMA_FILE)):
            schema.write_text(json.dumps(SUITE, indent=2) + "\n")
    except FileExistsError as error:
        raise LeanbenchError(f"{error.filename} already exists, and is left as it is") from None
    except OSError as error:
        raise LeanbenchError(f"can't write {error.filename}: {error.strerror}") from None
    command = console.join(["leanbench", "suite", str(suite)])
    terminal.show_lines([f"wrote {suite}; measure it with: {command}"])
    return 0


def _from_lean(executable: str, folder: Path) -> str:
    if not (registered := list_lean_benchmarks(os.path.abspath(executable))):
        raise LeanbenchError(f"'{executable} list' named no benchmark; is it a lean-bench program?")
    path = executable if os.path.isabs(executable) else os.path.relpath(executable, folder)
    text = "benchmarks:\n"
    for name, (complexity, tags) in registered.items():
        entry: dict[str, object] = {"target": name, "leanBench": os.path.join(".", path)}
        entry |= {"complexity": complexity} if complexity else {"fixed": True}
        try:
            read_formula(complexity or "1")
        except FormulaError:
            text += f"# Add a formula for {ascii(entry.pop('complexity'))}.\n"
        entry |= {"tags": tags} if tags else {}
        text += yaml.safe_dump([entry], sort_keys=False, allow_unicode=True)
    return text
