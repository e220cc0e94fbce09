"""Whether a candidate fell further below its baseline than is allowed."""

from collections import Counter

from gta_grader.grading.shares import scale_of
from gta_grader.model import InputError
from gta_grader.model.statistics.difference import Difference
from gta_grader.model.statistics.ledger import Entry
from gta_grader.model.statistics.rate import NOISE
from gta_grader.reports.comparison.findings import Gate, Outcome
from gta_grader.reports.comparison.records import RunRecord

WORST_FIRST: tuple[Outcome, ...] = ("regressed", "undecided", "passed")


def judge_gate(baseline: RunRecord, candidate: RunRecord, metric: str, max_drop: float) -> Gate:
    """On the drop itself and not its p-value, or the fewer its tasks, the more easily a candidate would pass."""
    pairs: Counter[tuple[Entry, Entry]] = Counter()
    lacking = 0
    for task, attempts in baseline.attempts.items():
        tried = candidate.attempts.get(task, ())
        if not tried and task in candidate.left_out:
            continue
        before, after = baseline.ledgers[metric][task], candidate.ledgers[metric][task]
        # A missing submission is a zero already in most metrics, but has no share in those that come from a trace.
        if before.of and not after.of and all(attempt.is_missing for attempt in tried):
            after = Entry(0, 0, before.of * candidate.summary.trials / len(attempts), before.group)
            lacking += 1
        pairs[before, after] += 1
    difference = Difference(pairs.elements())
    for run, rate in ((baseline, difference.first), (candidate, difference.second)):
        if not rate.tasks:
            raise InputError(f"--metric {metric}: {run.label} has no such figure, so the gate cannot be decided")
    scale = scale_of(metric)
    low, high = difference.bounds(scale)
    limit = max_drop + NOISE * scale
    outcome: Outcome = "regressed" if -high > limit else "undecided" if -low > limit else "passed"
    return Gate(outcome=outcome, drop=(0.0 - high, 0.0 - low), lacking=lacking)
