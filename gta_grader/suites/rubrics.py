"""Finds rubric files and hands each to the format that recognises its content."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gta_grader.evidence.decoding import decode
from gta_grader.model import InputError, Task
from gta_grader.model.forms.state import SCORING as FORMS
from gta_grader.suites import gta_atomic, gta_workflow, importers, native
from gta_grader.suites.data_file import JSON_LINES, DataFile, numbered_lines
from gta_grader.suites.named_files import named_files
from gta_grader.suites.suite import Suite
from gta_grader.suites.turking import tasks as turking
from gta_grader.suites.turking.batch import files_of
from gta_grader.suites.webarena import configs as webarena


class Format(NamedTuple):
    recognises: Callable[[object], bool]
    read: Callable[[DataFile, Suite], None]
    # Eval packs and graded trees repeat the tasks of the rubrics that they lie beside.
    is_a_copy: bool = False


_FORMATS = (
    Format(native.recognises, native.read),
    Format(webarena.recognises, webarena.read),
    Format(gta_workflow.recognises, gta_workflow.read),
    Format(gta_atomic.recognises, gta_atomic.read),
    Format(gta_workflow.is_pack, gta_workflow.read_pack, is_a_copy=True),
    Format(importers.is_result, importers.read, is_a_copy=True),
    Format(importers.recognises, importers.read),
)
_DATA = (".yaml", ".yml", ".json", *JSON_LINES)
_DOCUMENTS = (".md", ".markdown", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
# Documents and folders of documents that are never rubrics, whatever they hold.
_NOT_RUBRICS = re.compile(
    r"(readme|changelog|changes|contributing|license|notice|todo|roadmap|agents|claude|skill)([._-].*)?\.(md|markdown)"
    r"|.*(task|request|issue)_template\..*|~\$.*|assets|attachments|inputs|runs|workspaces|(.*_)?files|node_modules",
    re.IGNORECASE,
)
_FIRST_LINE_BYTES = 1_000_000
# What marks a folder as an OUT.
_STORE = "store.sqlite"


def load_rubrics(paths: Sequence[Path], *, keep_places: bool = False, skip: Sequence[Path] = ()) -> Suite:
    """Raises InputError with every problem in every file. `keep_places` is for `Suite.where`.

    The folders of `skip`, such as runs, are passed over where they lie inside a folder of rubrics.
    """
    suite = Suite(keep_places=keep_places)
    for path in paths:
        found_before = len(suite.tasks) + len(suite.problems)
        try:
            if path.is_dir():
                _Folder(path, suite).read({one.resolve() for one in skip})
            else:
                _read_named_file(path, suite)
        except InputError as error:
            suite.problems += error.problems
        if len(suite.tasks) + len(suite.problems) == found_before:
            suite.problems.append(f"{path}: holds no rubric; a task has an id, a goal and checkpoints")
    if suite.problems:
        raise InputError(*suite.problems)
    for folder in {task.folder for task in suite.tasks.values() if task.scoring == FORMS}:
        suite.sources.update((files_of(folder) or ())[1:])
    return suite


def _read_named_file(path: Path, suite: Suite) -> None:
    suffix = path.suffix.lower()
    suite.sources.add(path)
    if turking.is_split(path):
        turking.read_split(path, suite)
    elif suffix in _DOCUMENTS:
        from gta_grader.suites.importers import documents

        documents.read(path, suite)
    elif suffix == ".parquet":
        raise InputError(f"{path}: Parquet is not read; save it as JSONL, such as with pandas' `to_json(lines=True)`")
    elif suffix in JSON_LINES:
        _read_lines(path, suite)
    else:
        file = DataFile(path)
        if found := _format_of(file):
            _read(found.read, file, suite)
        elif file.data and isinstance(file.data, dict | list):
            _read(native.read, file, suite)  # Its faults say best what is amiss.


def _read_lines(path: Path, suite: Suite) -> None:
    has_tasks = False
    for number, line in numbered_lines(path):
        try:
            file = DataFile(path, line, first_line=number)
        except InputError as error:
            suite.problems += error.problems
            continue
        if found := _format_of(file):
            has_tasks = True
            _read(found.read, file, suite)
            continue
        suite.problems.append(f"{path}:{number}: not a task in any known format, such as GDPval's or HealthBench's")
        if not has_tasks:
            return


def _format_of(file: DataFile) -> Format | None:
    return next((known for known in _FORMATS if known.recognises(file.data)), None)


def _read(read: Callable[[DataFile, Suite], None], file: DataFile, suite: Suite) -> None:
    tasks = file.data if isinstance(file.data, list) else [file.data]
    cases = (task.get("cases") for task in tasks if isinstance(task, dict))
    suite.sources |= {file.path, *(file.path.parent / name for name in cases if isinstance(name, str))}
    try:
        read(file, suite)
    except RecursionError:
        suite.problems.append(f"{file.path}: the checkpoints are nested too deeply")


class _Folder:
    """What is no rubric is passed over, since inputs, schemas, notes and results lie beside rubrics."""

    def __init__(self, folder: Path, suite: Suite) -> None:
        self._folder, self._suite = folder, suite
        self._tasks_before = len(suite.tasks)
        self._problems: dict[Path, list[str]] = {}
        self._copies: list[Path] = []

    def read(self, skip: set[Path]) -> None:
        documents = []
        files = sorted(_files_in(self._folder, skip))
        folders = {path.parent for path in files}
        forms = dict.fromkeys(one for one in turking.task_folders(self._folder) if one in folders)
        for folder in forms:
            turking.read_task_folder(folder, self._suite)
        for path in files:
            suffix, parts = path.suffix.lower(), path.relative_to(self._folder).parts
            if suffix == ".csv" and path.parent in forms:
                continue
            if suffix in _DATA and path.is_file():
                self._read_data(path)
            elif suffix in _DOCUMENTS and path.is_file() and not any(map(_NOT_RUBRICS.fullmatch, parts)):
                documents.append(path)
        # An input may be malformed on purpose, or look like a rubric.
        given = self._given_files() if documents or self._problems else set()
        documents = [path for path in documents if not _is_among(path, given)]
        if documents:
            self._read_documents(documents)
        if any(task.scoring in ("clawbench", "pinchbench") for task in self._tasks()):
            given.add((self._folder / "assets").resolve())
        problems = [one for path, found in self._problems.items() if not _is_among(path, given) for one in found]
        self._suite.problems += problems
        if not problems and not any(self._tasks()):
            for path in self._copies:
                _read_named_file(path, self._suite)

    def _read_documents(self, paths: Sequence[Path]) -> None:
        from gta_grader.suites.importers.documents import read_among

        homes = {task.folder for task in self._tasks()} | {path.parent for path in self._problems}
        read_among(paths, self._suite, homes and homes | {self._folder})

    def _read_data(self, path: Path) -> None:
        problems = self._suite.problems
        count = len(problems)
        try:
            if path.suffix.lower() not in JSON_LINES:
                self._read_if_rubric(DataFile(path))
            elif _begins_with_a_task(path):
                _read_lines(path, self._suite)
        except InputError as error:
            problems += error.problems
        if len(problems) > count:
            self._problems[path] = problems[count:]
            del problems[count:]

    def _read_if_rubric(self, file: DataFile) -> None:
        found = _format_of(file)
        if webarena.is_split_up(file):
            self._suite.sources.add(file.path)
        elif found and found.is_a_copy:
            self._copies.append(file.path)
            self._suite.sources.add(file.path)
        elif found:
            _read(found.read, file, self._suite)

    def _tasks(self) -> Iterator[Task]:
        return iter(list(self._suite.tasks.values())[self._tasks_before :])

    def _given_files(self) -> set[Path]:
        names = {(task.folder, name) for task in self._tasks() for name in named_files(task)}
        found = {(folder / name).resolve() for folder, name in names}
        # A task that is given its whole folder must not hide the faults of the rubrics in it.
        cases = {path.resolve() for path in self._suite.sources if path.suffix.lower() not in _DATA}
        return cases | (found - {folder.resolve() for folder in {folder for folder, _ in names}})


def _files_in(top: Path, skip: set[Path]) -> Iterator[Path]:
    """None that is hidden, in `skip` or among an OUT's runs, where a deliverable could pass for a rubric."""
    for folder, inner, names in os.walk(top):
        inner[:] = (name for name in inner if name[0] != "." and not (name == "runs" and _STORE in names))
        inner[:] = (name for name in inner if not (skip and Path(folder, name).resolve() in skip))
        yield from (Path(folder, name) for name in names if name[0] != ".")


def _is_among(path: Path, given: set[Path]) -> bool:
    path = path.resolve()
    return not given.isdisjoint((path, *path.parents))


def _begins_with_a_task(path: Path) -> bool:
    """Only a benchmark's: our own results, and traces, are JSONL too."""
    try:
        with path.open("rb") as file:
            line = next(filter(bytes.strip, iter(lambda: file.readline(_FIRST_LINE_BYTES), b"")), b"")
        return importers.recognises(DataFile(path, decode(line)).data)
    except (OSError, InputError):
        return False
