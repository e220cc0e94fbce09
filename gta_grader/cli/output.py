"""Exit codes, and printing that a deliverable's text cannot misuse."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any, TextIO

DONE, BELOW_TARGET, BAD_INPUT, INCOMPLETE, INTERRUPTED = 0, 1, 2, 3, 130
AddParser = Callable[..., argparse.ArgumentParser]

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MOST_COMPLAINTS = 100


def show(text: str, stream: TextIO | None = None) -> None:
    """Control characters would reach the terminal as commands."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    print(_CONTROL_CHARACTERS.sub("\ufffd", text).encode(encoding, errors="replace").decode(encoding), file=stream)


def show_json(value: object, *, indent: int | None = None) -> None:
    import json
    from dataclasses import asdict

    def plain(part: Any) -> object:
        return os.fspath(part) if isinstance(part, os.PathLike) else asdict(part)

    print(json.dumps(value, default=plain, indent=indent))


def hint(text: str) -> None:
    """What to do next, which only a person at a terminal has a use for."""
    if sys.stdout.isatty():
        show(text)


def complain(level: str, lines: Sequence[str]) -> None:
    for line in lines[:_MOST_COMPLAINTS]:
        show(f"{level}: {line}", sys.stderr)
    if len(lines) > _MOST_COMPLAINTS:
        show(f"{level}: and {len(lines) - _MOST_COMPLAINTS} more", sys.stderr)
