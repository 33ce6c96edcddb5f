"""Turn a suite into benchmarks, or into every error in it at once."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from leanbench.errors import LeanbenchError, did_you_mean
from leanbench.formula import FormulaError, read_formula
from leanbench.settings import SETTINGS, Settings
from leanbench.suite import schema
from leanbench.suite.benchmark import Benchmark, Command, Function
from leanbench.suite.document import Table, read_document, text
from leanbench.suite.expand import as_text, count_arguments, count_variants, variants
from leanbench.suite.programs import Complain, default_name, resolve_program
from leanbench.suite.scalars import read_number, read_typed
from leanbench.suite.validation import Path, Validated

MOST_BENCHMARKS = 10_000
MOST_ARGUMENTS = 200_000
LONGEST_NAME = 1000

Overrides = dict[str, Any]  # settings by their Python names, and "ladder"


def load_suite(path: str, overrides: Overrides | None = None) -> list[Benchmark]:
    document, problems = read_document(path)
    validated = Validated(document, schema.SUITE)
    suite = validated.data if isinstance(validated.data, dict) else {}
    stem = os.path.splitext(os.path.basename(path))[0]
    suite.setdefault("name", os.fsencode(stem).decode(errors="replace"))
    benchmarks = list(_benchmarks(suite, validated, path, overrides or {}))
    if problems := sorted(problems + validated.problems):
        raise LeanbenchError("\n".join(f"{path}:{line}: {problem}" for line, problem in problems))
    return benchmarks


def read_overrides(typed: dict[str, Any], label: Callable[[str], str] = str) -> Overrides:
    """Settings from flags or keyword arguments, held to the same rules as a suite's."""
    rules = {name: s.schema for name, s in SETTINGS.items()} | {"ladder": schema.LADDER}
    table = Table()
    table.line, table.inherited = 1, set()
    for name, value in typed.items():
        listed = isinstance(value, list | tuple | range)
        table[text(name, 1)] = text(", ".join(map(str, value)) if listed else str(value), 1)
    validated = Validated(table, {"properties": rules, "additionalProperties": False}, label)
    if validated.problems:
        raise LeanbenchError("\n".join(problem for _, problem in validated.problems))
    return dict(validated.data)


def benchmarks_without_suite(
    entry: dict[str, Any], overrides: Overrides, program: Function | None = None
) -> list[Benchmark]:
    """One, or with `vary` several. Each is its own suite, so other runs don't hide it."""
    problems: list[str] = []

    def complain(key: str, message: str) -> None:
        problems.append(f"{key}: {message}")

    entry = {"env": {}, "where": {}} | entry
    resolved = program or resolve_program(entry, os.getcwd(), complain)
    found = list(_expand(entry, resolved, os.getcwd(), overrides, complain))
    if problems:
        raise LeanbenchError("\n".join(problems))
    return [benchmark._replace(suite=benchmark.name) for benchmark in found]


def _benchmarks(
    suite: dict[str, Any], validated: Validated, path: str, overrides: Overrides
) -> Iterator[Benchmark]:
    folder = os.path.dirname(os.path.abspath(path))
    entries = [(i, e) for i, e in enumerate(suite.get("benchmarks", ())) if isinstance(e, dict)]
    for measure, most, things in (
        (count_variants, MOST_BENCHMARKS, "benchmarks"),
        (count_arguments, MOST_ARGUMENTS, "arguments, over all its benchmarks"),
    ):
        counts = {index: measure(entry) for index, entry in entries}
        if sum(counts.values()) > most:
            largest = max(counts, key=counts.__getitem__)
            limit = f"a suite can expand to at most {most:,} {things}"
            validated.complain(("benchmarks", largest, "matrix"), limit)
            return
    lines: dict[str, int] = {}
    for index, own in entries:
        place: Path = ("benchmarks", index)

        def complain(key: str, message: str, place: Path = place, own: Any = own) -> None:
            validated.complain((*_written_in(key, place, own, suite), key), message)

        entry = {key: suite[key] for key in ("python",) if key in suite} | own
        entry |= {key: suite.get(key, {}) | own.get(key, {}) for key in ("env", "where")}
        program = None
        if entry.keys() & {"target", "command", "leanBench"}:
            program = resolve_program(entry, folder, complain)
        elif not any(fault[:2] == place for fault in validated.faulty):
            complain("target", "a benchmark needs a 'target' or a 'command'")
        for benchmark in _expand(entry, program, folder, overrides, complain):
            if benchmark.name in lines:
                used = f"'{benchmark.name}' is already the name of the benchmark on line"
                complain("name", f"{used} {lines[benchmark.name]}; each needs its own")
            line = lines.setdefault(benchmark.name, validated.line(place))
            yield benchmark._replace(
                suite=suite["name"], source=f"{path}:{line}", position=len(lines)
            )


def _written_in(key: str, place: Path, own: dict[str, Any], suite: dict[str, Any]) -> Path:
    """The table that gave a key to the benchmark at `place`, so that its line is the one blamed."""
    tables = {place: own, (*place, "where"): own.get("where", {})}
    if key != "name":  # the suite's name is not inherited
        tables |= {(): suite, ("where",): suite.get("where", {})}
    return next((path for path, table in tables.items() if key in table), place)


