"""`gta-grader lint`"""

import argparse

from gta_grader.cli.judge_options import add_judge_options, judge_settings
from gta_grader.cli.output import BAD_INPUT, BELOW_TARGET, DONE, AddParser, show, show_json


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "lint",
        help="validate and self-test rubrics",
        description="Validates rubrics, and grades work that should fail against them.",
        epilog="Exit codes: 0 no errors, though perhaps warnings; 1 errors; 2 an invalid rubric.",
    )
    either = parser.add_mutually_exclusive_group(required=True)
    either.add_argument("rubrics", metavar="RUBRICS", nargs="*", default=[], help="rubric files, or folders of them")
    either.add_argument("--schema", action="store_true", help="print the JSON Schema of a rubric file")
    parser.add_argument("--reference", metavar="DIR", help="work that is right: grade it, and damaged copies of it")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    add_judge_options(parser)
    return parser


def execute(options: argparse.Namespace) -> int:
    if options.schema:
        from gta_grader.authoring.schema import schema_text

        print(schema_text(), end="")
        return DONE

    from gta_grader.api.linting import lint

    result = lint(options.rubrics, reference=options.reference, **judge_settings(options))
    if options.json:
        show_json(result, indent=2)
    else:
        show(str(result))
    if not result.is_valid:
        return BAD_INPUT
    return BELOW_TARGET if result.counts["error"] else DONE
