"""A finished grading, as Python sees it."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from gta_grader.api.common import PathLike
from gta_grader.grading import OutFolder
from gta_grader.model import CannotGrade, InputError
from gta_grader.model.results import RunSummary, Summary, TaskResult
from gta_grader.reports import closing_table
from gta_grader.reports.exports.rows import LAYOUTS
from gta_grader.reports.exports.tree import failing_tree
from gta_grader.runtime.extras import require_extra

if TYPE_CHECKING:
    from pandas import DataFrame


class ShownResult(TaskResult):
    """A task's result that prints as the tree of what did not pass."""

    @classmethod
    def of(cls, result: TaskResult) -> "ShownResult":
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    def __repr__(self) -> str:
        return failing_tree(self)

    def _repr_html_(self) -> str:
        from gta_grader.reports.exports.notebook import task_html

        return task_html(self)


class Results:
    """A finished grading. `Results(out)` opens an earlier one; iterating reads its tasks from disk, one at a time."""

    def __init__(self, out: PathLike, summary: Summary | None = None) -> None:
        self.out = Path(out).expanduser()
        self.summary = summary or OutFolder(self.out).read_summary()

    @property
    def runs(self) -> dict[str, RunSummary]:
        return self.summary.runs

    @property
    def is_complete(self) -> bool:
        """False too for a run that has no score because none of its tasks could be scored."""
        parts = (scores for run in self.runs.values() for scores in (run, *run.assisted))
        return not any(scores.incomplete or scores.metrics["root_score"] is None for scores in parts)

    def falls_below(self, score: float) -> bool:
        """Whether some run's Root Score is below this, however its ungraded leaves turn out."""
        return any(run.bounds["root_score"][1] < score - 1e-9 for run in self.runs.values())

    def task(self, name: str, run: str | None = None, trial: int = 1) -> ShownResult:
        """One task's result. `run` is needed where there are several. Raises KeyError."""
        if run not in self.runs and not (run is None and len(self.runs) == 1):
            raise KeyError(f"give one of these as `run`: {', '.join(self.runs)}")
        for result in self:
            if (result.task, result.trial) == (str(name), trial) and run in (None, result.run):
                return ShownResult.of(result)
        raise KeyError(f"there is no task {name!r} in trial {trial}")

    def to_frame(self, rows: str = "task") -> "DataFrame":
        """A row for each `task` or each `checkpoint`. What is ungraded is NA, between its `low` and `high`."""
        if rows not in LAYOUTS:
            raise InputError(f"rows is task or checkpoint, not {rows!r}")
        try:
            require_extra("pandas", "pandas", "A DataFrame")
        except CannotGrade as fault:
            raise InputError(str(fault)) from None
        return LAYOUTS[rows].frame(self)

    def __iter__(self) -> Iterator[TaskResult]:
        # A generator keeps this object, and so a temporary folder, alive while it is read.
        if self.runs:
            yield from OutFolder(self.out).read_results()

    def __repr__(self) -> str:
        return closing_table(self.summary)

    def _repr_html_(self) -> str | None:
        from gta_grader.reports.exports.notebook import results_html

        return results_html(self.summary, self) if self.runs else None
