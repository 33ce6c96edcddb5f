"""Keep secrets out of rows, which are passed around as CI artifacts."""

import json
import os
import re
import shlex
from collections.abc import Callable, Mapping
from functools import lru_cache
lazy import base64
lazy import html
lazy from urllib.parse import quote, quote_plus

from leanbench.results.row import storable
from leanbench.suite.benchmark import Benchmark

MASK = "***"
_SECRET_NAME = re.compile(
    "TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|PRIVATE|COOKIE|WEBHOOK|AUTHORIZATION"
    "|(^|_)(KEY|PASS|PAT|AUTH|DSN|JWT)(_|$)|.PWD$(?<!OLDPWD)",
    re.IGNORECASE,
)
# A password may hold any character, but not the quote that ends the string around the URL.
_URL_PASSWORD = re.compile(r"""(://[^\s/:@"']*:)((?:[^\s"']|["'](?![,:)\]}])){1,500})@""")
_MIN_SECRET_LENGTH = 6  # a shorter value, such as 1 or false, is everywhere and protects nothing
_FRAGMENT_LENGTH = 8  # output is truncated and quoted, so any part of this length is redacted too

_ESCAPES: tuple[Callable[[str], str], ...] = (
    str,
    lambda text: json.dumps(text)[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: repr(text)[1:-1],
    lambda text: ascii(text)[1:-1],
    lambda text: repr(text + '"')[1:-2],  # with its single quotes escaped
    lambda text: repr(text.encode())[2:-1],
    lambda text: quote(text),
    lambda text: quote_plus(text),
    lambda text: html.escape(text),
    lambda text: html.escape(text, quote=False),
    lambda text: shlex.quote(text + " ")[1:-2],
    lambda text: text.replace("'", "'\\''"),  # as a shell traces it
    lambda text: text.replace("'", "''"),
    lambda text: text.replace('"', '""'),
    lambda text: re.escape(text),
)

Variables = frozenset[tuple[str, str]]

_other_variables: set[tuple[str, str]] = set()


def add_variables(variables: Mapping[str, str]) -> None:
    """Those of another process: a test's, or ones that user code has set."""
    _other_variables.update(variables.items())


class Redactor:
    """Knows the secrets that exist when it is created."""

    def __init__(self, benchmark: Benchmark) -> None:
        self._suite_values = frozenset(benchmark.env.values())
        variables = frozenset((*os.environ.items(), *_other_variables, *benchmark.env.items()))
        self._secrets = _find_secrets(variables)

    def redact_output(self, text: str) -> str:
        """For what a target printed, raised or returned, which may hold any of its environment."""
        secrets = self._secrets | _select_concealable(self._suite_values) if text else ()
        is_secret = [False] * len(text)
        for form in (form for secret in secrets for form in _list_escaped_forms(secret)):
            length = min(len(form), _FRAGMENT_LENGTH)
            fragments = {form[start : start + length] for start in range(len(form) - length + 1)}
            for start in range(len(text)):
                if text[start : start + length] in fragments:
                    is_secret[start : start + length] = [True] * length
        marked = "".join("\0" if hide else char for hide, char in zip(is_secret, text, strict=True))
        return self.redact_declaration(re.sub("\0+", MASK, marked) if any(is_secret) else text)

    def redact_declaration(self, text: str) -> str:
        """For what the suite or the command line says, where an ordinary value may be a name."""
        for form in _sort_escaped_forms(self._secrets) if text else ():
            text = text.replace(form, MASK)
        return storable(_URL_PASSWORD.sub(rf"\1{MASK}@", text))


def get_stored_name(benchmark: Benchmark) -> str:
    """Names that differ only in a secret stay distinct."""
    name = Redactor(benchmark).redact_declaration(benchmark.name)
    return name if name == storable(benchmark.name) else f"{name}#{benchmark.position}"


@lru_cache(maxsize=64)
def _find_secrets(variables: Variables) -> frozenset[str]:
    values = {value for name, value in variables if _SECRET_NAME.search(name)}
    values.update(match[2] for _, value in variables for match in _URL_PASSWORD.finditer(value))
    return _select_concealable(frozenset(values))


def _select_concealable(values: frozenset[str]) -> frozenset[str]:
    return frozenset(v for v in values if len(v) >= _MIN_SECRET_LENGTH and not _is_path(v))


@lru_cache(maxsize=256)
def _list_escaped_forms(secret: str) -> set[str]:
    """Escaped up to twice, as in the repr of a JSON text."""
    forms = {storable(secret)}
    for _ in range(0 if secret.isascii() and secret.replace("_", "").isalnum() else 2):
        forms = {escape(form) for form in forms for escape in _ESCAPES}
    return {secret, *forms, base64.b64encode(storable(secret).encode()).decode()}


@lru_cache(maxsize=64)
def _sort_escaped_forms(secrets: frozenset[str]) -> list[str]:
    """Longest first, since one may contain another."""
    return sorted(set().union(*map(_list_escaped_forms, secrets)), key=len, reverse=True)


def _is_path(value: str) -> bool:
    """A traceback needs those, as in PYTHONPATH."""
    return any(os.path.isabs(part) and os.path.exists(part) for part in value.split(os.pathsep))
