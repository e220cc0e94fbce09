"""GTA-Workflow's evaluator rolls up as we do, but leaves a task that it could not grade out of the mean."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from gta_grader.model.published.rule import Rule
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Task


def _of_task(task: Task, scores: Mapping[str, float | None], result: TaskResult) -> Figures:
    return {"score": result.score if result.status == "graded" else None}


def _of_run(tasks: Sequence[Figures]) -> Figures:
    scores = [task["score"] for task in tasks if task["score"] is not None]
    return {"root_score": fmean(scores) if scores else None}


RULE = Rule(_of_task, _of_run)
