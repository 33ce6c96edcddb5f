"""The command line. A command's module is imported only when it runs, to keep start-up short."""

import atexit
import gc
import os
import sys
from importlib import import_module

from leanbench.cli import streams
from leanbench.cli.parser import Parser
from leanbench.errors import LeanbenchError
from leanbench.version import __version__
lazy from leanbench.cli import flags
lazy from leanbench.cli.terminal import complain
lazy from leanbench.system.tree import own_all_children, starting_early

COMMANDS = {
    "run": "measure one function, without a suite file",
    "suite": "measure suites, append their rows, and report",
    "explore": "find the inputs that make a function slow, from an example",
    "verdict": "replay results files into verdicts",
    "compare": "show implementations side by side",
    "profile": "find the functions that cause a benchmark's growth",
    "init": "write a starter suite",
    "list": "show a suite's benchmarks",
    "verify": "call each target at tiny sizes",
    "export": "write rows for other tools",
    "import": "turn lean-bench exports into rows",
}

_MEASURING = ("run", "suite", "explore", "verify", "profile")


def main(argv: list[str] | None = None) -> int:
    if argv is None:  # the process is ours
        streams.open_missing()
        streams.allow_any_file_name()
        # Little here is cyclic. Collecting during imports, and at exit, was a tenth of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except LeanbenchError as error:
        complain(str(error))
        return 2
    except FileNotFoundError:
        if os.path.exists(os.curdir) and os.stat(os.curdir).st_nlink:
            raise
        print("leanbench: error: the working folder has been deleted", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has all the help that it wants
        streams.discard(sys.stdout)
        return 0


def _dispatch(argv: list[str]) -> int:
    if argv and argv[0] in COMMANDS:
        if argv[0] not in _MEASURING or not {"-h", "--help"}.isdisjoint(argv):
            return _run(argv[0], argv[1:])
        own_all_children()
        with starting_early():
            return _run(argv[0], argv[1:])
    listing = "\n".join(f"  {name:9}{summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        "leanbench",
        f"Check whether code scales as its author says.\n\ncommands:\n{listing}",
        "leanbench run 'lambda n: sorted(range(n, 0, -1))' --complexity n",
        "leanbench suite --help",
    )
    parser.add_argument("--version", action="version", version=f"leanbench {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of the above")
    parser.parse(argv[:1] or ["--help"])
    return 2


def _run(name: str, arguments: list[str]) -> int:
    parser = Parser(f"leanbench {name}", COMMANDS[name], *flags.EXAMPLES[name])
    flags.add_flags(name, parser)
    options = parser.parse(arguments)
    status: int = import_module(f"leanbench.cli.{name}_command").main(options)
    return status
