"""An exploration as text, and as a suite."""

import os
from collections.abc import Iterator
from typing import Any

import yaml

from leanbench.errors import LeanbenchError
from leanbench.families.exploration import GROW, Exploration, length_at_a_second
from leanbench.families.lab import fault_in
from leanbench.families.search import Finding
from leanbench.report import findings
from leanbench.report.units import counted
from leanbench.settings import SETTINGS, Settings
from leanbench.suite.benchmark import Function

_HEADER = "# Inputs on which the target outgrew its claim. Gate on them with --fail-on slower.\n"


def lines_of(exploration: Exploration) -> Iterator[str]:
    found, tried, total, benchmark = exploration
    for finding in found:
        yield from (*_finding(finding), "")
    claim = benchmark.formula.text if benchmark.formula else ""
    among = f"among {tried:,} of the {total:,} families of input that the examples suggest"
    if found:
        yield f"{counted(len(found), 'finding')} {among}"
    else:
        yield f"no growth beyond {claim} was found {among}; other inputs may still be slow"


def _finding(finding: Finding) -> Iterator[str]:
    result, fault = finding.result, fault_in(finding.result)
    yield result.name
    if fault != "grows" and result.stop:
        how = result.stop["error"].partition("\n")[0]
        yield f"  {fault} at length {result.stop['param']:,}: {how}"
        return
    fitted = result.ranking.candidates[0] if result.ranking else ""
    slope = "" if result.slope is None else f", n^{result.slope:.2f} beyond {result.formula} so far"
    measure = "memory" if result.metric == "memory" else "time"
    yield f"  growth: {measure} fits {fitted}{slope}"
    if result.culprit:
        yield f"  line: {findings.growing_line(result)}"
    if result.metric != "memory" and (length := length_at_a_second(finding)) < 2**53:
        yield f"  a call takes a second at a length of about {int(float(f'{length:.2g}')):,}"


def check_unused(path: str) -> None:
    if os.path.lexists(path):
        raise LeanbenchError(f"{path} already exists, and is left as it is; name another suite")
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise LeanbenchError(f"can't write {path}: no such folder")


def write_suite(exploration: Exploration, path: str) -> None:
    """The example's text is only ever quoted data in it."""
    benchmark, program = exploration.benchmark, exploration.benchmark.program
    assert isinstance(program, Function) and benchmark.formula
    target = program.target.text
    if program.target.file:
        folder = os.path.dirname(os.path.abspath(path))
        near = program.target.file.startswith((folder, os.getcwd()))
        file = os.path.relpath(program.target.file, folder) if near else program.target.file
        target = f"{file}:{program.target.attribute}"
    usual, settings = Settings()._asdict(), benchmark.settings._asdict()
    suite: dict[str, Any] = {"python": program.python} if program.python else {}
    suite["where"] = {SETTINGS[name].key: v for name, v in settings.items() if v != usual[name]}
    suite["benchmarks"] = [
        {
            "name": _Quoted(f"{number}: {finding.result.name}"),
            "target": target,
            "prep": GROW.text,
            "args": {"pattern": _quoted(finding.pattern)},
            "complexity": benchmark.formula.text,
        }
        for number, finding in enumerate(exploration.findings, 1)
    ]
    text = yaml.dump(suite, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
    try:
        with open(path, "x", encoding="utf-8") as opened:
            opened.write(_HEADER + text)
    except OSError as error:
        raise LeanbenchError(f"can't write {path}: {error.strerror}") from None


class _Quoted(str):
    """Text that would be read as a number or as null if it stood bare."""


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(
    _Quoted, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", str(text), '"')
)


def _quoted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key if key.isidentifier() else _Quoted(key): _quoted(v) for key, v in value.items()}
    if isinstance(value, list):
        return list(map(_quoted, value))
    return _Quoted(value) if isinstance(value, str) else value
