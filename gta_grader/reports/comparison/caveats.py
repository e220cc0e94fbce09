"""What makes two runs less than comparable."""

from collections.abc import Iterator, Sequence

from gta_grader.reports.comparison.records import RunRecord
from gta_grader.reports.markup import counted

# The settings that can change a verdict.
_SETTINGS = ("judge", "threshold", "samples", "pictures", "context_tokens", "judge_options")
_EXAMPLES = 3


def of_run(run: RunRecord) -> Iterator[str]:
    if run.overruled:
        yield f"labels took the place of {counted(run.overruled, 'verdict')} in {run.label}"


def of_pair(baseline: RunRecord, candidate: RunRecord, shared: Sequence[int], ids: Sequence[str]) -> Iterator[str]:
    for one, other in ((baseline, candidate), (candidate, baseline)):
        unpaired = [task for task in one.attempts if task not in other.attempts]
        if lacking := [task for task in unpaired if task not in other.left_out]:
            yield f"different task sets: {other.label} lacks {_some(lacking, ids)} of {one.label}"
        if left_out := [task for task in unpaired if task in other.left_out]:
            yield f"different task sets: {other.label} had nothing to score in {_some(left_out, ids)} of {one.label}"
        if all("tool_sr" in run.ledgers for run in (one, other)) and (unseen := of_traces(one, other, ids)):
            yield f"Tool SR covers different tasks: {unseen}"
    both = f"{baseline.label} and {candidate.label}"
    rubrics = ((task, baseline.attempts[task][0].rubric, candidate.attempts[task][0].rubric) for task in shared)
    if changed := [task for task, old, new in rubrics if old != new and None not in (old, new)]:
        yield f"{both} had different rubrics for {_some(changed, ids)}"
    for name in _SETTINGS:
        old, new = baseline.settings.get(name), candidate.settings.get(name)
        if old != new and None not in (old, new):
            what = f"{name}s" if name in ("judge", "threshold") else f"--{name.replace('_', '-')}"
            yield f"{both} were graded with different {what}: {_setting(old)} against {_setting(new)}"


def of_traces(one: RunRecord, other: RunRecord, ids: Sequence[str]) -> str | None:
    """Where the other run delivered work with no trace of how its calls went, in more of its trials than the one."""

    def untraced(run: RunRecord, task: int) -> float:
        attempts = run.attempts.get(task, ())
        return sum(attempt.calls is None and not attempt.is_missing for attempt in attempts) / run.summary.trials

    tasks = [task for task in one.attempts if untraced(other, task) > untraced(one, task)]
    return f"no trace shows how the calls of {other.label} went in {_some(tasks, ids)}" if tasks else None


def _some(tasks: Sequence[int], ids: Sequence[str]) -> str:
    examples = ", ".join(ids[task] for task in tasks[:_EXAMPLES])
    return f"{counted(len(tasks), 'task')} ({examples}{', ...' * (len(tasks) > _EXAMPLES)})"


def _setting(value: object) -> str:
    return " + ".join(map(str, value)) if isinstance(value, list) else str(value)
