"""`gta-grader calibrate`"""

import argparse

from gta_grader.cli.output import DONE, AddParser, show, show_json


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "calibrate",
        help="measure the judge against your own labels",
        description="Measures how often the judge of a finished grading agrees with your own labels.",
    )
    parser.add_argument("out", metavar="OUT", help="the --out folder of a grading")
    parser.add_argument(
        "--labels",
        required=True,
        metavar="FILE",
        help="JSONL or CSV with task, checkpoint and label (1 or 0, yes or no); also run and trial, if OUT has several",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    return parser


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.calibrating import calibrate

    calibration = calibrate(options.out, options.labels)
    if options.json:
        show_json(calibration, indent=2)
    else:
        show(str(calibration))
    return DONE
