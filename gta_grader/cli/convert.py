"""`gta-grader convert`"""

import argparse

from gta_grader.cli.output import DONE, AddParser, complain, show, show_json


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "convert",
        help="write rubrics of any format as native ones",
        description="Writes each task as a native rubric, with copies of its input files.",
    )
    parser.add_argument("rubrics", metavar="RUBRICS", nargs="+", help="rubric files or folders; formats are recognised")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--overwrite", action="store_true", help="replace files in DIR that differ")
    parser.add_argument("--json", action="store_true", help="print {rubrics: {id: file}, warnings} as JSON")
    return parser


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.converting import convert

    conversion = convert(options.rubrics, options.out, overwrite=options.overwrite)
    complain("warning", conversion.warnings)
    if options.json:
        show_json(conversion, indent=2)
        return DONE
    count = len(conversion.rubrics)
    show(f"Wrote {count:,} {'rubric' if count == 1 else 'rubrics'} to {options.out}")
    return DONE
