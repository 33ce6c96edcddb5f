"""argparse, with examples in its help and the nearest match in its errors."""

import argparse
import re

from leanbench.errors import LeanbenchError, did_you_mean

_TRUTH_VALUES = ("true", "false", "yes", "no", "on", "off")


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, *examples: str) -> None:
        super().__init__(
            prog,
            description=description[0].upper() + description[1:],
            epilog="\n  ".join(["examples:", *examples]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def parse(self, argv: list[str]) -> argparse.Namespace:
        known = self._option_string_actions
        argv = list(argv)
        for index, word in enumerate(argv[: argv.index("--") if "--" in argv else None]):
            flag = word.partition("=")[0]
            if re.fullmatch(r"--[\w-]+", flag) and flag not in known:
                self._refuse(f"unknown flag {flag}", flag, list(known))
            following = "".join(argv[index + 1 : index + 2]).lower()
            if word in known and known[word].nargs == "?" and following not in _TRUTH_VALUES:
                argv[index] += "=true"  # else `--gc suite.yaml` would swallow the file
        return self.parse_args(argv) if "--" in argv else self.parse_intermixed_args(argv)

    def error(self, message: str):  # type: ignore[no-untyped-def]  # NoReturn would import typing
        raise LeanbenchError(f"{message} (see {self.prog} --help)")

    def _check_value(self, action: argparse.Action, value: str) -> None:
        if action.choices and value not in action.choices:
            name, choices = action.metavar or action.option_strings[0], list(action.choices)
            self._refuse(f"{name}: '{value}' is not one of {', '.join(choices)}", value, choices)

    def _refuse(self, message: str, word: str, choices: list[str]) -> None:
        hint = did_you_mean(word, choices) or f" (see {self.prog} --help)"
        raise LeanbenchError(message + hint)
