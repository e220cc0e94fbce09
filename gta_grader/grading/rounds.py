"""Runs that went on after feedback, and what their later rounds gained and lost."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from gta_grader.model import CannotGrade, Run, Submission, Task
from gta_grader.model.results import TaskResult
from gta_grader.model.submission import Fetch


class NotRun(CannotGrade):
    """Raised in place of a submission that is absent through no fault of the agent's."""

    def __init__(self, reason: str, like: Submission | None = None) -> None:
        super().__init__(reason)
        # An empty one of the run's kind, where that decides which checkpoints and metrics apply.
        self.like = like


@dataclass(frozen=True, slots=True)
class RunInRounds(Run):
    rounds: int
    # For a task, a round's number and the result of the round before: that round's work, or None if there is no more.
    next_round: Callable[[Task, int, TaskResult | None], Awaitable[Fetch | None]]


def held_out(task: Task) -> set[str]:
    """The ids of the hold-out checkpoints, and of all that is inside one."""
    return {one.id for one, parents in task.walk() if one.holdout or any(parent.holdout for parent in parents)}


def changes(task: Task, first: TaskResult, later: TaskResult) -> Counter[str]:
    """By the fields of `Assisted`. What is ungraded in either round counts only if the bounds decide."""
    found = Counter(
        tasks_up=int(later.bounds[0] > first.bounds[1] + 1e-9), tasks_down=int(later.bounds[1] < first.bounds[0] - 1e-9)
    )
    before, hidden = dict(_met(first)), held_out(task)
    for name, is_met in _met(later):
        if before.get(name, is_met) != is_met:
            ending = "gained" if is_met else "lost"
            found.update([f"leaves_{ending}", *([f"holdout_{ending}"] if name in hidden else [])])
    return found


def _met(result: TaskResult) -> Iterator[tuple[str, bool]]:
    return ((leaf.id, leaf.passed) for leaf in result.rated_leaves() if leaf.passed is not None)
