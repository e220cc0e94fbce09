"""PaperBench: each parent is the weighted mean of its children, from 0 to 1."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gta_grader.model.published.rule import Rule
from gta_grader.model.published.shares import LeafScores, mean_of, share_earned
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Checkpoint, Task

# A leaf's `reference` begins with its category.
CODE_DEVELOPMENT = "Code Development"


def _of_task(task: Task, scores: LeafScores, result: TaskResult) -> Figures:
    figures = {"score": share_earned(task.checkpoints, scores)}
    if code := list(_code_only(task.checkpoints)):
        figures["code_only_score"] = share_earned(code, scores)
    return figures


def _code_only(parts: Iterable[Checkpoint]) -> Iterator[Checkpoint]:
    for part in parts:
        if children := tuple(_code_only(part.checkpoints)):
            yield replace(part, checkpoints=children)
        elif (part.reference or "").startswith(CODE_DEVELOPMENT):
            yield part


def _of_run(tasks: Sequence[Figures]) -> Figures:
    return {"root_score": mean_of(tasks, "score"), "code_only_score": mean_of(tasks, "code_only_score")}


RULE = Rule(_of_task, _of_run)
