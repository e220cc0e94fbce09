"""Saves rubrics in another folder, with copies of the files that they name."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gta_grader.checks.fields import files_under
from gta_grader.model import InputError, Task
from gta_grader.suites.named_files import name_from, named_files, with_files_renamed

# For each file to write, its text or its source.
Contents = dict[Path, bytes | Path]
_LONGEST_NAME = 60


def copies(folder: Path, name: str, home: Path) -> Iterator[tuple[Path, Path]]:
    if _is_inside(name):
        yield from ((home / file.relative_to(folder), file) for file in files_under(folder / name))


def moved(task: Task, home: Path) -> Task:
    """The task beside its copies. A file from outside the rubric's folder is not copied, but named where it is."""
    renamed = with_files_renamed(task, lambda name: name if _is_inside(name) else name_from(home, task, name))
    return replace(renamed, folder=home)


def file_name(task_id: str, taken: set[str]) -> str:
    name = stem = re.sub(r"[^\w.-]+", "-", task_id)[:_LONGEST_NAME].strip(".-") or "task"
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.casefold())
    return name


def add_copies(task: Task, home: Path, contents: Contents) -> None:
    """Raises InputError if another task has a different file of the same name."""
    for path, source in (pair for name in named_files(task) for pair in copies(task.folder, name, home)):
        if not _holds(source, contents.setdefault(path, source)):
            raise InputError(f"{task.id}: another task has a different {path.name}; `convert` them, and plan each")


def changes_among(contents: Contents, *, overwrite: bool, remedy: str) -> Contents:
    """What is not yet in place. Raises InputError if that would replace a file."""
    changes = {path: content for path, content in contents.items() if not _holds(path, content)}
    if not overwrite and (taken := [path for path in changes if os.path.lexists(path)]):
        raise InputError(*(f"{path}: exists and differs; {remedy}" for path in taken))
    return changes


def write(contents: Contents) -> None:
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # A link would carry the writing elsewhere.
        if isinstance(content, Path):
            shutil.copyfile(content, path)
        else:
            path.write_bytes(content)


def _is_inside(name: str) -> bool:
    return bool(Path(name).parts) and not Path(name).anchor and ".." not in Path(name).parts


def _holds(path: Path, content: bytes | Path) -> bool:
    if not path.is_file():
        return False
    return filecmp.cmp(content, path, shallow=False) if isinstance(content, Path) else path.read_bytes() == content
