"""The figures that a benchmark's own code would give, faults and all, so that users can compare with papers."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Task


class Rule(NamedTuple):
    """`of_task` takes the leaves' own scores, before any is blocked, and gives at least `score`."""

    of_task: Callable[[Task, Mapping[str, float | None], TaskResult], Figures]
    of_run: Callable[[Sequence[Figures]], Figures]


def _gta_task(task: Task, scores: Mapping[str, float | None], result: TaskResult) -> Figures:
    return {"score": result.score if result.status == "graded" else None}


def _gta_run(tasks: Sequence[Figures]) -> Figures:
    """GTA's evaluator leaves a task that it could not grade out of the mean."""
    scores = [task["score"] for task in tasks if task["score"] is not None]
    return {"root_score": fmean(scores) if scores else None}


# By a task's `scoring`.
RULES = {"gta-workflow": Rule(_gta_task, _gta_run)}
