"""What a benchmark's own scoring is."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gta_grader.model.atomic.steps import Prediction, SimilarIfPossible
from gta_grader.model.results import Figures, Flag, Share, TaskResult
from gta_grader.model.submission import Submission
from gta_grader.model.task import Task


class Measures(NamedTuple):
    shares: dict[str, Share]
    published: Figures
    flags: tuple[Flag, ...]


class Rule(NamedTuple):
    """`of_task` takes the leaves' own scores, before any is blocked, and gives at least `score`."""

    of_task: Callable[[Task, Mapping[str, float | None], TaskResult], Figures]
    of_run: Callable[[Sequence[Figures]], Figures]
    # The part of the task that applies to a submission.
    tree_for: Callable[[Task, Submission | None], Task] | None = None
    # Where the benchmark scores the agent's steps: its own figures for the whole task, which join those of `of_task`.
    of_steps: Callable[[Task, Prediction, SimilarIfPossible], Figures] | None = None
    # What a task adds to the benchmark's right metrics, from the leaves' own scores and the steps if they were read.
    shares: Callable[[Task, Mapping[str, float | None], Prediction | None], dict[str, Share]] | None = None
    # Where the benchmark scores what the submission holds, and not its steps. It takes the whole task.
    of_submission: Callable[[Task, Mapping[str, float | None], Submission | None], Measures] | None = None
    # Where it first adds up the tasks that share their first tag. `of_run` then takes the figures of these groups.
    of_group: Callable[[Sequence[Figures]], Figures] | None = None
