"""A small batch of judged tasks whose scores are known, and the command that grades it."""

import json
import sys

from tests.conftest import write_files


def write_batch(folder, count):
    """In task n, leaf `a` is met, and leaf `b` only if n is even."""
    leaves = [{"id": "a", "requirement": 'It says "alpha".'}, {"id": "b", "requirement": 'It says "beta".'}]
    tasks = [{"id": str(n), "goal": f"Goal {n}.", "checkpoints": leaves} for n in range(count)]
    work = {f"run/{n}/files/notes.md": f"Notes {n}: alpha {'' if n % 2 else 'beta'}" for n in range(count)}
    write_files(folder, {"rubrics.json": json.dumps(tasks), **work})


def grade_arguments(server, *more):
    return ["grade", "rubrics.json", "run", "--judge", "scripted", "--base-url", server.url, *more]


def as_process(arguments):
    return [sys.executable, "-m", "gta_grader", *arguments]
