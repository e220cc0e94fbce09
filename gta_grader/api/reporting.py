"""`report`: the page for a grading."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from gta_grader.api.common import PathLike, is_watched
from gta_grader.api.opening import open_all
from gta_grader.evidence import Library
from gta_grader.grading import OutFolder
from gta_grader.grading.rounds import RunInRounds
from gta_grader.harnesses import kept
from gta_grader.model import Checkpoint, InputError, Run, Submission, Task, describe
from gta_grader.model.results import Summary
from gta_grader.reports.page import DEFAULT_MEGABYTES, Shelf, write_report
from gta_grader.runtime.secrets import redact, remember_keys
from gta_grader.runtime.store import Store
from gta_grader.suites import Suite, load_rubrics
from gta_grader.suites.folders import read_folder

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Report:
    path: Path
    # What the page lacks, and why. It says so too.
    left_out: list[str]


def report(out: PathLike, *, megabytes: float = DEFAULT_MEGABYTES, progress: bool | None = None) -> Report:
    """Writes `report.html` again, with previews of every kind of file, from the rubrics and runs that are still there.

    Every verdict goes in; previews and traces follow, failures first, up to `megabytes` of them.
    """
    if not megabytes >= 0:
        raise InputError(f"megabytes: must be 0 or more, not {megabytes}")
    folder = OutFolder(Path(out).expanduser())
    summary, notes = folder.read_summary(), list[str]()
    names = _graded_tasks(folder, summary)
    remember_keys()
    try:
        with closing(Store(folder.store)) as store, closing(Library(store)) as library:
            tasks = _reopened_tasks(folder, summary, notes)
            runs = list(_reopened_runs(folder, summary, _with_stand_ins(names, tasks), notes))
            shelf = _shelf(summary, runs, library, is_just_graded=False)
            shelf = replace(shelf, progress=is_watched() if progress is None else progress)
            left_out = write_report(folder, summary, tasks, shelf, megabytes=megabytes, notes=list(map(redact, notes)))
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from error
    return Report(folder.report, left_out)


def write_page(
    out: OutFolder, summary: Summary, tasks: Mapping[str, Task], runs: Sequence[Run], library: Library
) -> None:
    """At the end of a grading, once its results are in place. They stand without a page, so a fault is a warning."""
    try:
        write_report(out, summary, tasks, _shelf(summary, runs, library, is_just_graded=True))
    except Exception as fault:
        logger.debug("could not write %s", out.report, exc_info=True)
        advice = "The results are whole; `gta-grader report OUT` tries again."
        summary.warnings.append(redact(f"{out.report}: could not be written ({describe(fault)}). {advice}"))


def _shelf(summary: Summary, runs: Sequence[Run], library: Library, *, is_just_graded: bool) -> Shelf:
    return Shelf(
        fetch=_fetcher(runs),
        library=library,
        is_just_graded=is_just_graded,
        judged_pictures=summary.settings.get("pictures", 0),
    )


def _fetcher(runs: Sequence[Run]) -> Callable[[str, int, int, str], Submission | None]:
    by_trial = {(run.name, run.trial): run for run in runs}

    def fetch(name: str, trial: int, number: int, task_id: str) -> Submission | None:
        if not (run := by_trial.get((name, trial))):
            return None
        if number == 1 or not isinstance(run, RunInRounds):
            return run.fetch(task_id)
        # Asking the run itself for a later round could start its agent. Its folder counts its own trials from 1.
        own_trial = sum(one.name == name and one.path == run.path and one.trial <= trial for one in runs)
        return read_folder(run.path / kept.place_of(task_id, own_trial, number))

    return fetch


def _reopened_tasks(folder: OutFolder, summary: Summary, notes: list[str]) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    for path in summary.rubrics:
        try:
            tasks |= load_rubrics([_located(path, folder)]).tasks
        except InputError as error:
            notes.append(f"A rubric could not be reopened: {error.problems[0]}")
    return tasks


def _graded_tasks(folder: OutFolder, summary: Summary) -> list[str]:
    """Their ids. Raises InputError for a line that the page could not show."""
    later = OutFolder(folder.path)
    later.results = folder.assisted
    names: dict[str, None] = {}
    for part in (folder, later) if folder.assisted.exists() else (folder,):
        for result in part.read_results():
            if result.run not in summary.runs:
                raise InputError(f"{part.results}: has the run {result.run!r}, which the summary lacks; grade again")
            names[result.task] = None
    return list(names)


def _with_stand_ins(names: Sequence[str], tasks: Mapping[str, Task]) -> Suite:
    """A run opens by task ids, so it can be read where the rubrics are gone."""
    leaves = (Checkpoint(id="leaf"),)
    return Suite({name: tasks.get(name) or Task(id=name, goal="Unknown.", checkpoints=leaves) for name in names})


def _reopened_runs(folder: OutFolder, summary: Summary, suite: Suite, notes: list[str]) -> Iterator[Run]:
    for name, run in summary.runs.items():
        for path in dict.fromkeys(run.paths):
            trials = [trial for trial, one in enumerate(run.paths, start=1) if one == path]
            try:
                opened = open_all([(name, _located(path, folder))], suite, bool(summary.settings.get("submissions")))
            except InputError as error:
                notes.append(f"The run {name} could not be reopened: {error.problems[0]}")
                continue
            yield from (replace(opened[place % len(opened)], trial=trial) for place, trial in enumerate(trials))


def _located(path: str, folder: OutFolder) -> Path:
    """A relative path was most often given from the folder that holds OUT, and the runs inside OUT move with it."""
    given = Path(path)
    places = (given, folder.path.absolute().parent / given, folder.path.joinpath(*given.parts[-2:]))
    return next((one for one in places if one.exists()), given)
