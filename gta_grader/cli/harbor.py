"""`gta-grader harbor`"""

import argparse

from gta_grader.cli.judge_options import add_judge_options, judge_settings
from gta_grader.cli.output import DONE, INCOMPLETE, AddParser, complain, show, show_json


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "harbor",
        help="grade a Harbor trial from its tests/test.sh",
        description="Grades a Harbor trial inside its container, and writes reward.json unless there is no score.",
    )
    add = parser.add_argument
    add("rubrics", metavar="RUBRICS", nargs="?", default="/tests/rubric.yaml", help="default: %(default)s")
    add("--task", metavar="ID", help="the task, where there are several")
    add("--files", metavar="PATH", default=".", help="the deliverables (default: the working directory)")
    add("--logs", metavar="DIR", default="/logs", help="holds agent/ and verifier/ (default: %(default)s)")
    add("--json", action="store_true", help="print the task's result as JSON")
    add_judge_options(parser)
    return parser


def execute(options: argparse.Namespace) -> int:
    from pathlib import Path

    from gta_grader.integrations.core import Scorer
    from gta_grader.integrations.rewards import clear_rewards, trial_work, write_rewards
    from gta_grader.model import CannotGrade

    logs = Path(options.logs)
    clear_rewards(logs / "verifier")
    scorer = Scorer(options.rubrics, **judge_settings(options))
    result = scorer.grade(trial_work(Path(options.files), logs / "agent"), options.task)
    if options.json:
        show_json(result, indent=2)
    else:
        show(repr(result))
    try:
        write_rewards(logs / "verifier", result)
    except CannotGrade as fault:
        complain("no reward", str(fault).splitlines()[:1])
        return INCOMPLETE
    return DONE
