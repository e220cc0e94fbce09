"""`gta-grader report`"""

import argparse

from gta_grader.cli.output import DONE, AddParser, complain, show, show_json


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "report",
        help="write the page for a finished grading, with all its previews",
        description="Writes OUT/report.html again, with the previews that a grading does not wait for. Asks no judge.",
    )
    parser.add_argument("out", metavar="OUT", help="the --out folder of a grading")
    parser.add_argument(
        "--megabytes",
        type=float,
        metavar="N",
        help="room for previews and traces, which go in failures first (default: 40)",
    )
    parser.add_argument("--json", action="store_true", help="print the page's path and what it lacks as JSON")
    return parser


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.reporting import report

    written = report(options.out) if options.megabytes is None else report(options.out, megabytes=options.megabytes)
    if options.json:
        show_json({"report": str(written.path), "left_out": written.left_out})
    else:
        complain("warning", written.left_out)
        show(f"Report: {written.path}")
    return DONE
