"""`grade` and `agrade`: rubrics and runs in, an OUT folder out."""

import json
import os
import shutil
import weakref
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from gta_grader import __version__
from gta_grader.api.common import PathLike, as_paths, is_watched, run_to_end
from gta_grader.api.reporting import write_page
from gta_grader.api.results import Results
from gta_grader.grading import Grader, JudgeChoice, OutFolder, ResultSpool, Settings, grade_runs
from gta_grader.harnesses import kept
from gta_grader.model import InputError, Run
from gta_grader.model.results import Summary, TaskResult
from gta_grader.runtime.secrets import redact
from gta_grader.suites import Suite, load_rubrics, open_runs, split_name

Paths = PathLike | Iterable[PathLike]
Runs = Paths | Mapping[str, Paths]


def grade(
    rubrics: Paths,
    runs: Runs,
    *,
    out: PathLike | None = None,
    judge: JudgeChoice = None,
    submissions: bool = False,
    progress: bool | None = None,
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
    progress: bool | None = None,
    **options: Any,
) -> Results:
    """`grade`, for a running event loop."""
    settings, rubric_paths = Settings.of(options), as_paths(rubrics)
    suite = load_rubrics(rubric_paths)
    opened = _open(_run_specs(runs), suite, submissions)
    results = new_results(out)
    refuse_writing_inside(opened, results.out)
    progress = is_watched() if progress is None else progress
    async with grader_for(results.out, settings, judge, progress) as grader:
        await grade_into(results, grader, suite, rubric_paths, opened, progress=progress, submissions=submissions)
    return results


def new_results(out: PathLike | None) -> Results:
    results = Results(Path(mkdtemp(prefix="gta-grader-") if out is None else out).expanduser(), Summary(runs={}))
    if out is None:
        weakref.finalize(results, shutil.rmtree, results.out, ignore_errors=True)
    return results


@asynccontextmanager
async def grader_for(out: Path, settings: Settings, judge: JudgeChoice, progress: bool) -> AsyncIterator[Grader]:
    """It holds the store of `out`, which keeps a second job out."""
    try:
        if not settings.dry_run:
            out.mkdir(parents=True, exist_ok=True)
        async with Grader(settings, judge, OutFolder(out).store if out.is_dir() else None, progress=progress) as grader:
            yield grader
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from error


async def grade_into(
    results: Results,
    grader: Grader,
    suite: Suite,
    rubrics: Sequence[Path],
    runs: Sequence[Run],
    *,
    progress: bool,
    submissions: bool = False,
    running: int = 0,
) -> None:
    """`running` is how many agents are at work at once, if the runs are still being made."""
    folder, tasks = OutFolder(results.out), list(suite.tasks.values())
    count = len(tasks) * len(runs)
    with _progress_bar("Running" if running else "Grading", count, progress) as advance:
        if grader.settings.dry_run:
            summary = Summary(runs={}, judges=(await grade_runs(grader, tasks, runs, lambda *_: advance())).judges)
        else:
            with closing(ResultSpool(folder, count)) as spool:

                def receive(position: int, rounds: Sequence[TaskResult]) -> None:
                    spool.add(position, rounds)
                    advance()

                summary = await grade_runs(grader, tasks, runs, receive, running)
                spool.publish()
    results.summary = summary
    summary.warnings[:0] = map(redact, suite.warnings)
    summary.version, summary.rubrics = __version__, [str(path) for path in rubrics]
    summary.settings = _public_settings(grader) | {"submissions": submissions}
    if not grader.settings.dry_run:
        folder.write_summary(summary)
        write_page(folder, summary, suite.tasks, runs, grader.library)


def _open(specs: Sequence[tuple[str | None, Path]], suite: Suite, submissions: bool) -> list[Run]:
    """A folder that `run` made holds all its trials and rounds, and knows which tasks were not run."""
    ours = [] if submissions else [spec for spec in specs if kept.is_kept(spec[1])]
    others = [spec for spec in specs if spec not in ours]
    runs = open_runs(others, suite.tasks, suite.warnings, submissions=submissions) if others or not ours else []
    for given_name, path in ours:
        name = given_name or path.resolve().name
        if not (trials := kept.open_kept(name, path, suite.tasks)):
            raise InputError(f"{path}: matches no task; it was run on other rubrics")
        if (earlier := sum(run.name == name for run in runs)) and not given_name:
            suite.warnings.append(f"{path}: counts as further trials of {name!r}; write NAME=PATH to keep runs apart")
        runs += [replace(run, trial=run.trial + earlier) for run in trials]
    return runs


@contextmanager
def _progress_bar(title: str, total: int, is_shown: bool) -> Iterator[Callable[[], Any]]:
    if not is_shown:
        yield lambda: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, desc=title, unit="task", leave=False) as bar:
        yield bar.update


def _run_specs(runs: Runs) -> list[tuple[str | None, Path]]:
    if isinstance(runs, Mapping):
        return [(name, path) for name, paths in runs.items() for path in as_paths(paths)]
    given = [runs] if isinstance(runs, str | os.PathLike) else runs
    return [split_name(one) if isinstance(one, str) else (None, Path(one)) for one in given]


def refuse_writing_inside(runs: Sequence[Run], out: Path) -> None:
    for run in runs:
        if out.resolve().is_relative_to(run.path.resolve()):
            raise InputError(
                f"{out}: lies inside the run {run.path}, which grading never changes; choose another --out"
            )


def _public_settings(grader: Grader) -> dict[str, Any]:
    """What is needed to repeat the grading, without anything that could hold a key."""
    endpoints = grader.endpoints
    judges = ["none"] if endpoints is None else [f"{one.model}@{one.public_url}" for one in endpoints] or ["embedded"]
    settings = {name: value for name, value in asdict(grader.settings).items() if name != "base_url"}
    settings["judge_options"] = json.loads(redact(json.dumps(settings["judge_options"], default=str)))
    return {"judge": judges} | settings
