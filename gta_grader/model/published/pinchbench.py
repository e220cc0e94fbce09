"""PinchBench: the weighted mean of the automated checks and the judge's criteria, from 0 to 1."""

from collections.abc import Sequence

from gta_grader.model.published.rule import Rule
from gta_grader.model.published.shares import LeafScores, mean_of, share_earned
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Task


def _of_task(task: Task, scores: LeafScores, result: TaskResult) -> Figures:
    return {"score": share_earned(task.checkpoints, scores)}


def _of_run(tasks: Sequence[Figures]) -> Figures:
    return {"root_score": mean_of(tasks, "score")}


RULE = Rule(_of_task, _of_run)
