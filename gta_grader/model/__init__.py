"""Types and roll-up, with no I/O."""

from gta_grader.model.errors import BrokenDeliverable, CannotGrade, InputError, describe
from gta_grader.model.rollup import DEFAULT_THRESHOLD, Bounds, Outcome, Rollup, is_pass, roll_up
from gta_grader.model.submission import FINAL_MESSAGE, Run, Submission
from gta_grader.model.task import Checkpoint, Node, Task
from gta_grader.model.verdict import FULL_MARKS, Quote, Verdict, Vote

__all__ = [
    "DEFAULT_THRESHOLD",
    "FINAL_MESSAGE",
    "FULL_MARKS",
    "Bounds",
    "BrokenDeliverable",
    "CannotGrade",
    "Checkpoint",
    "InputError",
    "Node",
    "Outcome",
    "Quote",
    "Rollup",
    "Run",
    "Submission",
    "Task",
    "Verdict",
    "Vote",
    "describe",
    "is_pass",
    "roll_up",
]
