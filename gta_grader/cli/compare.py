"""`gta-grader compare`"""

import argparse

from gta_grader.cli.output import BELOW_TARGET, DONE, INCOMPLETE, AddParser, show, show_json

_STATUS = {None: DONE, "passed": DONE, "regressed": BELOW_TARGET, "undecided": INCOMPLETE}


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "compare",
        help="compare runs, paired by task",
        description="Compares the runs of finished gradings, paired by task.",
        epilog="With --max-drop, exits 1 on a regression, and 3 if ungraded leaves leave it undecided.",
    )
    add = parser.add_argument
    add("outs", metavar="OUT", nargs="+", help="the --out folder of a grading")
    add(
        "--baseline",
        metavar="NAME",
        help="the run that the others are held against, from the first OUT that has it; or an OUT, whose runs are "
        "paired with those of the same name (default: compare every two runs)",
    )
    add("--metric", default="root_score", metavar="NAME", help="the one that decides (default: root_score)")
    add("--max-drop", type=float, metavar="POINTS", help="fail if the metric is more than this below the baseline's")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the figures as JSON")
    form.add_argument("--markdown", action="store_true", help="print a comment for a pull request")
    return parser


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.comparing import compare

    comparison = compare(options.outs, baseline=options.baseline, metric=options.metric, max_drop=options.max_drop)
    if options.json:
        show_json(comparison, indent=2)
    else:
        show(comparison.to_markdown() if options.markdown else str(comparison))
    return _STATUS[comparison.gate]
