"""DevAI: a requirement counts if it and its direct prerequisites are met, where our `needs` reach all the way up."""

from collections.abc import Collection, Sequence

from gta_grader.model.published.rule import Rule
from gta_grader.model.published.shares import LeafScores, mean_of
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.rollup import DEFAULT_THRESHOLD, is_pass
from gta_grader.model.task import Task


def _of_task(task: Task, scores: LeafScores, result: TaskResult) -> Figures:
    leaves = list(result.rated_leaves())
    needs = {node.checkpoint.id: node.checkpoint.needs for node in task.walk()}
    is_met = {name: is_pass(score, DEFAULT_THRESHOLD) for name, score in scores.items() if score is not None}
    alone = [is_met.get(leaf.id) for leaf in leaves]
    counted = _count([_all([is_met.get(name) for name in (leaf.id, *needs[leaf.id])]) for leaf in leaves])
    return {
        "score": counted and counted / len(leaves),
        "requirements": len(leaves),
        "met": _count(alone),
        "met_with_prerequisites": counted,
        "solved": _count([_all(alone)]),
    }


def _all(answers: Collection[bool | None]) -> bool | None:
    return False if False in answers else None if None in answers else True


def _count(answers: Sequence[bool | None]) -> int | None:
    return None if None in answers else answers.count(True)


def _of_run(tasks: Sequence[Figures]) -> Figures:
    """Rates pool the requirements of all tasks."""
    size = mean_of(tasks, "requirements") or 1
    return {
        "leaf_sr": mean_of(tasks, "met_with_prerequisites", lambda mean: 100 * mean / size),
        "leaf_sr_independent": mean_of(tasks, "met", lambda mean: 100 * mean / size),
        "root_sr": mean_of(tasks, "solved", lambda mean: 100 * mean),
    }


RULE = Rule(_of_task, _of_run)
