"""Where a task's inputs lie in a workspace, for the agent and for the checks that run its code."""

from pathlib import PurePosixPath

from gta_grader.model.task import Task


def place_in_workspace(name: str, task: Task) -> str:
    """An input from outside the rubric's folder goes to the top, under its own name."""
    path = PurePosixPath(name)
    if not (path.is_absolute() or ".." in path.parts):
        return name
    given = next(one for one in map(PurePosixPath, task.inputs) if path.is_relative_to(one))
    return str(path.relative_to(given if given.name == ".." else given.parent))
