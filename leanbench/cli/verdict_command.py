from argparse import Namespace
from itertools import islice

from leanbench.cli.options import overrides, replayed
from leanbench.cli.reporter import Reporter
from leanbench.verdict.judge import Terms, judge


def main(options: Namespace) -> int:
    settings = overrides(options)
    terms = Terms(
        options.complexity or "", settings.pop("metric", None), settings, options.auto_fit
    )
    found, gaps = replayed(options)
    reporter = Reporter(options, {stored.run.id for stored in found})
    if terms.complexity or terms.metric:  # what can't be re-judged is refused before any output
        for stored in found:
            judge([next(stored.parts[0].rows())], terms)
    results = (judge(rows, terms, stored.resumed) for stored in found if (rows := stored.rows()))
    heads = (row for stored in found for row in islice(stored.parts[0].rows(), 1))
    return reporter.show(results, heads, gaps, len(found))
