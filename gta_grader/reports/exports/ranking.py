"""The ranking sheet: a row for each run, and a column for each task and checkpoint."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from gta_grader.model.results import RunSummary, Summary, TaskResult, in_order
from gta_grader.reports.exports.rows import Cell
from gta_grader.reports.exports.sheet import MOST_COLUMNS, write_sheet
from gta_grader.reports.penalties import fault_ids
from gta_grader.reports.standings import Standing, standings

# A blank would count as 0 in a formula.
_UNGRADED = "ungraded"
_ENDS = ("low", "high", "ci_low", "ci_high")
# A task, and one of its checkpoints or None for the task's own score.
_Column = tuple[str, str | None]


class _Grid:
    """Each run's scores by column, over its trials. Past `room` it gives up the checkpoints, and then the tasks."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._kinds = ["task", "checkpoint"]
        self.scores: dict[_Column, defaultdict[str, list[float | None]]] = {}
        self.warnings: list[str] = []

    def fill(self, results: Iterable[TaskResult]) -> None:
        for result in results:
            if not result.is_left_out:
                self._add(result)
            while len(self.scores) > self._room:
                kind = self._kinds.pop()
                self.scores = {column: runs for column, runs in self.scores.items() if self._kinds and not column[1]}
                self.warnings.append(
                    f"a column for each {kind} would pass Excel's limit of {MOST_COLUMNS:,}, so there are none; "
                    f"--rows {kind} gives a row for each"
                )
            if not self._kinds:
                return

    def _add(self, result: TaskResult) -> None:
        parts = result.checkpoints if "checkpoint" in self._kinds else ()
        faults = fault_ids(result)
        named = ((f"{one.id} (penalty)" if one.id in faults else one.id, one.score) for one in parts)
        for part, score in [(None, result.score), *named]:
            self.scores.setdefault((result.task, part), defaultdict(list))[result.run].append(score)

    def columns(self) -> dict[_Column, str]:
        """With their titles. One task needs no column of its own, since that is the Root Score."""
        tasks = {task: place for place, task in enumerate(dict.fromkeys(task for task, _ in self.scores))}
        if len(tasks) == 1:
            return {(task, part): f"checkpoint {part}" for task, part in self.scores if part}
        ordered = sorted(self.scores, key=lambda column: tasks[column[0]])
        return {(task, part): f"task {task} / {part}" if part else f"task {task}" for task, part in ordered}

    def mean(self, column: _Column, run: str) -> Cell:
        scores = self.scores[column].get(run, [])
        if None in scores:
            return _UNGRADED
        return sum(filter(None, scores)) / len(scores) if scores else None


def write_ranking(file: TextIO, summary: Summary, results: Iterable[TaskResult], decimal_comma: bool) -> list[str]:
    """Returns warnings."""
    metrics = in_order(name for run in summary.runs.values() for name in run.bounds)
    header = ["rank", "tied", "run", "tasks", "trials", "missing", "incomplete", "flags"]
    for metric in metrics:
        header += [metric, *(f"{metric}_{end}" for end in _ENDS)]
    grid = _Grid(MOST_COLUMNS - len(header))
    grid.fill(results)
    columns = grid.columns()
    rows = ([*_figures(one, metrics), *(grid.mean(at, one.name) for at in columns)] for one in standings(summary))
    return grid.warnings + write_sheet(file, [*header, *columns.values()], rows, decimal_comma)


def _figures(standing: Standing, metrics: Sequence[str]) -> Iterator[Cell]:
    run = standing.run
    yield from (standing.rank, standing.is_tied, standing.name, run.tasks, run.trials, run.missing, run.incomplete)
    yield ", ".join(f"{kind} ({count})" for kind, count in run.flags.items())
    for metric in metrics:
        yield _value(run, metric)
        yield from run.bounds.get(metric, (None, None))
        yield from run.intervals.get(metric, (None, None))


def _value(run: RunSummary, metric: str) -> Cell:
    value = run.metrics.get(metric)
    return _UNGRADED if value is None and metric in run.bounds else value
