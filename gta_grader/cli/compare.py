"""`gta-grader compare`"""

import argparse

from gta_grader.cli.output import AddParser


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    return add_parser("compare", help="compare runs, paired by task")


def execute(options: argparse.Namespace) -> int:
    raise NotImplementedError
