"""`gta-grader init`"""

import argparse

from gta_grader.cli.output import DONE, AddParser, show, show_json


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    parser = add_parser(
        "init", help="write a starter rubric and run", description="Writes a starter rubric, its input and a run."
    )
    parser.add_argument("folder", metavar="DIR", nargs="?", default=".", help="where to write (default: here)")
    parser.add_argument("--json", action="store_true", help="print {files} as JSON")
    return parser


def execute(options: argparse.Namespace) -> int:
    import shlex
    from pathlib import Path

    from gta_grader.api.starting import init

    files = init(options.folder)
    if options.json:
        show_json({"files": files}, indent=2)
        return DONE
    for path in files:
        show(f"Wrote {path}")
    rubric, run, out = (str(Path(options.folder, name).expanduser()) for name in ("rubric.yaml", "run", "out"))
    show(f"\nThe run has one mistake. Find it:\n  {shlex.join(['gta-grader', 'grade', rubric, run, '--out', out])}")
    return DONE
