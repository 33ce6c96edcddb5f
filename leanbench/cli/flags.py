"""Each command's arguments and examples."""

import argparse
import math
from collections.abc import Callable, Iterable
from contextlib import suppress

from leanbench.cli.parser import Parser
from leanbench.report import EXPORTS, FORMATS
from leanbench.settings import SETTINGS, VERDICT_SETTINGS

EXAMPLES = {
    "run": (
        "leanbench run configs/sorting.py:heap_sort --prep configs/sorting.py:random_list"
        " --complexity 'n log n'",
        "leanbench run 'lambda n: sum(range(n))'",
    ),
    "suite": (
        "leanbench suite configs/fib.yaml",
        "leanbench suite configs/sorting.yaml --filter merge --outer-trials 1 -o merge.jsonl",
    ),
    "explore": (
        "leanbench explore configs/links.py:links --example configs/links.txt --seconds 5",
    ),
    "verdict": (
        "leanbench verdict results.jsonl",
        "leanbench verdict results.jsonl --complexity 'O(n^2)' --format json",
    ),
    "compare": ("leanbench compare results.jsonl --names merge-sort,heap-sort",),
    "profile": ("leanbench profile configs/sorting.yaml insertion-sort",),
    "init": ("leanbench init", "leanbench init benchmarks/scaling.yaml"),
    "list": ("leanbench list configs/sorting.yaml",),
    "verify": ("leanbench verify configs/sorting.yaml",),
    "export": ("leanbench export results.jsonl --format csv",),
    "import": ("leanbench import export.json -o imported.jsonl",),
}
_ALIASES = {"verdict_warmup_fraction": ["--warmup-fraction"]}


def add_flags(command: str, parser: Parser) -> None:
    for add in _FLAGS[command]:
        add(parser)


def _at_least(least: float, kind: Callable[[str], float] = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        with suppress(ValueError):
            if least <= kind(text) < math.inf:
                return kind(text)
        noun = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"expected {noun} of at least {least}, got '{text}'")

    return number


def _suite_files(parser: Parser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="suite files")


def _results_files(parser: Parser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="results files; - is standard input")
    add("--run", default="", metavar="ID", help="this run, not each benchmark's newest")
    add("--all-runs", action="store_true", help="every run, each on its own")


def _selection(parser: Parser) -> None:
    add = parser.add_argument_group("choosing benchmarks").add_argument
    add("--tag", action="append", default=[], metavar="A,B", help="those with any of these tags")
    add("--filter", default="", metavar="TEXT", help="those whose name contains this")
    add("--only", default="", metavar="NAME", help="the one with exactly this name")


def _output(parser: Parser) -> None:
    where = "the results file to append to (default: results.jsonl)"
    parser.add_argument("-o", "--output", default="results.jsonl", metavar="FILE", help=where)


def _reporting(parser: Parser) -> None:
    add = parser.add_argument_group("report and checks").add_argument
    add("--format", choices=FORMATS, default="text", help="default: text")
    details = "whose tables a text report shows (default: all for up to five, else failed)"
    add("--details", choices=("all", "failed", "none"), help=details)
    add("--probes", action="store_true", help="list each probe in those tables")
    add("--auto-fit", action="store_true", help="rank growth models for every benchmark")
    add(
        "--fail-on",
        choices=("slower", "inconclusive"),
        help="exit 1 on such a verdict, on too little data, and on a result that isn't complete",
    )
    add("--baseline", metavar="FILE", help="exit 1 on a regression against this results file")
    add(
        "--regression-threshold",
        type=_at_least(0, lambda text: float(text.removesuffix("%"))),
        default=10.0,
        metavar="PERCENT",
        help="the median slowdown that counts as a regression (default: 10)",
    )


def _settings(parser: Parser, title: str, names: Iterable[str]) -> None:
    add = parser.add_argument_group(title).add_argument
    for name in names:
        setting, rules = SETTINGS[name], SETTINGS[name].schema
        flags = [setting.flag, *_ALIASES.get(name, ())]
        meaning = f"{rules['description']} (default: {setting.shown_default})"
        if rules["type"] == "boolean":
            add(*flags, nargs="?", const="true", metavar="BOOL", help=meaning)
        else:
            add(*flags, metavar="|".join(rules.get("enum", "X")), help=meaning)


def _measuring(parser: Parser) -> None:
    ladders = "auto, doubling, linear, or sizes with commas between"
    parser.add_argument("--ladder", "--param-schedule", metavar="LADDER", help=ladders)
    _settings(parser, "settings, which override a suite's", SETTINGS)


def _add_fixed_flags(parser: Parser) -> None:
    add = parser.add_argument_group("fixed benchmarks only").add_argument
    add("--ignore-expected-hash", action="store_true", help="clear expectedHash for this run")
    batch = "length of a batch, in place of targetInnerNanos; 0 makes one call"
    add("--min-total-seconds", type=_at_least(0), metavar="S", help=batch)


