"""What a task gives its agent: its inputs, less the results, answers and hidden files that a folder of them holds."""

import os
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

from gta_grader.evidence.work import input_files
from gta_grader.grading.out_folder import OutFolder
from gta_grader.model import Submission, Task


def given_files(task: Task, out: Path | None = None) -> dict[str, Path]:
    """By name. `out` is an OUT that may have no store yet."""
    references = (one.check.get("reference") for one, _ in task.walk() if one.check)
    answers = {task.folder / name for name in references if isinstance(name, str)}
    is_result, hides = results_test(task.folder, out), is_all_given(task)

    def is_given(name: str, path: Path) -> bool:
        is_hidden = hides and any(part.startswith(".") and part != ".." for part in name.split("/"))
        return name in task.inputs or not (is_hidden or path in answers or is_result(path.resolve()))

    return {name: path for name, path in input_files(task).items() if is_given(name, path)}


def as_given(task: Task, submission: Submission) -> Task:
    """A deliverable that equals an input does not count, so neither the work nor its answer may pass for one."""
    if not any((task.folder / name).is_dir() for name in task.inputs):
        return task
    own = {path.resolve() for path in submission.files.values()}
    names = [name for name, path in given_files(task).items() if path.resolve() not in own]
    if len(names) == len(input_files(task)):
        return task
    return replace(task, inputs=(*names, *(name for name in task.inputs if not (task.folder / name).exists())))


def is_all_given(task: Task) -> bool:
    """Whether an input is the rubric's own folder, or one above it."""
    return any(task.folder.resolve().is_relative_to((task.folder / name).resolve()) for name in task.inputs)


def results_test(home: Path, out: Path | None = None) -> Callable[[Path], bool]:
    """Whether a resolved path is of `out` or another OUT. One that holds `home` has the user's own files too."""
    home = home.resolve()

    @cache
    def closed(folder: Path) -> Collection[Path]:
        if folder != out and not os.path.lexists(OutFolder(folder).store):
            return ()
        return OutFolder(folder).parts() if home.is_relative_to(folder) else [folder]

    return lambda path: any(path.is_relative_to(one) for folder in path.parents for one in closed(folder))
