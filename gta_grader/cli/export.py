"""`gta-grader export`"""

import argparse
import io
import sys

from gta_grader.cli.output import DONE, AddParser, complain, show, show_json


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "export",
        help="write results in another format",
        description="Writes a finished grading as a ranking sheet, a pull-request comment, JUnit XML or GTA's results.",
    )
    add = parser.add_argument
    add("out", metavar="OUT", help="the --out folder of a grading")
    add("file", metavar="FILE", nargs="?", help="the file to write (default: standard output)")
    add("--format", choices=("csv", "markdown", "junit", "gta"), help="default: from FILE's .csv, .md, .xml or .json")
    add("--run", metavar="NAME", help="only this run")
    add("--trial", type=int, metavar="N", help="gta: the trial, where the run has several")
    add("--rows", choices=("run", "task", "checkpoint"), default="run", help="csv: what a row is (default: run)")
    add("--decimal-comma", action="store_true", help="csv: write 7,5 and part the cells with semicolons")
    add("--json", action="store_true", help="with FILE, print {file, format, warnings} as JSON")
    return parser


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.exporting import export
    from gta_grader.model import InputError

    to_file = options.file not in (None, "-")
    if options.json and not to_file:
        raise InputError("--json needs a FILE, since the export itself goes to standard output")
    if not to_file and isinstance(sys.stdout, io.TextIOWrapper):  # The formats are UTF-8, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    choices = {name: getattr(options, name) for name in ("format", "run", "trial", "rows", "decimal_comma")}
    done = export(options.out, options.file if to_file else sys.stdout, **choices)
    complain("warning", done.warnings)
    if options.json:
        show_json(done, indent=2)
    elif to_file:
        show(f"Wrote {done.file}")
    return DONE
