"""What every plug-in does: grade one piece of work against one task."""

import asyncio
import logging
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gta_grader.api.common import PathLike, as_paths
from gta_grader.api.results import ShownResult
from gta_grader.grading import JudgeChoice, Settings
from gta_grader.integrations.service import service_for
from gta_grader.model import FINAL_MESSAGE, FULL_MARKS, CannotGrade, InputError, Submission, Task
from gta_grader.model.results import TaskResult
from gta_grader.reports.exports.tree import failing_tree, ungraded_cause
from gta_grader.runtime.secrets import redact
from gta_grader.suites import Suite, load_rubrics
from gta_grader.suites.folders import list_files
from gta_grader.traces.reading import read_trace

Paths = PathLike | Iterable[PathLike]

# By the paths given: the tasks, the files and folders that they came from, and when those last changed.
_loaded: dict[tuple[Path, ...], tuple[Suite, list[Path], list[int]]] = {}


@dataclass(frozen=True, kw_only=True)
class Work:
    """What an agent left. `files` are files, or folders all of whose files are deliverables."""

    # None takes the last thing said in the trace.
    final: str | None = None
    files: Paths = ()
    trace: PathLike | None = None
    # What could not be collected, and why.
    skipped: Sequence[str] = ()


class Scorer:
    """Rubrics and a judge. `cache` is a folder that keeps verdicts between runs; `options` are those of `grade`."""

    def __init__(
        self, rubrics: Paths, *, judge: JudgeChoice = None, cache: PathLike | None = None, **options: Any
    ) -> None:
        self._rubrics = tuple(path.resolve() for path in as_paths(rubrics))
        self.tasks = load_once(self._rubrics).tasks
        folder = None if cache is None else Path(cache).expanduser().resolve()
        self._service = service_for(Settings.of(options), judge, folder)

    def task(self, name: object = None) -> Task:
        """A lone task serves every sample, whatever its name."""
        if len(self.tasks) == 1:
            return next(iter(self.tasks.values()))
        if name is None or str(name) not in self.tasks:
            asked = "name the task" if name is None else f"has no task {str(name)!r}"
            raise InputError(f"{self._rubrics[0]}: {asked}; its ids include {', '.join(list(self.tasks)[:3])}")
        return self.tasks[str(name)]

    def grade(self, work: Work, task: object = None) -> ShownResult:
        job = self._submit(work, task)
        try:
            return ShownResult.of(job.result())
        finally:  # An interrupted caller must not go on spending.
            job.cancel()

    async def agrade(self, work: Work, task: object = None) -> ShownResult:
        return ShownResult.of(await asyncio.wrap_future(self._submit(work, task)))

    def _submit(self, work: Work, name: object) -> Future[TaskResult]:
        task, places = self.task(name), as_paths(work.files)
        for place in places:
            if any(rubric.is_relative_to(place.resolve()) for rubric in self._rubrics):
                raise InputError(
                    f"{place}: holds the rubric, whose answers would count as work; name the work's folder"
                )
        return self._service.submit(task, lambda _: _submission(task, work, places))


def load_once(rubrics: tuple[Path, ...]) -> Suite:
    """Reads the rubrics again only when one of their files has changed."""
    if rubrics in _loaded:
        suite, watched, stamps = _loaded[rubrics]
        if stamps == _stamps(watched):
            return suite
    suite = load_rubrics(rubrics)
    for warning in suite.warnings:
        logging.getLogger("gta_grader").warning(redact(warning))
    folders = {one.parent for one in suite.sources if any(one.parent.is_relative_to(given) for given in rubrics)}
    watched = [*rubrics, *suite.sources, *folders]
    _loaded[rubrics] = (suite, watched, _stamps(watched))
    return suite


def reward_of(result: TaskResult) -> float:
    """The score from 0 to 1. Raises CannotGrade where there is none, since a number would be a guess."""
    if result.score is None:
        raise not_graded(result)
    return result.score / FULL_MARKS


def not_graded(result: TaskResult) -> CannotGrade:
    return CannotGrade(f"not graded: {ungraded_cause(result)}\n{failing_tree(result)}")


def _stamps(paths: Iterable[Path]) -> list[int]:
    return [path.stat().st_ctime_ns if path.exists() else 0 for path in paths]


def _submission(task: Task, work: Work, places: Sequence[Path]) -> Submission:
    """The agent wrote these folders, so no file in them may pass for its trace or final message."""
    files: dict[str, Path] = {}
    skipped = list(work.skipped)
    for place in places:
        if place.is_dir():
            found, left = list_files(place)
        elif place.is_file():
            found, left = {place.name: place}, []
        else:
            found, left = {}, [f"{place}: {'not an ordinary file' if os.path.lexists(place) else 'does not exist'}"]
        if twice := [name for name in found if files.get(name, found[name]) != found[name]]:
            raise InputError(f"{place}: another deliverable is also named {twice[0]}; give the folder that holds both")
        files |= found
        skipped += left
    trace = None if work.trace is None else Path(work.trace).expanduser()
    final = _last_words(task, trace, bool(files)) if work.final is None and trace else work.final or ""
    return Submission(final_message=final, files=files, trace=trace, skipped=tuple(skipped))


def _last_words(task: Task, trace: Path, has_files: bool) -> str:
    try:
        return read_trace(trace, task.id).final or ""
    except InputError as error:
        paths = ((one.check or {}).get("path", one.path) for one, _ in task.walk())
        if FINAL_MESSAGE in paths or not has_files:
            raise CannotGrade(f"its final message is in a trace that cannot be read: {error}") from None
        return ""
