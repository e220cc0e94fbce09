"""`grade` and `agrade`: rubrics and runs in, an OUT folder out."""

import os
import shutil
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from gta_grader import __version__
from gta_grader.api.common import PathLike, as_paths, run_to_end
from gta_grader.grading import Grader, JudgeChoice, OutFolder, ResultSpool, Settings, grade_runs
from gta_grader.model import InputError, Run, Task
from gta_grader.model.results import RunSummary, Summary, TaskResult
from gta_grader.reports import closing_table, write_report
from gta_grader.runtime.secrets import redact
from gta_grader.suites import load_rubrics, open_runs, split_name

Paths = PathLike | Iterable[PathLike]
Runs = Paths | Mapping[str, Paths]


class Results:
    """A finished grading. `Results(out)` opens an earlier one; iterating reads its tasks from disk, one at a time."""

    def __init__(self, out: PathLike, summary: Summary | None = None) -> None:
        self.out = Path(out)
        self.summary = summary or OutFolder(self.out).read_summary()

    @property
    def runs(self) -> dict[str, RunSummary]:
        return self.summary.runs

    @property
    def is_complete(self) -> bool:
        return not any(run.incomplete for run in self.runs.values())

    def falls_below(self, score: float) -> bool:
        """Whether some run's Root Score is below this, however its ungraded leaves turn out."""
        return any(run.bounds["root_score"][1] < score - 1e-9 for run in self.runs.values())

    def __iter__(self) -> Iterator[TaskResult]:
        return OutFolder(self.out).read_results() if self.runs else iter(())

    def __repr__(self) -> str:
        return closing_table(self.summary)


def grade(
    rubrics: Paths,
    runs: Runs,
    *,
    out: PathLike | None = None,
    judge: JudgeChoice = None,
    submissions: bool = False,
    progress: bool = False,
    **options: Any,
) -> Results:
    """Grades each run against the rubrics. `options` are the fields of `Settings`.

    With no `out`, the files last as long as the returned object. Raises InputError, before anything is sent, for a
    bad rubric, run or setting.
    """
    return run_to_end(
        agrade(rubrics, runs, out=out, judge=judge, submissions=submissions, progress=progress, **options)
    )


async def agrade(
    rubrics: Paths,
    runs: Runs,
    *,
    out: PathLike | None = None,
    judge: JudgeChoice = None,
    submissions: bool = False,
    progress: bool = False,
    **options: Any,
) -> Results:
    """`grade`, for a running event loop."""
    settings, rubric_paths = Settings.of(options), as_paths(rubrics)
    suite = load_rubrics(rubric_paths)
    opened = open_runs(_run_specs(runs), suite.tasks, suite.warnings, submissions=submissions)
    tasks = list(suite.tasks.values())
    folder = OutFolder(Path(mkdtemp(prefix="gta-grader-") if out is None else out).expanduser())
    results = Results(folder.path, Summary(runs={}))
    if out is None:
        weakref.finalize(results, shutil.rmtree, folder.path, ignore_errors=True)
    _refuse_writing_inside(opened, folder.path)

    try:
        if not settings.dry_run:
            folder.path.mkdir(parents=True, exist_ok=True)
        async with Grader(settings, judge, folder.store if folder.path.is_dir() else None, progress=progress) as grader:
            summary = results.summary = await _grade(grader, tasks, opened, folder, progress)
            summary.warnings[:0] = map(redact, suite.warnings)
            summary.version, summary.rubrics = __version__, [str(path) for path in rubric_paths]
            summary.settings = _public_settings(grader) | {"submissions": submissions}
            if not settings.dry_run:  # Written while the store is held, which keeps a second job out.
                folder.write_summary(summary)
                write_report(folder, summary)
    except OSError as error:
        raise InputError(f"{error.filename or folder.path}: {error.strerror}") from error
    return results


async def _grade(
    grader: Grader, tasks: Sequence[Task], runs: Sequence[Run], folder: OutFolder, progress: bool
) -> Summary:
    count = len(tasks) * len(runs)
    with _progress_bar(count, progress) as advance:
        if grader.settings.dry_run:
            estimate = await grade_runs(grader, tasks, runs, lambda *_: advance())
            return Summary(runs={}, judges=estimate.judges)
        with closing(ResultSpool(folder, count)) as spool:

            def receive(position: int, result: TaskResult) -> None:
                spool.add(position, result)
                advance()

            summary = await grade_runs(grader, tasks, runs, receive)
            spool.publish()
            return summary


@contextmanager
def _progress_bar(total: int, is_shown: bool) -> Iterator[Callable[[], Any]]:
    if not is_shown:
        yield lambda: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, desc="Grading", unit="task", leave=False) as bar:
        yield bar.update


def _run_specs(runs: Runs) -> list[tuple[str | None, Path]]:
    if isinstance(runs, Mapping):
        return [(name, path) for name, paths in runs.items() for path in as_paths(paths)]
    given = [runs] if isinstance(runs, str | os.PathLike) else runs
    return [split_name(one) if isinstance(one, str) else (None, Path(one)) for one in given]


def _refuse_writing_inside(runs: Sequence[Run], out: Path) -> None:
    for run in runs:
        if out.resolve().is_relative_to(run.path.resolve()):
            raise InputError(
                f"{out}: lies inside the run {run.path}, which grading never changes; choose another --out"
            )


def _public_settings(grader: Grader) -> dict[str, Any]:
    """What is needed to repeat the grading, without anything that could hold a key."""
    endpoints = grader.endpoints
    judges = ["none"] if endpoints is None else [f"{one.model}@{one.public_url}" for one in endpoints] or ["embedded"]
    return {"judge": judges} | {name: value for name, value in asdict(grader.settings).items() if name != "base_url"}
