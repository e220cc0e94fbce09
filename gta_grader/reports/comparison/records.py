"""What a comparison keeps of each run while the results stream past: numbers, and none of their text."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gta_grader.grading.out_folder import OutFolder
from gta_grader.grading.shares import Ledgers, shares_of
from gta_grader.model import InputError
from gta_grader.model.results import CheckpointResult, RunSummary, TaskResult
from gta_grader.model.statistics.ledger import Entry, Ledger
from gta_grader.reports.penalties import fault_ids, went_well

FAILED, PASSED, OPEN = range(3)
_STATES = {False: FAILED, True: PASSED, None: OPEN}


class Attempt(NamedTuple):
    """One trial of one task."""

    # Among the results of its OUT, from 0.
    position: int
    rubric: int | None
    is_missing: bool
    success: bool | None
    # Those of known outcome. None if no trace shows how the calls went.
    calls: int | None
    # A 64-bit key and a state for each leaf.
    keys: bytes
    states: bytes

    def leaves(self) -> Iterator[tuple[int, int]]:
        return zip(memoryview(self.keys).cast("q"), self.states, strict=True)


@dataclass(eq=False, kw_only=True)
class RunRecord:
    name: str
    # The name, with its OUT where another has a run of the same name.
    label: str
    out: OutFolder
    settings: dict[str, Any]
    summary: RunSummary
    ledgers: Ledgers = field(default_factory=lambda: Ledgers(Ledger))
    # By the task's number. A task is here or in `left_out`, or both if its trials differ.
    attempts: dict[int, tuple[Attempt, ...]] = field(default_factory=dict)
    left_out: set[int] = field(default_factory=set)
    overruled: int = 0

    def add(self, task: int, position: int, result: TaskResult) -> None:
        if result.is_left_out:
            self.left_out.add(task)
            return
        for metric, share in shares_of(result).items():
            self.ledgers[metric].add(task, share)
        leaves = [one for one in result.checkpoints if one.leaf]
        faults = fault_ids(result)
        self.overruled += sum(leaf.overruled is not None for leaf in leaves)
        attempt = Attempt(
            position,
            hash(result.rubric) if result.rubric else None,
            result.status == "missing",
            result.success,
            _known_calls(result),
            array("q", map(key_of, leaves)).tobytes(),
            bytes(_STATES[went_well(leaf, faults)] for leaf in leaves),
        )
        self.attempts[task] = (*self.attempts.get(task, ()), attempt)

    def entry(self, metric: str, task: int) -> Entry:
        return self.ledgers[metric][task] if metric in self.ledgers else Entry()


def _known_calls(result: TaskResult) -> int | None:
    calls = result.effort.calls if result.effort else None
    return None if calls is None or 0 < calls.unknown == calls.total else calls.ok + calls.error


def key_of(leaf: CheckpointResult) -> int:
    """An id that came to stand for another requirement is another leaf."""
    return hash((leaf.id, leaf.requirement))


def runs_in(out: OutFolder) -> list[RunRecord]:
    """Still empty, until `read_into`."""
    summary = out.read_summary()
    if not summary.runs:
        raise InputError(f"{out.summary}: has no runs")
    return [
        RunRecord(name=name, label=name, out=out, settings=summary.settings, summary=run)
        for name, run in summary.runs.items()
    ]


def read_into(runs: list[RunRecord], out: OutFolder, numbers: dict[str, int]) -> None:
    """`numbers` gives each task id one number for all runs, and grows."""
    by_name = {run.name: run for run in runs}
    expected = {run.name: run.summary.tasks * run.summary.trials for run in runs}
    for position, result in enumerate(out.read_results()):
        expected[result.run] = expected.get(result.run, 0) - 1
        if run := by_name.get(result.run):
            run.add(numbers.setdefault(result.task, len(numbers)), position, result)
    for name, short in expected.items():
        if short:
            raise InputError(
                f"{out.results}: has {abs(short):,} {'fewer' if short > 0 else 'more'} results of {name} than "
                f"{out.summary.name} counts; grade again to bring them into step"
            )
