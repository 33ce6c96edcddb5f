"""Choose benchmarks by tag and name, in suites and in results alike."""

from collections.abc import Iterable
from typing import NamedTuple

from leanbench.errors import LeanbenchError, did_you_mean


class Selection(NamedTuple):
    tags: tuple[str, ...] = ()  # any of them
    text: str = ""  # part of the name
    only: str = ""  # the whole name

    def matches(self, name: str, tags: Iterable[str]) -> bool:
        tagged = not self.tags or not set(self.tags).isdisjoint(tags)
        return tagged and self.text in name and self.only in ("", name)

    def check(self, available: list[tuple[str, Iterable[str]]]) -> None:
        """Refuse a selection that is empty, or partly a typo."""
        known = {tag for _, tags in available for tag in tags}
        names = [name for name, _ in available]
        for tag in self.tags:
            if tag not in known:
                raise LeanbenchError(f"no benchmark has the tag '{tag}'{did_you_mean(tag, known)}")
        if not any(self.matches(name, tags) for name, tags in available):
            wanted = self.only or self.text
            tagged = f" among those tagged {', '.join(self.tags)}" if self.tags else ""
            hint = tagged or did_you_mean(wanted, names)
            raise LeanbenchError(f"no benchmark's name matches '{wanted}'{hint}")


class Shard(NamedTuple):
    number: int = 1
    total: int = 1

    @classmethod
    def parse(cls, text: str) -> Shard:
        number, _, total = text.partition("/")
        if number.isdecimal() and total.isdecimal() and len(text) < 12:
            shard = cls(int(number), int(total))
            if 1 <= shard.number <= shard.total:
                return shard
        raise LeanbenchError(f"a shard is I/N with I from 1 to N, such as 2/4, not '{text}'")

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    def indices(self, count: int) -> range:
        """Dealt like cards, since neighbours in a suite tend to cost alike."""
        return range(self.number - 1, count, self.total)
