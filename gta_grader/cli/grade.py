"""`gta-grader grade`"""

import argparse
from typing import TYPE_CHECKING

from gta_grader.cli.judge_options import add_judge_options, judge_settings
from gta_grader.cli.output import BELOW_TARGET, DONE, INCOMPLETE, AddParser, complain, show, show_json

if TYPE_CHECKING:
    from gta_grader.api.results import Results


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser("grade", help="grade runs against rubrics", description="Grades runs against rubrics.")
    parser.add_argument("rubrics", metavar="RUBRICS", help="a rubric file or a folder of them; formats are recognised")
    parser.add_argument(
        "runs",
        metavar="RUN",
        nargs="+",
        help="a folder with a subfolder for each task id, or a predictions file. NAME=PATH names it, and runs of one "
        "name are trials",
    )
    parser.add_argument("--submissions", action="store_true", help="each RUN is itself one answer to a one-task rubric")
    parser.add_argument("--dry-run", action="store_true", help="give requests, tokens and price, and send nothing")
    parser.add_argument("--labels", metavar="FILE", help="your own verdicts, which overrule the grader's")
    add_outcome_options(parser)
    add_judge_options(parser)
    return parser


def add_outcome_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", default="out", help="where results go, and verdicts are kept for reruns (default: out)")
    add("--fail-under", type=float, metavar="SCORE", help="exit 1 if a run's Root Score is below this")
    add("--stages", action="store_true", help="have the judge name, from the trace, where each failure began")
    add("--scheduler", metavar="ADDRESS", help="share the work among the workers of this Dask cluster")
    add("--json", action="store_true", help="print the summary as JSON")


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.grading import grade

    results = grade(
        options.rubrics,
        options.runs,
        out=options.out,
        submissions=options.submissions,
        labels=options.labels,
        scheduler=options.scheduler,
        dry_run=options.dry_run,
        stages=options.stages,
        **judge_settings(options),
    )
    return show_outcome(results, options)


def show_outcome(results: "Results", options: argparse.Namespace) -> int:
    complain("warning", results.summary.warnings)
    if options.json:
        show_json(results.summary, indent=2)
    else:
        report = results.out / "report.html"
        show(f"{results}\nReport: {report}" if results.runs and report.exists() else str(results))
    if options.fail_under is not None and results.falls_below(options.fail_under):
        return BELOW_TARGET
    return DONE if results.is_complete else INCOMPLETE
