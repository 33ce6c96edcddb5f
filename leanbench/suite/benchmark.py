"""A benchmark with everything resolved: what the rest of leanbench knows of a suite."""

import shlex
from typing import Any, NamedTuple

from leanbench.child.protocol.messages import Code as Code
from leanbench.formula import Formula
from leanbench.settings import Settings


class Function(NamedTuple):
    target: Code
    prep: Code | None = None
    python: str = ""  # the interpreter that runs leanbench
    path: tuple[str, ...] = ()  # folders to import from
    calls: Code | None = None  # the cost is how often this is called
    counter: Code | None = None  # or how far this running total moves
    teardown: Code | None = None
    is_live: bool = False  # measured in the process that called the API, or in forks of it
    forbids_side_effects: bool = False

    @property
    def codes(self) -> dict[str, Code]:
        return {key: one for key, one in self._asdict().items() if isinstance(one, Code)}


class Command(NamedTuple):
    argv: tuple[str, ...]
    setup: tuple[str, ...] = ()
    self_timed: bool = False
    lean_name: str = ""  # set for a lean-bench executable

    @property
    def reports(self) -> bool:
        """Whether it prints its own timing."""
        return self.self_timed or bool(self.lean_name)


class Benchmark(NamedTuple):
    name: str
    program: Function | Command
    suite: str = ""
    folder: str = "."
    formula: Formula | None = None
    ladder: str | tuple[int, ...] = "auto"
    fixed: bool = False
    args: dict[str, Any] = {}
    vary: tuple[str, ...] = ()  # the names in `args` that take the size
    env: dict[str, str] = {}
    tags: tuple[str, ...] = ()
    settings: Settings = Settings()
    source: str = ""  # file:line, for messages
    known_failure: str = ""
    position: int = 0  # in its suite

    @property
    def target(self) -> str:
        if isinstance(self.program, Function):
            return self.program.target.text
        return self.program.lean_name or shlex.join(self.program.argv)

    @property
    def prep(self) -> str:
        if isinstance(self.program, Command):
            return shlex.join(self.program.setup)
        return self.program.prep.text if self.program.prep else ""

    @property
    def size_names(self) -> tuple[str, ...]:
        """The placeholders that stand for the size in a command."""
        return self.vary or ("n", *(self.formula.sizes if self.formula else ()))

    @property
    def size_range(self) -> tuple[int, int]:
        """The smallest and the largest size that its ladder can have."""
        if isinstance(self.ladder, str):
            return self.settings.param_floor, self.settings.param_ceiling
        return self.ladder[0], self.ladder[-1]

    @property
    def trials(self) -> int:
        return self.settings.trials(self.fixed)

    def log_complexity(self, size: int) -> float | None:
        return self.formula.log_at(size) if self.formula else 0.0
