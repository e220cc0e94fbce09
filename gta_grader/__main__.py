import sys

from gta_grader.cli import run

sys.exit(run())
