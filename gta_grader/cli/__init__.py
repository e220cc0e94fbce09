"""The `gta-grader` command. Each module here declares one command and prints its result, with no logic."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence

from gta_grader.cli import (
    calibrate,
    compare,
    completion,
    convert,
    export,
    grade,
    harbor,
    init,
    lint,
    plan,
    read,
    report,
    running,
    trace,
)
from gta_grader.cli.output import BAD_INPUT, INTERRUPTED, complain
from gta_grader.model.version import VERSION

_COMMANDS = (
    grade,
    running,
    report,
    compare,
    export,
    calibrate,
    init,
    plan,
    lint,
    convert,
    read,
    trace,
    harbor,
    completion,
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gta-grader",
        description="Grades the deliverables of AI agents against trees of checkpoints.",
        epilog="Exit codes: 0 done; 1 below --fail-under, or a regression; 2 bad input or set-up; "
        "3 done, with something ungraded.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for command in _COMMANDS:
        command.declare(commands.add_parser).set_defaults(execute=command.execute)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)

    from gta_grader.model import InputError

    try:
        status: int = options.execute(options)
        sys.stdout.flush()
    except InputError as error:
        complain("error", error.problems)
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("stopped", ["what was finished is kept; run the same command to go on"])
        return INTERRUPTED
    except BrokenPipeError:  # As under `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status


def run() -> int:
    """`main` for a process of its own, where the collector need not keep scanning what the imports built."""
    gc.set_threshold(10_000, 10, 100)
    try:
        return main()
    finally:
        gc.freeze()
