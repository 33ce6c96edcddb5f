"""Every `where` setting, defined once. The schemas, flags and reference table derive from here."""

from typing import Annotated as Key
from typing import Any, Literal, NamedTuple, get_args

LARGEST_SIZE = 2**53  # beyond it, tools that read JSON numbers as doubles lose digits
Metric = Literal["time", "cpu", "memory", "instructions", "count"]
CacheMode = Literal["warm", "cold"]
METRICS = get_args(Metric)
CLOCKS = ("time", "cpu")
LADDERS = ("auto", "doubling", "linear")
_SHOWN_DEFAULTS = {
    "max_seconds_per_call": "1; commands: 10; fixed: 60",
    "max_memory_mb": "half of the memory available",
    "param_ceiling": "2^30",
    "target_inner_nanos": "200000; self-timed and Lean programs: 10000000",
    "expected_hash": "none",
}


def _from(least: float, most: float) -> dict[str, float]:
    return {"minimum": least, "maximum": most}


_COUNT, _SIZE = _from(1, 10_000), _from(0, LARGEST_SIZE)
_SECONDS = {"exclusiveMinimum": 0, "maximum": 30 * 86_400}
_SHARE = {"minimum": 0, "exclusiveMaximum": 1}
_HASH = {"pattern": "^(0[xX])?[0-9a-fA-F]{1,64}$"}


class Settings(NamedTuple):
    """Each with its type, its meaning and its limits in JSON Schema."""

    outer_trials: Key[int, "Independent child processes per rung.", _COUNT] = 1
    slope_tolerance: Key[float, "Largest slope that is still consistent.", _from(0, 100)] = 0.15
    verdict_warmup_fraction: Key[float, "Share of first ratios left out of the fit.", _SHARE] = 0.2
    narrow_range_noise_floor: Key[
        float, "Allowed cMax/cMin where no slope can be fitted.", _from(1, 10**9)
    ] = 1.5
    signal_floor_multiplier: Key[
        float, "Rows under this many signal floors are left out; 1 keeps all.", _from(1, 10**15)
    ] = 10.0
    max_seconds_per_call: Key[float, "Cap on each call or batch, warm-up included.", _SECONDS] = 1.0
    max_seconds_per_prep: Key[float, "Cap on imports, prep and setup.", _SECONDS] = 60.0
    kill_grace_ms: Key[int, "From SIGTERM to SIGKILL.", _from(0, 600_000)] = 100
    max_memory_mb: Key[int, "Cap on a child's resident memory.", _from(1, 2**40)] = 0
    param_floor: Key[int, "Smallest size of any ladder.", _SIZE] = 2
    param_ceiling: Key[int, "Largest size of any ladder.", _SIZE] = 2**30
    linear_samples: Key[int, "Most rungs in a linear sweep.", _COUNT] = 16
    cache_mode: Key[
        CacheMode, "warm: auto-tuned repeats. cold: one call in a new interpreter, no warm-up."
    ] = "warm"
    target_inner_nanos: Key[int, "Length of a warm batch.", _from(1, 10**13)] = 200_000
    metric: Key[Metric, "The cost that is judged."] = "time"
    inputs: Key[
        Literal["auto", "reuse", "fresh"],
        "reuse one input, build a fresh one per call, or choose among those and amortising.",
    ] = "auto"
    isolation: Key[
        Literal["auto", "spawn"],
        "auto: a new interpreter per trial index, forked per row. spawn: a new one per row.",
    ] = "auto"
    gc: Key[bool, "Whether the cyclic collector runs during timed calls."] = False
    rejections: Key[bool, "Whether a call that raises is timed like one that returns."] = False
    previews: Key[bool, "Keep the start of each result in its row, for compare."] = False
    repeats: Key[int, "Children of a fixed benchmark.", _COUNT] = 5
    warmup: Key[bool, "Whether a fixed benchmark makes an untimed call first."] = True
    expected_hash: Key[str, "The result hash that a fixed benchmark must give.", _HASH] = ""

    @property
    def call_cap(self) -> float:
        """In seconds, with room for tools that slow down the code they watch."""
        return self.max_seconds_per_call * {"memory": 10, "instructions": 60, "count": 10}.get(
            self.metric, 1
        )

    def trials(self, fixed: bool) -> int:
        return self.repeats if fixed else self.outer_trials


class Setting(NamedTuple):
    name: str  # as in rows and in Python
    key: str  # as in suites
    flag: str
    shown_default: str
    schema: dict[str, Any]


def _describe(name: str, default: Any) -> Setting:
    first, *others = name.split("_")
    hint, meaning, *limits = get_args(Settings.__annotations__[name])
    kind = {bool: "boolean", int: "integer", float: "number", str: "string"}[type(default)]
    choices = {"enum": list(get_args(hint))} if get_args(hint) else {}
    return Setting(
        name,
        first + "".join(map(str.title, others)),
        "--" + name.replace("_", "-"),
        _SHOWN_DEFAULTS.get(name) or str(default).lower().removesuffix(".0"),
        {"description": meaning, "type": kind, **dict(*limits), **choices},
    )


SETTINGS = {name: _describe(name, default) for name, default in Settings()._asdict().items()}

# Those that the verdict reads, and so can be changed after measuring.
VERDICT_SETTINGS = (
    "slope_tolerance",
    "verdict_warmup_fraction",
    "narrow_range_noise_floor",
    "signal_floor_multiplier",
)
