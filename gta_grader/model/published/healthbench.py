"""HealthBench: points met over positive points. An example may score below 0; only the mean is clipped."""

from collections import defaultdict
from collections.abc import Sequence

from gta_grader.model.published.rule import Rule
from gta_grader.model.published.shares import LeafScores, mean_of, possible_points, share_earned
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Checkpoint, Task

AXIS = "axis:"


def leaf_id(number: int, axis: str) -> str:
    """The id carries the axis, so that a converted rubric keeps it."""
    return f"{number}-{axis}" if axis else str(number)


def _of_task(task: Task, scores: LeafScores, result: TaskResult) -> Figures:
    by_axis: defaultdict[str, list[Checkpoint]] = defaultdict(list)
    for leaf in task.checkpoints:
        number, _, axis = leaf.id.partition("-")
        if number.isdecimal() and axis:
            by_axis[AXIS + axis].append(leaf)
    axes = {axis: share_earned(leaves, scores) for axis, leaves in by_axis.items() if possible_points(leaves)}
    return {"score": share_earned(task.checkpoints, scores), **axes}


def _of_run(tasks: Sequence[Figures]) -> Figures:
    axes = sorted({name for task in tasks for name in task if name.startswith(AXIS)})
    return {"root_score": mean_of(tasks, "score", _clipped)} | {axis: mean_of(tasks, axis, _clipped) for axis in axes}


def _clipped(mean: float) -> float:
    return min(max(mean, 0.0), 1.0)


RULE = Rule(_of_task, _of_run)
