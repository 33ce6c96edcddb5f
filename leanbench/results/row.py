"""The keys of a row, defined once. The schema, the reader's checks and the docs derive from here.

`args` and `tags` are text because polars drops the contents of an object or a list that is empty
in a file's first rows.
"""

from typing import Annotated as Key
from typing import Any, Literal, NamedTuple, TypedDict, cast, get_args, get_origin

from leanbench.settings import CLOCKS, CacheMode, Metric, Settings

SCHEMA_VERSION = 1
LONGEST_ROW = 1 << 20

Status = Literal["ok", "killed_at_cap", "timed_out", "error", "skipped"]
Failure = Literal["", "exception", "stack", "memory", "crash", "load", "state"]
Inputs = Literal["", "reuse", "fresh", "amortised"]
Role = Literal[
    "", "sweep", "probe", "bracket", "recheck", "scout", "irregular", "lines", "instructions"
]
EVIDENCE_ROLES: tuple[Role, ...] = ("lines", "instructions")  # their values are not the target's
End = Literal[
    "", "settled", "done", "ceiling", "cap_ahead", "input_size",
    "cap", "prep_cap", "stack", "memory", "error", "budget", "skipped",
]  # fmt: skip

LADDER_ENDS: dict[End, str] = {
    "settled": "the growth had settled",
    "done": "every planned row was measured",
    "ceiling": "it reached paramCeiling",
    "cap_ahead": "a larger size would pass maxSecondsPerCall",
    "input_size": "a larger input would take too long to build or too much memory",
    "cap": "a call passed maxSecondsPerCall",
    "prep_cap": "imports, prep or setup passed maxSecondsPerPrep",
    "stack": "the target ran out of stack",
    "memory": "the target ran out of memory",
    "error": "the target failed",
    "budget": "--total-seconds ran out",
    "skipped": "prep raised unittest.SkipTest",
}

ROLES: dict[Role, str] = {
    "sweep": "enters the verdict",
    "probe": "found the sizes worth measuring",
    "bracket": "did the same for a linear ladder",
    "recheck": "is a probe measured again, since a decision rested on it",
    "scout": "tried a far larger size, and was given up unless the call turned out to be quick",
    "irregular": "checked that a prime size costs no more than a round one",
    "lines": "was traced, for each line's hits and cost",
    "instructions": "was run under valgrind, for a count of its instructions",
}


class Step(NamedTuple):
    """The row that a ladder asks for."""

    size: int
    trial: int = 0
    role: Role = "sweep"
    timeout_nanos: float = 0  # for a scout
    skip_cpu_wait: bool = False  # the slope is too steep for a slowed core to matter


class Env(TypedDict):
    hostname: str
    os: str
    arch: str
    cpu_model: str
    cpu_cores: int
    interpreter: str
    leanbench_version: str
    git_commit: str
    git_dirty: bool
    timestamp_iso: str
    timestamp_unix_ms: int


ENV = cast(Env, {key: kind() for key, kind in Env.__annotations__.items()})
CONFIG = Settings()._asdict() | {"ladder": "auto"}


