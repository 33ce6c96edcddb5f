"""How the API finds the running test, without importing pytest or being imported by it."""

from typing import Protocol


class TestContext(Protocol):
    output: str  # a results file, if rows are to be kept

    def begin_claim(self) -> str:
        """The id of the claim that is about to be measured. It may skip the test instead."""

    def end_claim(self, headline: str, holds: bool) -> None: ...


current: TestContext | None = None
