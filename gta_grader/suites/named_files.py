"""The files that a task names, all relative to its folder: its inputs, and those of its checks."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gta_grader.model import Checkpoint, Task

_FILE_KEYS = ("reference", "schema", "file", "files")


def named_files(task: Task) -> Iterator[str]:
    yield from task.inputs
    for checkpoint, _ in task.walk():
        for value in _file_values(checkpoint).values():
            yield from (name for name in (value if isinstance(value, list) else [value]) if _is_file_name(name, task))


def with_files_renamed(task: Task, rename: Callable[[str], str]) -> Task:
    def in_check(value: Any) -> object:
        if isinstance(value, list):
            return [in_check(item) for item in value]
        return rename(value) if _is_file_name(value, task) else value

    def renamed(one: Checkpoint) -> Checkpoint:
        if one.check:
            return replace(one, check=one.check | {key: in_check(value) for key, value in _file_values(one).items()})
        return replace(one, checkpoints=tuple(map(renamed, one.checkpoints))) if one.checkpoints else one

    return replace(task, inputs=tuple(map(rename, task.inputs)), checkpoints=tuple(map(renamed, task.checkpoints)))


def name_from(folder: Path, task: Task, name: str) -> str:
    """How a rubric in another folder names this file of the task."""
    # Resolved, because `..` leaves a linked folder by its real parent.
    return Path(os.path.relpath(task.folder.resolve() / name, folder.resolve())).as_posix()


def _file_values(checkpoint: Checkpoint) -> dict[str, Any]:
    return {key: value for key, value in (checkpoint.check or {}).items() if key in _FILE_KEYS}


def _is_file_name(value: object, task: Task) -> bool:
    """A schema may be inline, and a plug-in's `reference` may be any text."""
    return isinstance(value, str) and os.path.exists(task.folder / value)  # noqa: PTH110
