"""Types and roll-up, with no I/O."""

from importlib import import_module
from typing import TYPE_CHECKING

from gta_grader.model.errors import BrokenDeliverable, CannotGrade, InputError, describe

if TYPE_CHECKING:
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

if not TYPE_CHECKING:

    def __getattr__(name):
        """A worker process needs only the errors, and pydantic would be most of its start-up."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = (import_module(f"{__name__}.{home}") for home in ("task", "verdict", "submission", "rollup"))
        return next(getattr(home, name) for home in homes if hasattr(home, name))
