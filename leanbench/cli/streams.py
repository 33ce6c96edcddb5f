"""Make the process's streams and file names usable, however it was started."""

import io
import os
import sys

_OUTPUT_ENCODING = "leanbench_output_encoding"  # an -X option, which children don't inherit


def open_missing() -> None:
    """Else the results file, or a child's pipe, would take the place of a closed stream."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def allow_any_file_name() -> None:
    """In an ASCII locale, Python can't name café.py: start again in UTF-8, and print as before."""
    if encoding := sys._xoptions.get(_OUTPUT_ENCODING):
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
    elif sys.getfilesystemencoding() == "ascii":
        options = ["-X", "utf8", "-X", f"{_OUTPUT_ENCODING}={sys.stdout.encoding}"]
        os.execv(sys.executable, [sys.executable, *options, *sys.orig_argv[1:]])


def discard(stream: object) -> None:
    """Nobody reads it any more, and what it still holds would fail the flush at exit."""
    if isinstance(stream, io.IOBase):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
