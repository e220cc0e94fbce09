"""Finds rubric files and hands each to the format that recognises its content."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from gta_grader.model import InputError
from gta_grader.suites import gta_atomic, gta_workflow, native
from gta_grader.suites.data_file import DataFile
from gta_grader.suites.suite import Suite


class Format(NamedTuple):
    recognises: Callable[[object], bool]
    read: Callable[[DataFile, Suite], None]
    # An eval pack repeats the tasks of the dataset that it lies beside.
    is_sought_in_folders: bool = True


_FORMATS = (
    Format(native.recognises, native.read),
    Format(gta_workflow.recognises, gta_workflow.read),
    Format(gta_atomic.recognises, gta_atomic.read),
    Format(gta_workflow.is_pack, gta_workflow.read_pack, is_sought_in_folders=False),
)
_SUFFIXES = (".yaml", ".yml", ".json")


def load_rubrics(paths: Sequence[Path], *, keep_places: bool = False) -> Suite:
    """Raises InputError with every problem in every file. `keep_places` is for `Suite.where`."""
    suite = Suite(keep_places=keep_places)
    for path in paths:
        found_before = len(suite.tasks) + len(suite.problems)
        if path.is_dir():
            _read_folder(path, suite)
        else:
            suite.problems += _read_file(path, suite, in_folder=False)
        if len(suite.tasks) + len(suite.problems) == found_before:
            suite.problems.append(f"{path}: holds no rubric; a task has an id, a goal and checkpoints")
    if suite.problems:
        raise InputError(*suite.problems)
    return suite


def _read_folder(folder: Path, suite: Suite) -> None:
    """Data that is no rubric is passed over, since inputs and schemas lie beside rubrics."""
    unreadable = {}
    for path in sorted(folder.rglob("*")):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in _SUFFIXES and not is_hidden and path.is_file():
            unreadable[path.resolve()] = _read_file(path, suite, in_folder=True)
    # An input may be malformed on purpose.
    inputs = {(task.folder / name).resolve() for task in suite.tasks.values() for name in task.inputs}
    suite.problems += [problem for path, problems in unreadable.items() if path not in inputs for problem in problems]


def _read_file(path: Path, suite: Suite, *, in_folder: bool) -> Sequence[str]:
    """Returns what kept the file from being parsed."""
    try:
        file = DataFile(path)
    except InputError as error:
        return error.problems
    formats = [known for known in _FORMATS if known.is_sought_in_folders or not in_folder]
    try:
        if found := next((known for known in formats if known.recognises(file.data)), None):
            found.read(file, suite)
        elif not in_folder and file.data and isinstance(file.data, dict | list):
            native.read(file, suite)  # Its faults say best what is amiss.
    except RecursionError:
        suite.problems.append(f"{path}: the checkpoints are nested too deeply")
    return ()
