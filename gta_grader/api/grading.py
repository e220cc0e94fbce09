"""`grade` and `agrade`: rubrics and runs in, an OUT folder out."""

import asyncio
import os
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from gta_grader.api.common import PathLike, as_paths, is_watched, run_to_end
from gta_grader.api.jobs import Assignment, Cluster, grade_into, grader_for, new_results, refuse_writing_inside
from gta_grader.api.opening import Specs, open_all
from gta_grader.api.results import Results
from gta_grader.grading import Grader, JudgeChoice, Settings
from gta_grader.grading.overrides import Override
from gta_grader.model import InputError, Run, Task
from gta_grader.suites import Suite, load_rubrics, split_name

Paths = PathLike | Iterable[PathLike]
Runs = Paths | Mapping[str, Paths]


def grade(
    rubrics: Paths,
    runs: Runs,
    *,
    out: PathLike | None = None,
    judge: JudgeChoice = None,
    submissions: bool = False,
    labels: PathLike | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Results:
    """Grades each run against the rubrics. `options` are the fields of `Settings`.

    With no `out`, the files last as long as the returned object. `labels` overrule verdicts. `scheduler` is the address
    of a Dask cluster. Raises InputError, before anything is sent, for a bad rubric, run or setting.
    """
    options |= {"out": out, "judge": judge, "submissions": submissions, "labels": labels, "scheduler": scheduler}
    return run_to_end(agrade(rubrics, runs, progress=progress, **options))


async def agrade(
    rubrics: Paths,
    runs: Runs,
    *,
    out: PathLike | None = None,
    judge: JudgeChoice = None,
    submissions: bool = False,
    labels: PathLike | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Results:
    """`grade`, for a running event loop."""
    settings, paths, specs = Settings.of(options), as_paths(rubrics), _run_specs(runs)
    suite, opened = _load(paths, specs, submissions)
    whole_paths = [path.absolute() for path in paths], [(name, path.absolute()) for name, path in specs]
    work = Assignment(
        suite=suite,
        rubrics=paths,
        runs=opened,
        labels=_overrides(Path(labels).expanduser(), suite.tasks, opened) if labels else {},
        cluster=Cluster(scheduler, partial(_on_a_worker, *whole_paths, submissions)) if scheduler else None,
        recorded={"submissions": submissions, **({"labels": str(labels)} if labels else {})},
    )
    results = new_results(out)
    refuse_writing_inside(opened, results.out)
    progress = is_watched() if progress is None else progress
    async with grader_for(results.out, settings, judge, progress) as grader:
        await grade_into(results, grader, work, progress=progress)
    return results


def _load(rubrics: Sequence[Path], specs: Specs, submissions: bool) -> tuple[Suite, list[Run]]:
    suite = load_rubrics(rubrics, skip=[path for _, path in specs])
    return suite, open_all(specs, suite, submissions)


@asynccontextmanager
async def _on_a_worker(
    rubrics: Sequence[Path], specs: Specs, submissions: bool, _: Grader
) -> AsyncIterator[tuple[Mapping[str, Task], Sequence[Run]]]:
    suite, runs = await asyncio.to_thread(_load, rubrics, specs, submissions)
    yield suite.tasks, runs


def _run_specs(runs: Runs) -> Specs:
    if isinstance(runs, Mapping):
        return [(name, path) for name, paths in runs.items() for path in as_paths(paths)]
    given = [runs] if isinstance(runs, str | os.PathLike) else runs
    return [split_name(one) if isinstance(one, str) else (None, Path(one)) for one in given]


def _overrides(
    path: Path, tasks: Mapping[str, Task], runs: Sequence[Run]
) -> dict[tuple[str, int, str], dict[str, Override]]:
    from gta_grader.reports.labels import by_leaf, read_labels

    labels = by_leaf(read_labels(path), Counter(run.name for run in runs))
    named = tasks.keys() & {label.task for label in labels.values()}
    leaves = {(name, one.id) for name in named for one, _ in tasks[name].walk() if one.is_leaf}
    if strays := [one for one in labels.values() if (one.task, one.checkpoint) not in leaves]:
        raise InputError(*(f"{one.where}: the rubrics have no leaf {one.task} / {one.checkpoint}" for one in strays))
    found: dict[tuple[str, int, str], dict[str, Override]] = {}
    for (run, trial, task, leaf), label in labels.items():
        found.setdefault((run, trial, task), {})[leaf] = Override(label.met, label.note, label.work)
    return found
