from argparse import Namespace
from importlib import import_module

from leanbench.cli import terminal
from leanbench.cli.options import replayed


def main(options: Namespace) -> int:
    found, gaps = replayed(options)
    for gap in gaps:
        terminal.warn(gap)
    layout = import_module(f"leanbench.export.{options.format.replace('-', '_')}")
    terminal.show(layout.render(found, terminal.warn), document=True)
    return 0
