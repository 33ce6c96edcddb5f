import json
import os
import time
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from leanbench.cli import terminal
from leanbench.cli.measuring import caught_signals
from leanbench.cli.options import overrides
from leanbench.errors import LeanbenchError
from leanbench.families import output
from leanbench.families.examples import LONGEST_EXAMPLE, families_of
from leanbench.families.exploration import explore
from leanbench.families.search import Search
from leanbench.measure.measurer import Measurer
from leanbench.measure.preflight import run_preflight
from leanbench.results.row import BLANK, Row
from leanbench.results.writer import Writer
from leanbench.schedule.scheduler import check_cores
from leanbench.schedule.task import new_run, new_task, run_task, source_of_function
from leanbench.suite.benchmark import Benchmark
from leanbench.suite.load import benchmarks_without_suite


def main(options: Namespace) -> int:
    given = {key: getattr(options, key) for key in ("target", "complexity", "python")}
    entry = {key: value for key, value in given.items() if value}
    (benchmark,) = benchmarks_without_suite(entry, overrides(options))
    examples = [_read(path, options.bytes) for path in options.example]
    families = [family for example in examples for family in families_of(example)]
    if options.suite:
        output.check_unused(options.suite)
    check_cores(options.jobs)
    run_preflight([benchmark])
    source = source_of_function(benchmark, os.path.dirname(os.path.abspath(options.output)))
    with (
        caught_signals() as caught,
        closing(Writer(options.output)) as writer,
        terminal.progress(options.seconds) as show,
    ):

        def interrupted() -> bool:
            return bool(caught)

        def measure(one: Benchmark, core: int | None) -> list[Row]:
            task = new_task(one, new_run(), {**BLANK, "source": source})
            measurer = Measurer(one, core, interrupted)
            return run_task(task, keep=writer.append, stopped=interrupted, own_measurer=measurer)

        def progress(search: Search) -> None:
            counts = f"{search.tried:,} of {search.total:,} families, {len(search.findings)} found"
            show(time.monotonic() - start, counts)

        start, budget = time.monotonic(), (options.seconds, options.seed, options.jobs)
        found = explore(benchmark, families, measure, *budget, interrupted, progress)
    terminal.show_lines(output.lines_of(found))
    if options.suite and found.findings:
        output.write_suite(found, options.suite)
        terminal.note(f"wrote {options.suite}")
    return 128 + caught[0] if caught else int(bool(found.findings))


def _read(path: str, as_bytes: bool) -> object:
    try:
        with Path(path).open("rb") as file:
            data = file.read(LONGEST_EXAMPLE + 1)
        if len(data) > LONGEST_EXAMPLE:
            raise LeanbenchError(f"{path}: an example can be at most {LONGEST_EXAMPLE:,} bytes")
        if as_bytes:
            return data
        if path.lower().endswith(".json"):
            return json.loads(data)
        if "\0" not in (text := data.decode("utf-8-sig")):
            return text.replace("\r\n", "\n")
    except OSError as error:
        raise LeanbenchError(f"{path}: {error.strerror}") from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise LeanbenchError(
            f"{path} is not JSON ({error}); to use it as text, rename it"
        ) from None
    except UnicodeDecodeError:
        pass
    raise LeanbenchError(f"{path} is not UTF-8 text; save it as that, or add --bytes")
