"""The messages between the scheduler and a child, which travel as JSON."""

from __future__ import annotations

from typing import Any, Callable, Literal, NamedTuple, TypedDict

TaskName = Literal["function", "command", "profile", "screening", "lookup", "teardown"]
Action = Literal["measure", "calibrate", "control", "depth"]
# single: one reference call per process. fresh: prep and call, repeated. The others are shortcuts.
RepeatMethod = Literal["single", "fresh", "reuse", "amortised"]

MAX_BYTECODES = 200_000  # counting stops here, so that a long call is not slowed throughout
MIN_LISTED_SHARE = 0.001  # of a trace's hits or of its cost, for a line to be in the response


class Code(NamedTuple):
    """A Python callable: in a file, in a module, as a lambda's text, or passed to the API."""

    text: str
    file: str = ""
    module: str = ""
    attribute: str = ""
    pickled: str = ""  # in hex
    live: int = 0  # its key in `LIVE_OBJECTS`
    checked: bool = True  # whether it is known to exist without a lookup in a child


class Setup(TypedDict):
    """Sent once. `task` names the module in tasks/ that handles the requests."""

    task: TaskName
    allows_several_rows: bool  # whether one interpreter may serve them
    config: Config
    temporary_directory: str
    working_directory: str
    path: list[str]
    codes: dict[str, Code]  # target, prep, teardown, calls and counter; JSON makes each a list
    forbids_side_effects: bool
    args: dict[str, Any]
    vary: list[str]
    fixed: bool
    smallest_size: int  # of the ladder
    endless: list[str]  # the kinds of lazy object that earlier rows found never to end


class Config(TypedDict):
    """The settings that a child acts on."""

    metric: Literal["time", "cpu", "memory", "instructions", "count"]
    cache_mode: Literal["warm", "cold"]
    inputs: Literal["auto", "reuse", "fresh"]
    max_seconds_per_call: float
    target_inner_nanos: int
    param_floor: int
    gc: bool
    rejections: bool
    previews: bool
    warmup: bool


class Calibration(TypedDict, total=False):
    """How every row of a benchmark repeats its call."""

    method: RepeatMethod
    memoised: bool  # why the method is `single`, if that is known
    may_resize: bool  # an amortised run has to be long enough to pay for a resize


class Request(TypedDict, total=False):
    size: int
    preload: list[str]  # modules that earlier rows imported lazily
    warm_up: bool
    time_budget_nanos: int  # for repeating the measurement
    # For a function:
    action: Action
    calibration: Calibration
    endless: list[str]
    max_size: int  # for a calibration or a control
    cpu_wait_nanos: int  # for the core's full speed
    long_call_nanos: int  # a call this long is timed once
    max_hash_steps: int
    timeout_nanos: float  # of CPU time, after which the call is interrupted; 0 for none
    best_loop_nanos: int
    traced: bool
    call_count: int  # on one input; their mean is counted
    external_profiler: bool
    codes: list[Code]  # to look up
    pattern: Any  # of inputs to screen, from `size` until a call takes `long_call_nanos`
    # For a command:
    argv: list[str]
    setup: list[str]
    directory: str
    max_runs: int
    self_timed: bool


class Response(TypedDict, total=False):
    """It has an `error` if the request failed. Keys that a row has too mean the same there."""

    error: str
    status: Literal["killed_at_cap", "timed_out", "skipped"]
    failure: Literal["exception", "stack", "memory", "crash", "load", "state"]
    typo: tuple[str, list[str]]  # a name that wasn't found, and the candidates
    size: int  # at which a control ran, or a child was stopped
    needs_caller: bool  # it can't run in a fork of the test's process
    needs_teardown: bool  # its process ended between prep and the end of teardown
    is_interpreter_reusable: bool  # where there is no fork
    environment: dict[str, str]  # variables that user code has set, for redaction
    imported: list[str]
    calibration: Calibration
    endless: list[str]
    ambiguous_tuple_length: int  # of a prep result that could be one argument or several
    depth: int  # of the deepest Python frame, from the target's
    bytecode_count: int
    timings: list[tuple[int, int, int]]  # wall, CPU and waiting time of each batch
    floor: tuple[int, int]  # wall and CPU, as is start_up
    start_up: tuple[int, int]
    count: int  # of bytes, instructions or whatever the benchmark counts
    lines: list[list[Any]]
    best_loop_nanos: int
    was_slowed: bool  # it never had the core at full speed
    output: str
    functions: list[list[Any]]  # of a profile
    screened: list[tuple[int, int, int]]  # size, cost and nanoseconds
    reached: list[int]  # a checksum for each function that ran
    hot_line: str  # where the last call that was screened spent most time; may be empty
    lookups: list[Response]
    inner_repeats: int
    inputs: Literal["", "reuse", "fresh", "amortised"]
    memoised: bool
    rejection: str
    endless_iterators: str
    result_hash: str
    preview: str
    origin: str
    prep_nanos: int
    kernel_nanos: int
    pace_nanos: int
    peak_rss_kb: int
    footprint_kb: int


Handler = Callable[[Request], Response]
