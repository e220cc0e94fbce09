"""Which runs are held against which."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from gta_grader.model import InputError
from gta_grader.reports.comparison.records import RunRecord

# With no baseline, the work grows as the square of the runs.
MOST_RUNS = 50

Grading = list[RunRecord]
RunPair = tuple[RunRecord, RunRecord]


def label_runs(runs: Sequence[RunRecord]) -> None:
    names, seen = Counter(run.name for run in runs), Counter[str]()
    for run in runs:
        label = run.name if names[run.name] == 1 else _in_full(run)
        seen[label] += 1
        run.label = label if seen[label] == 1 else f"{label} ({seen[label]})"


def choose_pairs(gradings: Sequence[Grading], baseline: str | None) -> tuple[list[RunPair], list[str]]:
    """Each pair has its baseline first. Also gives a line for each run that was to have a partner and has none."""
    runs = [run for grading in gradings for run in grading]
    if len(runs) < 2:
        raise InputError("there is only one run; give another OUT, or grade two runs together")
    if baseline is None:
        if len(runs) > MOST_RUNS:
            raise InputError(f"{len(runs)} runs are over the limit of {MOST_RUNS} for all pairs; give --baseline")
        return list(combinations(runs, 2)), []
    named = [run for run in runs if baseline in (run.name, run.label, _in_full(run))]
    folders = [one for one in gradings if one[0].out.path.resolve() == Path(baseline).expanduser().resolve()]
    if not named and not folders:
        labels = ", ".join(run.label for run in runs[:MOST_RUNS])
        raise InputError(f"--baseline {baseline}: is neither a run nor one of the OUTs; the runs are {labels}")
    if named or len(folders[0]) == 1:
        first = (named or folders[0])[0]
        return [(first, run) for run in runs if run is not first], []
    return _by_name(folders[0], [grading for grading in gradings if grading is not folders[0]])


def _by_name(baselines: Grading, others: Sequence[Grading]) -> tuple[list[RunPair], list[str]]:
    if not others:
        raise InputError(f"--baseline {baselines[0].out.path}: is the only OUT; name one of its runs")
    pairs, alone = [], []
    for grading in others:
        by_name = {run.name: run for run in grading}
        pairs += [(run, by_name[run.name]) for run in baselines if run.name in by_name]
        for these, those in ((baselines, grading), (grading, baselines)):
            names = {run.name for run in those}
            alone += [f"{those[0].out.path} has no run named {run.name}" for run in these if run.name not in names]
    return pairs, alone


def _in_full(run: RunRecord) -> str:
    return (run.out.path / "_").as_posix()[:-1] + run.name