def _expand(
    entry: dict[str, Any],
    program: Function | Command | None,
    folder: str,
    overrides: Overrides,
    complain: Complain,
) -> Iterator[Benchmark]:
    fixed = entry.get("fixed", False)
    settings = _settings(entry, program, overrides, complain)
    ladder = "auto" if fixed else overrides.get("ladder", entry.get("ladder", "auto"))
    if not isinstance(ladder, str):
        ladder = _within_bounds(ladder, settings, complain)
    for key in ("complexity", "ladder", "vary") if fixed else ():
        if key in entry:
            complain(key, "a fixed benchmark has no sizes, and so no verdict")
    env = _environment(entry["env"], folder, complain)
    # Rows and --tag both put commas between tags, so no tag can hold one.
    tags = tuple(filter(None, map(str.strip, ",".join(entry.get("tags", ())).split(","))))
    claim = entry.get("complexity")
    for suffix, args, vary in variants(entry):
        args = _with_sizes_as_numbers(args, entry.get("vary", ()), complain)
        try:
            formula = None if claim is None else read_formula(claim, args, vary)
        except FormulaError as error:
            complain("complexity", str(error))
            formula = claim = None  # once, however large the matrix
        if "n" in args and not vary and not fixed:
            complain("args", "'n' is the size; list it in 'vary', or call this argument otherwise")
        if program:
            name = entry.get("name", default_name(program)[:LONGEST_NAME]) + suffix
            if len(name) > LONGEST_NAME:
                complain("name", f"can have at most {LONGEST_NAME} characters, with matrix values")
                return
            benchmark = Benchmark(
                name, program, "", folder, formula, ladder, fixed, args, vary, env, tags, settings
            )
            _check_placeholders(benchmark, complain)
            yield benchmark._replace(known_failure=_read_known_failure(entry))


def _read_known_failure(entry: dict[str, Any]) -> str:
    """The reason; empty for any way of writing false."""
    reason: str = entry.get("knownFailure", "")
    is_expected = read_typed(reason, {"type": "boolean"}) not in (False, "0", "none", "None")
    return reason if is_expected else ""


def _settings(
    entry: dict[str, Any], program: object, overrides: Overrides, complain: Complain
) -> Settings:
    chosen: dict[str, Any] = {}
    reports = isinstance(program, Command) and program.reports
    if isinstance(program, Command) and not program.lean_name:
        chosen["max_seconds_per_call"] = 10.0  # a whole process must outgrow its start-up tenfold
    if reports:
        chosen["target_inner_nanos"] = 10_000_000
    counted = [key for key in ("calls", "counter") if key in entry]
    if len(counted) > 1:
        complain("counter", "can't be used with 'calls'")
    if entry.get("fixed"):
        chosen["max_seconds_per_call"] = 60.0
    where = entry["where"]
    chosen |= {name: where[s.key] for name, s in SETTINGS.items() if s.key in where}
    chosen |= {"metric": "count"} if counted else {}
    settings = Settings(**chosen | {k: v for k, v in overrides.items() if k != "ladder"})
    if settings.param_floor > settings.param_ceiling:
        bounds = f"paramFloor {settings.param_floor} is above paramCeiling {settings.param_ceiling}"
        complain("paramFloor" if "paramFloor" in where else "paramCeiling", bounds)
    if settings.metric == "count" and not (counted or entry.get("selfTimed")):
        complain("metric", "count needs 'calls', 'counter', or a selfTimed program that prints one")
    elif reports and settings.metric not in ("time", "count"):
        complain("metric", f"a program that times itself can't report {settings.metric}")
    if "expectedHash" in where and not entry.get("fixed"):
        complain("expectedHash", "only a benchmark with 'fixed: true' has one result to expect")
    return settings


def _within_bounds(sizes: list[int], settings: Settings, complain: Complain) -> tuple[int, ...]:
    kept = sorted({s for s in sizes if settings.param_floor <= s <= settings.param_ceiling})
    if len(set(sizes)) < len(sizes):
        complain("ladder", "a size is listed twice")
    if not kept and settings.param_floor <= settings.param_ceiling:
        complain("ladder", "no size lies between paramFloor and paramCeiling")
    return tuple(kept)


def _environment(env: dict[str, str], folder: str, complain: Complain) -> dict[str, str]:
    if any(not name or "=" in name for name in env):
        complain("env", "write each variable as NAME: value")
    if "PYTHONPATH" not in env:
        return env
    paths = (os.path.join(folder, path) for path in env["PYTHONPATH"].split(os.pathsep))
    return env | {"PYTHONPATH": os.pathsep.join(map(os.path.normpath, paths))}


def _with_sizes_as_numbers(
    args: dict[str, Any], names: list[str], complain: Complain
) -> dict[str, Any]:
    sizes = {name: read_number(as_text(args.get(name))) for name in names}
    for name, size in sizes.items():
        if name not in args:
            hint = did_you_mean(name, args) or "; give it the value to hold while another grows"
            complain("vary", f"'{name}' is not in args{hint}")
        elif size is None or size != int(size) or size < 0:
            complain("vary", f"'{name}' must be a whole number in args")
    return args | {name: int(size or 0) for name, size in sizes.items()}


def _check_placeholders(benchmark: Benchmark, complain: Complain) -> None:
    """A command that never sees the size would pass as constant."""
    program = benchmark.program
    if isinstance(program, Command) and not program.lean_name and not benchmark.fixed:
        words = " ".join(program.argv + program.setup)
        if not any(f"{{{name}}}" in words for name in benchmark.size_names):
            size = benchmark.size_names[0]
            complain("command", f"neither it nor setup uses {{{size}}}; add it, or 'fixed: true'")