class Row(TypedDict):
    """Each key's type and meaning, and its blank unless that is the type's first or empty value."""

    schema_version: Key[int, "The version of this format.", SCHEMA_VERSION]
    run_id: Key[str, "The run. A resumed run keeps its id."]
    suite: Key[str, "The suite's name."]
    source: Key[str, "The suite's file, or what stands for it, relative to the project."]
    function: Key[str, "The benchmark's name."]
    kind: Key[Literal["parametric", "fixed"], "Whether it has a ladder."]
    target: Key[str, "The target or command, as typed."]
    prep: Key[str, "The prep or setup, as typed."]
    args: Key[str, "The benchmark's arguments, as JSON text.", "{}"]
    vary: Key[str, "The arguments that take the size, with commas between."]
    tags: Key[str, "The benchmark's tags, with commas between."]
    origin: Key[str, "The file of a target that was named by its module, if that is installed."]
    known_failure: Key[str, "Why the benchmark is expected to fail, if it is."]
    rerun: Key[str, "The command that measures this benchmark again."]
    fingerprint: Key[str, "A hash of the benchmark's definition, settings and code."]
    attempt: Key[int, "Raised when a resumed benchmark starts again; the last is judged."]
    resumed_unix_ms: Key[int, "When the run had last been resumed; 0 if never."]
    suite_hash: Key[str, "A hash of what the suite says."]
    roster: Key[str, "A hash of the names of all its benchmarks."]
    selection: Key[str, "The same for those selected, in all shards together."]
    shard: Key[str, "The part of the suite that the run covers.", "1/1"]
    benchmark_index: Key[int, "The benchmark's place among those selected, from 0."]
    benchmark_count: Key[int, "How many benchmarks were selected, in all shards together.", 1]
    param: Key[int, "The size; 0 for a fixed benchmark."]
    trial_index: Key[int, "The outer trial, from 0."]
    point_index: Key[int, "An imported row's index in its export, which orders the trim; else 0."]
    part_of_verdict: Key[bool, "True for a sweep row, false for a probe row.", True]
    role: Key[Role, "Why the row was measured; empty in an imported or older row."]
    below_signal_floor: Key[bool, "Too short to tell from the harness's own cost."]
    signal_floor_nanos: Key[int, "The clock's own cost, or the spread of a command's start-up."]
    status: Key[Status, "How the row ended."]
    failure: Key[Failure, "The kind of error."]
    error: Key[str, "What went wrong, with the user's part of the traceback."]
    inner_repeats: Key[int, "Calls in each batch."]
    total_nanos: Key[int, "Wall time of the fastest batch."]
    per_call_nanos: Key[float | None, "Wall time of one call; null in a failed row."]
    cpu_nanos: Key[int, "CPU time of the batch that took least of it."]
    kernel_nanos: Key[int, "CPU time that a call spent in the kernel, in the fastest batch."]
    waited_nanos: Key[int, "The part of total_nanos spent waiting for the CPU."]
    pace_nanos: Key[int, "Time of a fixed loop beside that batch; higher on a slowed core."]
    start_up_nanos: Key[int, "A command's time at size 1, which is taken off."]
    start_up_cpu_nanos: Key[int, "The same in CPU time."]
    peak_rss_kb: Key[int, "Peak resident memory of the row's process."]
    cache_mode: Key[CacheMode, "As in config."]
    result_hash: Key[str, "A hash of the result; empty where it is opaque or very large."]
    preview: Key[str, "The start of the result, with previews on."]
    batch_nanos: Key[list[int], "Wall time of every batch."]
    prep_nanos: Key[int, "Time to build one input."]
    footprint_kb: Key[int, "Memory taken by the input and the first call."]
    inputs: Key[Inputs, "How calls got their input."]
    memoised: Key[bool, "The target caches its results; only a first call was measured."]
    rejection: Key[str, "With rejections on, the exception that the call raised, if any."]
    endless_iterators: Key[str, "Iterators and awaitables in the result that were left alone."]
    lines: Key[str, "In a traced row, JSON text: [file, line, source, hits, cost] for each."]
    metric: Key[Metric, "What value measures."]
    value: Key[float | None, "Nanoseconds, bytes or a count, for one call; null in a failed row."]
    complexity: Key[str, "The formula, as typed."]
    log_complexity: Key[
        float | None, "ln of the formula at param: 0.0 without one, null if not positive."
    ]
    ladder_end: Key[End, "Why the benchmark ended, on its last row."]
    config: Key[dict[str, Any], "The settings in force, and the ladder.", CONFIG]
    env: Key[
        Env, "Host, CPU, interpreter, git commit and dirty flag, and the time the run started.", ENV
    ]


class Column(NamedTuple):
    blank: Any  # also gives the type
    meaning: str
    choices: tuple[str, ...]
    nullable: bool


def _column(kind: Any, meaning: str, *blank: Any) -> Column:
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    nullable = kind == float | None
    return Column(
        (blank or choices or [0.0 if nullable else kind()])[0], meaning, choices, nullable
    )


COLUMNS = {key: _column(*get_args(hint)) for key, hint in Row.__annotations__.items()}
BLANK = cast(Row, {key: column.blank for key, column in COLUMNS.items()})


def failed(row: Row, status: Status, error: str, failure: Failure = "") -> Row:
    valueless: Row = {**row, "value": None, "per_call_nanos": None}
    return {**valueless, "status": status, "error": storable(error), "failure": failure}


def value_of(row: Row) -> float:
    return row["value"] or 0.0


def tags_of(row: Row) -> list[str]:
    return [tag for tag in row["tags"].split(",") if tag]


def end_by(row: Row) -> End:
    """The `ladder_end` for a ladder that a failed rung ends."""
    if row["failure"] == "stack" or row["failure"] == "memory":
        return row["failure"]
    ends: dict[Status, End] = {
        "killed_at_cap": "cap",
        "timed_out": "prep_cap",
        "skipped": "skipped",
    }
    return ends.get(row["status"], "error")


def storable(text: str) -> str:
    """Without the lone surrogates that undecodable bytes leave, which UTF-8 can't hold."""
    return text.encode(errors="replace").decode()


def call_nanos(row: Row) -> float:
    """What a call took with the CPU to itself, whatever the metric. This is what the cap limits."""
    return (row["per_call_nanos"] or 0) - row["waited_nanos"] / max(1, row["inner_repeats"])


def own_nanos(row: Row) -> int:
    """The target's part of a batch, on the clock that the row's metric reads."""
    if row["metric"] == "cpu":
        return row["cpu_nanos"] - row["start_up_cpu_nanos"]
    return row["total_nanos"] - row["waited_nanos"] - row["start_up_nanos"]


def timed_value(row: Row) -> float:
    """What is left of a command that hardly outlasts its start-up is only noise."""
    least = row["signal_floor_nanos"] if row["start_up_nanos"] else 0
    return max(own_nanos(row), least) / max(1, row["inner_repeats"])


def is_below_floor(row: Row, multiplier: float) -> bool:
    timed = row["status"] == "ok" and row["kind"] != "fixed" and row["metric"] in CLOCKS
    return timed and multiplier > 1 and own_nanos(row) < multiplier * row["signal_floor_nanos"]
