"""Results as flat rows: one for each task, or one for each checkpoint."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from gta_grader.model.results import TaskResult
from gta_grader.reports.penalties import fault_ids, went_well

if TYPE_CHECKING:
    from pandas import DataFrame

Cell = str | float | bool | None
Row = tuple[Cell, ...]


class Layout(NamedTuple):
    # Each column's name and pandas type. The types can hold a missing value, so that none becomes 0 or False.
    columns: Mapping[str, str]
    rows_of: Callable[[TaskResult], Iterator[Row]]

    def rows(self, results: Iterable[TaskResult]) -> Iterator[Row]:
        return (row for result in results for row in self.rows_of(result))

    def frame(self, results: Iterable[TaskResult]) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(self.rows(results), columns=list(self.columns), dtype=object).astype(dict(self.columns))


def _task_rows(result: TaskResult) -> Iterator[Row]:
    effort = result.effort
    yield (
        *(result.run, result.trial, result.task),
        *(("left_out", None, None, None) if result.is_left_out else (result.status, result.score, *result.bounds)),
        result.success,
        (result.published or {}).get("score"),
        *((effort.seconds, effort.cost) if effort else (None, None)),
        ", ".join(result.tags),
        ", ".join(dict.fromkeys(flag.kind for flag in result.flags)),
    )


def _checkpoint_rows(result: TaskResult) -> Iterator[Row]:
    is_left_out, faults = result.is_left_out, fault_ids(result)
    for one in result.checkpoints:
        yield (
            *(result.run, result.trial, result.task, one.id, one.parent, one.leaf, one.weight, one.critical),
            *(
                ("left_out", None, None, None, None)
                if is_left_out
                else (one.status, one.score, *one.bounds, went_well(one, faults))
            ),
            *(one.by, one.requirement, one.reason, ", ".join(one.flags)),
        )


_KEYS = {"run": "string", "trial": "Int64", "task": "string"}
_OUTCOME = {"status": "string", "score": "Float64", "low": "Float64", "high": "Float64", "passed": "boolean"}
_OF_TASK = {"published": "Float64", "seconds": "Float64", "cost": "Float64", "tags": "string", "flags": "string"}
_PLACE = {"checkpoint": "string", "parent": "string", "leaf": "boolean", "weight": "Float64", "critical": "boolean"}
_GROUNDS = {"by": "string", "requirement": "string", "reason": "string", "flags": "string"}

LAYOUTS = {
    "task": Layout(_KEYS | _OUTCOME | _OF_TASK, _task_rows),
    "checkpoint": Layout(_KEYS | _PLACE | _OUTCOME | _GROUNDS, _checkpoint_rows),
}
