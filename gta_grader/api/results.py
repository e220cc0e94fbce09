"""A finished grading, as Python sees it."""

from collections.abc import Iterator
from pathlib import Path

from gta_grader.api.common import PathLike
from gta_grader.grading import OutFolder
from gta_grader.model.results import RunSummary, Summary, TaskResult
from gta_grader.reports import closing_table


class Results:
    """A finished grading. `Results(out)` opens an earlier one; iterating reads its tasks from disk, one at a time."""

    def __init__(self, out: PathLike, summary: Summary | None = None) -> None:
        self.out = Path(out)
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

    def __iter__(self) -> Iterator[TaskResult]:
        # A generator keeps this object, and so a temporary folder, alive while it is read.
        if self.runs:
            yield from OutFolder(self.out).read_results()

    def __repr__(self) -> str:
        return closing_table(self.summary)
