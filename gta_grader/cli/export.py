"""`gta-grader export`"""

import argparse

from gta_grader.cli.output import AddParser


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    return add_parser("export", help="write results in another format")


def execute(options: argparse.Namespace) -> int:
    raise NotImplementedError
