"""`gta-grader report`"""

import argparse

from gta_grader.cli.output import AddParser


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    return add_parser("report", help="write the page for a finished grading")


def execute(options: argparse.Namespace) -> int:
    raise NotImplementedError
