from argparse import Namespace
from collections.abc import Callable

from leanbench.cli import terminal
from leanbench.cli.options import replayed
from leanbench.errors import LeanbenchError, did_you_mean
from leanbench.report import comparison
from leanbench.results.runs import Stored
from leanbench.verdict.comparison import Comparison, compare
from leanbench.verdict.judge import judge
lazy from leanbench.report import html

_MOST_COLUMNS = 20

# Ways to tell benchmarks of one name apart, tried in turn.
_QUALIFIERS: tuple[Callable[[Stored], str], ...] = (
    lambda stored: "",
    lambda stored: f" ({stored.parts[0].source.name})",
    lambda stored: f" ({stored.run.suite})",
    lambda stored: f" ({stored.run.source})",
    lambda stored: f" ({stored.run.suite}, {stored.run.id})",
)


def main(options: Namespace) -> int:
    found = replayed(options).benchmarks
    groups = [_named(found, options.names)] if options.names else _paired(found)
    compared = list(map(_compared, groups))
    if options.format == "html":
        terminal.show(html.render_comparisons(compared), document=True)
    else:
        as_json = options.format == "json"
        terminal.show((comparison.as_json if as_json else comparison.as_text)(compared), as_json)
    return int(any(one.disagreement for one in compared))


def _paired(found: list[Stored]) -> list[list[Stored]]:
    """Where names recur, as in runs before and after a change, each is compared with itself."""
    by_name: dict[str, list[Stored]] = {}
    for stored in found:
        by_name.setdefault(stored.name, []).append(stored)
    if len(by_name) == len(found):
        return [found]
    for name in (name for name, alike in by_name.items() if len(alike) == 1):
        terminal.warn(f"{name} is only in {by_name[name][0].parts[0].source.name}")
    return [alike for alike in by_name.values() if len(alike) > 1]


def _compared(found: list[Stored]) -> Comparison:
    if len(found) > _MOST_COLUMNS:
        raise LeanbenchError(f"{len(found)} benchmarks are too many to compare; use --names A,B")
    for qualifier in _QUALIFIERS:
        if len(labelled := {s.name + qualifier(s): s for s in found}) == len(found):
            break
    return compare({label: judge(stored.rows()) for label, stored in labelled.items()})


def _named(found: list[Stored], listed: str) -> list[Stored]:
    """A name may itself hold commas, as a matrix's do."""
    known, names, pending = {stored.name for stored in found}, [], ""
    for part in listed.split(","):
        pending += part
        if pending.strip() in known:
            names.append(pending.strip())
        pending = "" if pending.strip() in known else pending + ","
    if pending:
        name = pending.split(",")[0].strip()
        raise LeanbenchError(f"no benchmark named '{name}'{did_you_mean(name, known)}")
    return [stored for name in dict.fromkeys(names) for stored in found if stored.name == name]
