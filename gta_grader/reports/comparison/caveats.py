"""What makes two runs less than comparable."""

from collections.abc import Iterator, Sequence

from gta_grader.reports.comparison.records import RunRecord

# The settings that can change a verdict.
_SETTINGS = ("judge", "threshold", "samples", "pictures", "context_tokens", "judge_options")
_EXAMPLES = 3


def of_run(run: RunRecord) -> Iterator[str]:
    if run.overruled:
        yield f"labels took the place of {counted(run.overruled, 'verdict')} in {run.label}"


def of_pair(baseline: RunRecord, candidate: RunRecord, shared: Sequence[int], ids: Sequence[str]) -> Iterator[str]:
    def some(tasks: Sequence[int]) -> str:
        examples = ", ".join(ids[task] for task in tasks[:_EXAMPLES])
        return f"{counted(len(tasks), 'task')} ({examples}{', ...' * (len(tasks) > _EXAMPLES)})"

    for one, other in ((baseline, candidate), (candidate, baseline)):
        unpaired = [task for task in one.attempts if task not in other.attempts]
        if lacking := [task for task in unpaired if task not in other.left_out]:
            yield f"different task sets: {other.label} lacks {some(lacking)} of {one.label}"
        if left_out := [task for task in unpaired if task in other.left_out]:
            yield f"different task sets: {other.label} had nothing to score in {some(left_out)} of {one.label}"
    both = f"{baseline.label} and {candidate.label}"
    rubrics = ((task, baseline.attempts[task][0].rubric, candidate.attempts[task][0].rubric) for task in shared)
    if changed := [task for task, old, new in rubrics if old != new and None not in (old, new)]:
        yield f"{both} had different rubrics for {some(changed)}"
    for name in _SETTINGS:
        old, new = baseline.settings.get(name), candidate.settings.get(name)
        if old != new and None not in (old, new):
            what = f"{name}s" if name in ("judge", "threshold") else f"--{name.replace('_', '-')}"
            yield f"{both} were graded with different {what}: {_setting(old)} against {_setting(new)}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def _setting(value: object) -> str:
    return " + ".join(map(str, value)) if isinstance(value, list) else str(value)