def _shard(parser: Parser) -> None:
    parser.add_argument("--shard", default="1/1", metavar="I/N", help="only part I of N")


def _scheduling(parser: Parser) -> None:
    add = parser.add_argument_group("scheduling").add_argument
    budget = "bound the whole run, sharing the time among benchmarks"
    add("--total-seconds", type=_at_least(0.001), default=math.inf, metavar="S", help=budget)
    add("--resume", action="store_true", help="continue this selection's latest run, if unfinished")
    jobs = "benchmarks to measure side by side, each on a core of its own (default: 1)"
    add("--jobs", type=_at_least(1, int), default=1, metavar="N", help=jobs)
    add("--cluster", metavar="ADDRESS", help="measure on the workers of this Dask scheduler")


def _run(parser: Parser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="file.py:function, module:function or a lambda")
    add("--prep", help="builds the target's input from n; same forms")
    add("--teardown", help="undoes a prep and its call, also after a failure; same forms")
    add("--complexity", help="a formula such as 'n log n' or 'O(n)'; without it, models are ranked")
    add("--name", help="default: the function's name")
    add("--python", help="the interpreter that runs the target")
    add("--calls", metavar="FUNCTION", help="judge the number of calls to this; same forms")
    add("--counter", metavar="FUNCTION", help="judge what a call adds to the total that this gives")


def _explore(parser: Parser) -> None:
    add = parser.add_argument
    add("target", metavar="TARGET", help="file.py:function, module:function or a lambda")
    example = "an ordinary input: text, or a value if it is named .json; may be repeated"
    add("--example", action="append", required=True, metavar="FILE", help=example)
    add("--bytes", action="store_true", help="give the target the examples as bytes")
    add(
        "--complexity",
        default="O(n log n)",
        help="the growth that is allowed (default: O(n log n))",
    )
    add("--seconds", type=_at_least(0.001), default=30, metavar="S", help="default: 30")
    add("--suite", metavar="FILE", help="write the findings as a suite")
    add("--seed", type=int, default=0, help="fixes the order of the families (default: 0)")
    add("--python", help="the interpreter that runs the target")
    add("--jobs", type=_at_least(1, int), default=1, metavar="N", help="cores to use (default: 1)")
    caps = "max_seconds_per_call", "max_seconds_per_prep", "max_memory_mb"
    _settings(parser, "settings", ("metric", "slope_tolerance", "gc", *caps))


def _verdict(parser: Parser) -> None:
    parser.add_argument("--complexity", help="re-judge against this formula")
    _settings(parser, "settings to re-judge with", ("metric", *VERDICT_SETTINGS))


def _text_or_json(parser: Parser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def _compare(parser: Parser) -> None:
    parser.add_argument("--names", metavar="A,B", help="these, with ratios to the first")
    formats = ("text", "json", "html")
    parser.add_argument("--format", choices=formats, default="text", help="default: text")


def _profile(parser: Parser) -> None:
    add = parser.add_argument
    add("file", metavar="SUITE", help="a suite file")
    add("name", metavar="NAME", help="a benchmark in it")
    add("--sizes", metavar="SMALL,LARGE", help="default: found by measuring the benchmark")
    add("--profiler", metavar="COMMAND", help="wrap one child in this, such as 'perf record --'")


def _init(parser: Parser) -> None:
    add = parser.add_argument
    add("file", nargs="?", default="leanbench.yaml", metavar="FILE", help="default: leanbench.yaml")
    add("--lean-bench", metavar="EXE", help="list this lean-bench program's benchmarks in it")


def _export(parser: Parser) -> None:
    parser.add_argument("--format", choices=EXPORTS, default="csv", help="default: csv")


def _import(parser: Parser) -> None:
    parser.add_argument("files", nargs="+", metavar="EXPORT", help="lean-bench's JSON exports")


_FLAGS: dict[str, tuple[Callable[[Parser], None], ...]] = {
    "run": (_run, _output, _reporting, _measuring),
    "suite": (
        _suite_files,
        _output,
        _selection,
        _reporting,
        _shard,
        _scheduling,
        _measuring,
        _add_fixed_flags,
    ),
    "explore": (_explore, _output),
    "verdict": (_results_files, _selection, _reporting, _verdict),
    "compare": (_results_files, _compare, _selection),
    "profile": (_profile, _measuring),
    "init": (_init,),
    "list": (_suite_files, _selection, _shard, _text_or_json),
    "verify": (_suite_files, _selection, _measuring, _add_fixed_flags),
    "export": (_results_files, _export, _selection),
    "import": (_import, _output),
}
