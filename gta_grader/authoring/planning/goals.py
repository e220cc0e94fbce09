"""Reads what is to be planned: a goal as text, a document that holds one, a list of many, or a rubric."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from gta_grader.evidence import Library, open_files
from gta_grader.evidence.records import read_text
from gta_grader.model import InputError
from gta_grader.suites import Suite, load_rubrics
from gta_grader.suites.data_file import DataFile, Route, numbered_lines
from gta_grader.suites.importers import pinchbench

_DATA_SUFFIXES = (".jsonl", ".json", ".yaml", ".yml")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_FILE_NAME = re.compile(r"[!-~]*(\.[A-Za-z]\w{0,5}|/[!-~]*)")
# A task cannot be without checkpoints, so this one holds their place until they are planned.
_UNPLANNED = [{"id": "unplanned", "requirement": "The goal is met."}]


def goal_path(goal: str | os.PathLike[str]) -> Path | None:
    """None for a goal that is given as text. A mistyped file name is not taken for one."""
    is_file = not isinstance(goal, str) or os.path.exists(goal) or _FILE_NAME.fullmatch(goal)  # noqa: PTH110
    return Path(goal).expanduser() if is_file else None


def read_goals(goal: str | os.PathLike[str], default_id: str) -> Suite:
    suite, path = Suite(), goal_path(goal)
    if path is None:
        suite.add({"id": default_id, "goal": goal, "checkpoints": _UNPLANNED}, Path(), lambda _: "GOAL")
    elif not path.exists():
        raise InputError(f"{path}: No such file or directory")
    elif path.is_dir() or path.suffix.lower() in _TABLE_SUFFIXES or _is_benchmark_task(path):
        return load_rubrics([path])
    elif path.suffix.lower() in _DATA_SUFFIXES:
        records = list(_records(path))
        if not any(_is_bare_goal(data) for _, _, data in records):
            return load_rubrics([path])
        for number, (file, start, data) in enumerate(records, start=1):
            _add_goal(suite, file, start, data, f"{path.stem}-{number}")
    else:
        suite.add({"id": path.stem, "goal": _text_of(path), "checkpoints": _UNPLANNED}, Path(), lambda _: str(path))
    if suite.problems:
        raise InputError(*suite.problems)
    return suite


def add_inputs(suite: Suite, inputs: Sequence[Path]) -> None:
    if absent := [f"{path}: No such file or directory" for path in inputs if not path.exists()]:
        raise InputError(*absent)
    for task in list(suite.tasks.values()):
        names = [Path(os.path.relpath(path.resolve(), task.folder.resolve())).as_posix() for path in inputs]
        suite.tasks[task.id] = replace(task, inputs=tuple(dict.fromkeys([*task.inputs, *names])))


def _records(path: Path) -> Iterator[tuple[DataFile, Route, object]]:
    if path.suffix.lower() == ".jsonl":
        for number, line in numbered_lines(path):
            yield (file := DataFile(path, line, first_line=number)), (), file.data
    elif isinstance((file := DataFile(path)).data, list):
        yield from ((file, (index,), item) for index, item in enumerate(file.data))
    else:
        yield file, (), file.data


def _is_benchmark_task(path: Path) -> bool:
    return path.suffix.lower() == ".md" and pinchbench.recognises(read_text(path))


def _is_bare_goal(data: object) -> bool:
    return isinstance(data, str) or (isinstance(data, dict) and "goal" in data and "checkpoints" not in data)


def _add_goal(suite: Suite, file: DataFile, start: Route, data: object, default_id: str) -> None:
    task = data if isinstance(data, dict) else {"goal": data}
    suite.add(
        {"id": default_id, "checkpoints": _UNPLANNED} | task,
        file.path.parent,
        lambda route: file.where(start + route),
        lambda route: file.spelling(start + route),
    )


def _text_of(path: Path) -> str:
    with closing(Library()) as library:
        document = open_files({path.name: path}, library)[0].document
    if cause := document.broken or document.unread or next(iter(document.gaps), None):
        raise InputError(f"{path}: {cause}")
    return document.text.strip()
