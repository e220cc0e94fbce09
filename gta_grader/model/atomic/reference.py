"""What a GTA-Atomic task expects, read back from its leaves, so that a converted rubric loses nothing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gta_grader.model.atomic.steps import Step
from gta_grader.model.submission import Submission
from gta_grader.model.task import Task

SCORING = "gta-atomic"
# The ids of a task's two groups, one for each mode.
STEP_BY_STEP, END_TO_END = "step-by-step", "end-to-end"
# The types of their checks.
CALL, ANSWER, IMAGE, USES, OFFERED = (f"atomic_{name}" for name in ("call", "answer", "image", "uses", "offered"))

CheckData = dict[str, Any]


def tree_for(task: Task, submission: Submission | None) -> Task:
    """The task with only the leaves of the submission's mode. No check looks at the input images."""
    is_step_by_step = submission and submission.prediction and submission.prediction.is_step_by_step
    mode, other = (STEP_BY_STEP, END_TO_END) if is_step_by_step else (END_TO_END, STEP_BY_STEP)
    kept = [part for top in task.checkpoints for part in (top.id == mode and top.checkpoints) or (top,)]
    return replace(task, inputs=(), checkpoints=tuple(part for part in kept if part.id != other) or task.checkpoints)


def checks_of(task: Task, *types: str) -> Iterator[tuple[str, CheckData]]:
    """Each with its leaf's id."""
    return ((leaf.id, leaf.check) for leaf, _ in task.walk() if leaf.check and leaf.check["type"] in types)


def reference_calls(task: Task) -> list[Step]:
    return [Step("call", tool=check["tool"], arguments=check["arguments"]) for _, check in checks_of(task, CALL)]


def has_reference(answer: CheckData) -> bool:
    return any(answer.get(key) for key in ("whitelist", "blacklist", "references"))
