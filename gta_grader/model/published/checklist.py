"""A checklist's own total: the points earned, less penalties."""

from collections.abc import Sequence

from gta_grader.model.published.rule import Rule
from gta_grader.model.published.shares import LeafScores, earned_points, mean_of, possible_points
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Task


def _of_task(task: Task, scores: LeafScores, result: TaskResult) -> Figures:
    return {"score": earned_points(task.checkpoints, scores), "out_of": possible_points(task.checkpoints)}


def _of_run(tasks: Sequence[Figures]) -> Figures:
    return {"points": mean_of(tasks, "score"), "out_of": mean_of(tasks, "out_of")}


RULE = Rule(_of_task, _of_run)
