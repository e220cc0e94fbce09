"""`compare`: which of several runs is better, and whether one has regressed."""

import os
from collections.abc import Iterable

from gta_grader.api.common import PathLike, as_paths
from gta_grader.api.results import Results
from gta_grader.grading import OutFolder
from gta_grader.reports.comparison import Comparison, compare_gradings

Grading = PathLike | Results


def compare(
    *outs: Grading | Iterable[Grading],
    baseline: Grading | None = None,
    metric: str = "root_score",
    max_drop: float | None = None,
) -> Comparison:
    """Pairs the runs of these gradings by task: every two of them, or each with `baseline`.

    `baseline` is a run's name or one of the gradings. With `max_drop`, `.gate` is "passed", "regressed" or "undecided".
    """
    given = [one for out in outs for one in ([out] if isinstance(out, str | os.PathLike | Results) else out)]
    folders = [OutFolder(path) for path in as_paths(map(_folder, given))]
    return compare_gradings(folders, None if baseline is None else _folder(baseline), metric, max_drop)


def _folder(grading: Grading) -> str:
    return os.fspath(grading.out if isinstance(grading, Results) else grading)
