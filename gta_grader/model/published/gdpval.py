"""GDPval's own metric is an expert's preference, so its rubrics come with points but no roll-up: this is their sum."""

from collections.abc import Sequence

from gta_grader.model.published.rule import Rule
from gta_grader.model.published.shares import LeafScores, mean_of, share_earned
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Task


def _of_task(task: Task, scores: LeafScores, result: TaskResult) -> Figures:
    score = share_earned(task.checkpoints, scores)
    return {"score": score} if result.status == "missing" else {"score": score, "attempted_score": score}


def _of_run(tasks: Sequence[Figures]) -> Figures:
    return {"root_score": mean_of(tasks, "score"), "attempted_score": mean_of(tasks, "attempted_score")}


RULE = Rule(_of_task, _of_run)
