"""Whether a candidate fell further below its baseline than is allowed."""

from collections import Counter
from collections.abc import Sequence

from gta_grader.grading.effort import CATEGORY_METRICS
from gta_grader.grading.shares import scale_of
from gta_grader.model import InputError
from gta_grader.model.statistics.ledger import Entry
from gta_grader.model.statistics.rate import NOISE, Rate
from gta_grader.reports.comparison import caveats
from gta_grader.reports.comparison.findings import Gate, Outcome
from gta_grader.reports.comparison.records import RunRecord

WORST_FIRST: tuple[Outcome, ...] = ("regressed", "undecided", "passed")


def judge_gate(baseline: RunRecord, candidate: RunRecord, metric: str, max_drop: float, ids: Sequence[str]) -> Gate:
    """On the drop itself and not its p-value, or the fewer its tasks, the more easily a candidate would pass."""
    # Any number of calls may have failed there, so no bounds would be narrow enough to decide by.
    if metric == "tool_sr" and (unseen := caveats.of_traces(baseline, candidate, ids)):
        raise InputError(f"--metric {metric}: {unseen}, so the gate cannot be decided")
    tasks, source = list(baseline.attempts), metric
    if metric in CATEGORY_METRICS.values():
        # A task may be placed by the tools that a run called, and must not leave its category by failing to call them.
        tasks = [task for task in tasks if baseline.entry(metric, task).of or candidate.entry(metric, task).of]
        source = "root_sr"
    befores, afters, lacking = Counter[Entry](), Counter[Entry](), 0
    for task in tasks:
        after, zeros = _filled_in(baseline, candidate, source, task)
        befores[baseline.entry(source, task)] += 1
        afters[after] += 1
        lacking += zeros > 0
    old, new = Rate(befores), Rate(afters)
    for run, rate in ((baseline, old), (candidate, new)):
        if not rate.tasks:
            raise InputError(f"--metric {metric}: {run.label} has no such figure, so the gate cannot be decided")
    scale = scale_of(metric)
    least, most = old.less(new, scale)
    limit = max_drop + NOISE * scale
    outcome: Outcome = "regressed" if least > limit else "undecided" if most > limit else "passed"
    return Gate(outcome=outcome, drop=(least, most), lacking=lacking)


def _filled_in(baseline: RunRecord, candidate: RunRecord, metric: str, task: int) -> tuple[Entry, float]:
    """The candidate's entry, with the trials that it has no figure for beyond the baseline's; and how many are zeros.

    Each is as large as one of the baseline's. One that had nothing to score could have had any score.
    """
    before, after = baseline.entry(metric, task), candidate.entry(metric, task)
    old, new = _without_figure(baseline, metric, task), _without_figure(candidate, metric, task)
    old_trials, new_trials = baseline.summary.trials, candidate.summary.trials
    zeros, left_out = (max(now - then * new_trials / old_trials, 0) for then, now in zip(old, new, strict=True))
    if not before.of or not zeros + left_out:
        return after, 0
    size = before.of / (old_trials - sum(old))
    high, of = after.high + size * left_out, after.of + size * (zeros + left_out)
    return after._replace(high=high, of=of, group=before.group), zeros


def _without_figure(run: RunRecord, metric: str, task: int) -> tuple[int, int]:
    """The trials in which the run delivered nothing and the metric does not show it; and those that were left out."""
    attempts = run.attempts.get(task, ())
    absent = run.summary.trials - len(attempts)
    # A missing submission is a zero already in most metrics, but has no share in one that comes from a trace.
    if metric == "tool_sr":
        missing = sum(one.is_missing and not one.calls for one in attempts)
    else:
        missing = 0 if run.entry(metric, task).of else sum(one.is_missing for one in attempts)
    return (missing, absent) if task in run.left_out else (missing + absent, 0)
