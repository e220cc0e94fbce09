"""ClawBench: the share of completion assertions that hold. Its run score needs its own code for the transcript."""

from collections.abc import Sequence

from gta_grader.model.published.rule import Rule
from gta_grader.model.published.shares import LeafScores, mean_of
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Task
from gta_grader.model.verdict import FULL_MARKS

COMPLETION = "completion"


def _of_task(task: Task, scores: LeafScores, result: TaskResult) -> Figures:
    score = next((one.score for one in result.checkpoints if one.id == COMPLETION), None)
    return {"score": None, COMPLETION: score and score / FULL_MARKS}


def _of_run(tasks: Sequence[Figures]) -> Figures:
    return {"root_score": None, COMPLETION: mean_of(tasks, COMPLETION)}


RULE = Rule(_of_task, _of_run)
