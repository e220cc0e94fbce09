"""`gta-grader completion`"""

import argparse

from gta_grader.cli.output import DONE, AddParser

# How the commands name an argument that is a path.
_PATHS = {"DIR", "FILE", "GOAL", "OUT", "PATH", "RUBRICS", "RUN"}


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "completion",
        help="print a shell's completion script",
        description="Prints a completion script. It runs no Python, so completing is instant.",
        epilog='For example, in ~/.bashrc: eval "$(gta-grader completion bash)"',
    )
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    return parser


def execute(options: argparse.Namespace) -> int:
    import shtab

    from gta_grader.cli import build_parser

    parser = build_parser()
    _mark_paths(parser, shtab.FILE)
    print(shtab.complete(parser, options.shell))
    return DONE


def _mark_paths(parser: argparse.ArgumentParser, completer: object) -> None:
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for command in action.choices.values():
                _mark_paths(command, completer)
        elif action.nargs != 0 and (action.metavar or action.dest.upper()) in _PATHS:
            vars(action)["complete"] = completer
