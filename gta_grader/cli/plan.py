"""`gta-grader plan`"""

import argparse

from gta_grader.cli.judge_options import add_model_options, judge_settings
from gta_grader.cli.output import DONE, INCOMPLETE, AddParser, complain, hint, show, show_json

_FACTS = ("out", "failed", "warnings", "requests", "cost")
_OWN = ("out", "inputs", "tasks", "deepen", "propose_checks", "max_depth", "max_leaves", "force")


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "plan",
        help="split a goal into a checkpoint tree",
        description="Splits goals into checkpoint trees, with the chat model that --judge names.",
    )
    add = parser.add_argument
    add("goal", metavar="GOAL", help="text, a file that holds it, a JSONL file of many, or a rubric to plan afresh")
    add("--out", required=True, metavar="FILE", help="the YAML file to write")
    add("--force", action="store_true", help="replace FILE if it exists")
    add("--input", dest="inputs", action="append", metavar="FILE", help="a file that the agent is given; may repeat")
    add("--task", dest="tasks", action="append", metavar="ID", help="work on this task only; may repeat")
    add("--deepen", metavar="ID", help="keep the rubric, and split this checkpoint further")
    add("--propose-checks", action="store_true", help="keep the rubric, and give checks to leaves that code can decide")
    add("--max-depth", type=int, metavar="N", help="most levels of new checkpoints (default 4)")
    add("--max-leaves", type=int, metavar="N", help="most new leaves for a task (default 40)")
    add("--json", action="store_true", help="print {out, tasks: [id], failed, warnings, requests, cost} as JSON")
    add_model_options(parser, "the chat model that plans (default: EVAL_OPENAI_MODEL), or MODEL@URL")
    return parser


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.planning import plan

    given = {name: getattr(options, name) for name in _OWN if getattr(options, name) is not None}
    result = plan(options.goal, **given, **judge_settings(options))
    complain("warning", result.warnings)
    complain("failed", [f"{name}: {cause}" for name, cause in result.failed.items()])
    if options.json:
        show_json(
            {name: getattr(result, name) for name in _FACTS} | {"tasks": [one.id for one in result.tasks]}, indent=2
        )
    else:
        show(str(result))
        if result.failed:
            show(f"Run the same command{' with --force' if result.tasks else ''} to ask only for what is missing.")
        elif result.tasks:
            hint(f"Read it, then test it: gta-grader lint {result.out}")
    return INCOMPLETE if result.failed else DONE
