"""What a benchmark's own scoring is."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Task


class Rule(NamedTuple):
    """`of_task` takes the leaves' own scores, before any is blocked, and gives at least `score`."""

    of_task: Callable[[Task, Mapping[str, float | None], TaskResult], Figures]
    of_run: Callable[[Sequence[Figures]], Figures]
