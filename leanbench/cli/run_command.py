import os
from argparse import Namespace

from leanbench.cli.measuring import measure_and_report, setting_flags
from leanbench.cli.options import overrides
from leanbench.results.row import BLANK
from leanbench.schedule.scheduler import LocalPool
from leanbench.schedule.task import new_run, new_task, source_of_function
from leanbench.suite.load import benchmarks_without_suite
from leanbench.system import console


def main(options: Namespace) -> int:
    keys = ("prep", "teardown", "complexity", "name", "python", "calls", "counter")
    given = {key: getattr(options, key) for key in keys if getattr(options, key)}
    (benchmark,) = benchmarks_without_suite({"target": options.target, **given}, overrides(options))
    flags = [f"--{key}={value}" for key, value in given.items()] + setting_flags(options)
    rerun = console.join(["leanbench", "run", options.target, *flags])
    source = source_of_function(benchmark, os.path.dirname(os.path.abspath(options.output)))
    task = new_task(benchmark, new_run(), {**BLANK, "rerun": rerun, "source": source})
    return measure_and_report([task], LocalPool(), options)
