"""The leaves that a candidate lost or gained against its baseline."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gta_grader.grading.out_folder import RESULT, OutFolder
from gta_grader.model.results import TaskResult
from gta_grader.reports.comparison.findings import Regression
from gta_grader.reports.comparison.records import FAILED, OPEN, PASSED, Attempt, RunRecord, key_of

# For all pairs together, though each lists at least `_FEWEST_LISTED`. All are counted.
_MOST_LISTED = 1_000
_FEWEST_LISTED = 10


class _Lost(NamedTuple):
    """In the order of the list."""

    change: float
    task: int
    place: int
    key: int
    # Of a result in which the candidate failed it.
    position: int
    baseline: tuple[int, int]
    candidate: tuple[int, int]


class LeafChanges:
    def __init__(self, baseline: RunRecord, candidate: RunRecord, tasks: Sequence[int], pairs: int) -> None:
        self.improved = self.regressed = 0
        self.out = candidate.out
        lost = (one for task in tasks for one in self._compare(baseline, candidate, task))
        self.lost = heapq.nsmallest(max(_MOST_LISTED // pairs, _FEWEST_LISTED), lost)

    def _compare(self, baseline: RunRecord, candidate: RunRecord, task: int) -> Iterator[_Lost]:
        before, after = baseline.attempts[task], candidate.attempts[task]
        if len({(attempt.keys, attempt.states) for attempt in (*before, *after)}) == 1:
            return
        old, change = _states(before), _score(candidate, task) - _score(baseline, task)
        for place, (key, states) in enumerate(_states(after).items()):
            if (earlier := old.get(key, states)) == states:
                continue
            if _is_below(earlier, states):
                self.improved += 1
            elif _is_below(states, earlier):
                self.regressed += 1
                failure = next(attempt for attempt in after if (key, FAILED) in attempt.leaves())
                yield _Lost(change, task, place, key, failure.position, _passes(earlier), _passes(states))


def describe(changes: Sequence[LeafChanges]) -> list[list[Regression]]:
    """Reads the few results that the lists quote, in one pass over each file."""
    wanted: defaultdict[OutFolder, defaultdict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for one in changes:
        for lost in one.lost:
            wanted[one.out][lost.position].add(lost.key)
    words = {}
    for out, keys in wanted.items():
        for position, result in _results_at(out, set(keys)):
            for leaf in result.checkpoints:
                if (key := key_of(leaf)) in keys[position]:
                    words[out, position, key] = (result.task, leaf.id, leaf.requirement, leaf.reason)
    return [[_regression(lost, *words[one.out, lost.position, lost.key]) for lost in one.lost] for one in changes]


def _regression(lost: _Lost, task: str, checkpoint: str, requirement: str, reason: str) -> Regression:
    return Regression(
        task=task,
        checkpoint=checkpoint,
        requirement=requirement,
        baseline=lost.baseline,
        candidate=lost.candidate,
        reason=reason,
    )


def _results_at(out: OutFolder, positions: set[int]) -> Iterator[tuple[int, TaskResult]]:
    with out.results.open("rb") as lines:
        for position, line in enumerate(line for line in lines if not line.isspace()):
            if position in positions:
                yield position, RESULT.validate_json(line)


def _states(attempts: Sequence[Attempt]) -> dict[int, list[int]]:
    found = defaultdict(list)
    for attempt in attempts:
        for key, state in attempt.leaves():
            found[key].append(state)
    return found


def _is_below(one: list[int], other: list[int]) -> bool:
    return (one.count(PASSED) + one.count(OPEN)) * len(other) < other.count(PASSED) * len(one)


def _passes(states: list[int]) -> tuple[int, int]:
    return states.count(PASSED), len(states)


def _score(run: RunRecord, task: int) -> float:
    entry = run.entry("root_score", task)
    return (entry.low + entry.high) / entry.of
