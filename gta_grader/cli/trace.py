"""`gta-grader trace`"""

import argparse
from typing import TYPE_CHECKING

from gta_grader.cli.output import DONE, AddParser, complain, show

if TYPE_CHECKING:
    from gta_grader.model.trace import Trace


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    summary = "an agent's log as tool calls"
    parser = add_parser("trace", help=f"show {summary}", description=f"Shows {summary}.")
    parser.add_argument("file", metavar="FILE", help="a trace; its format is recognised by content")
    parser.add_argument("--json", action="store_true", help="{format, calls: [{tool, arguments, outcome}], final, ...}")
    parser.add_argument("--part", metavar="ID", help="the sample, session or record, in a file that holds several")
    parser.add_argument(
        "--max-characters", type=int, default=50_000, metavar="N", help="the timeline's length (default: %(default)s)"
    )
    return parser


def execute(options: argparse.Namespace) -> int:
    from gta_grader.api.tracing import trace
    from gta_grader.traces import render

    found = trace(options.file, part=options.part)
    complain("warning", [f"{options.file}: {warning}" for warning in found.warnings])
    if options.json:
        _show_json(found)
    else:
        show(f"==> {options.file} ({found.format})")
        show(render(found, max(options.max_characters, 0)))
    return DONE


def _show_json(trace: "Trace") -> None:
    """A call at a time, so that a long trace is not held twice."""
    import json
    from dataclasses import asdict, fields

    from gta_grader.model.trace import Call

    facts = {field.name: getattr(trace, field.name) for field in fields(trace) if field.name != "calls"}
    keys = [field.name.removesuffix("_json") for field in fields(Call) if field.repr]
    print(json.dumps(facts, default=asdict).removesuffix("}"), end=', "calls": [')
    for index, call in enumerate(trace.calls):
        print(", " * bool(index) + json.dumps({key: getattr(call, key) for key in keys}), end="")
    print("]}")
