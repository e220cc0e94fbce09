"""`convert`: rubrics in any format in, native rubrics out."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gta_grader.api.common import PathLike, as_paths
from gta_grader.checks.fields import files_under
from gta_grader.model import InputError, Task
from gta_grader.suites import Suite, load_rubrics
from gta_grader.suites.named_files import name_from, named_files, with_files_renamed
from gta_grader.suites.writing import to_yaml

_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True)
class Conversion:
    # By task id.
    rubrics: dict[str, Path]
    warnings: list[str]


def convert(rubrics: PathLike | Iterable[PathLike], out: PathLike, *, overwrite: bool = False) -> Conversion:
    """Writes each task as a native rubric under `out`, with copies of the files that it names.

    Raises InputError, before anything is written, for a bad rubric or a file that would be overwritten.
    """
    suite = load_rubrics(as_paths(rubrics))
    try:
        paths, contents = _plan(suite, Path(out).expanduser())
        changes = {path: content for path, content in contents.items() if not _holds(path, content)}
        if not overwrite and (taken := [path for path in changes if os.path.lexists(path)]):
            raise InputError(
                *(f"{path}: exists and differs; choose another --out, or add --overwrite" for path in taken)
            )
        for path, content in changes.items():
            _write(path, content)
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from None
    return Conversion(paths, suite.warnings)


def _plan(suite: Suite, out: Path) -> tuple[dict[str, Path], dict[Path, bytes | Path]]:
    """Each task's file, and for every file its text or its source."""
    tasks = list(suite.tasks.values())
    homes = _homes(tasks, out)
    contents: dict[Path, bytes | Path] = {}
    for folder, name in dict.fromkeys((task.folder, name) for task in tasks for name in named_files(task)):
        contents |= _copies(folder, name, homes[folder])
    taken = {path.stem.casefold() for path in contents if path.suffix.lower() == ".yaml"}
    paths = {}
    for task in tasks:
        home = homes[task.folder] if any(named_files(task)) else out
        paths[task.id] = home / f"{_file_name(task.id, taken)}.yaml"
        contents[paths[task.id]] = (_comment(suite.comments[task.id]) + to_yaml([_moved(task, home)], home)).encode()
    return paths, contents


def _homes(tasks: Sequence[Task], out: Path) -> dict[Path, Path]:
    """Files keep their names, so tasks that take them from different folders go to different folders."""
    first_of = {task.folder: task.id for task in reversed(tasks) if any(named_files(task))}
    if len(first_of) == 1:
        return dict.fromkeys(first_of, out)
    folder_names = set[str]()
    return {folder: out / _file_name(name, folder_names) for folder, name in first_of.items()}


def _copies(folder: Path, name: str, home: Path) -> Iterator[tuple[Path, Path]]:
    if _is_inside(name):
        yield from ((home / file.relative_to(folder), file) for file in files_under(folder / name))


def _moved(task: Task, home: Path) -> Task:
    """A file from outside the rubric's folder is not copied, but named where it is."""
    moved = with_files_renamed(task, lambda name: name if _is_inside(name) else name_from(home, task, name))
    return replace(moved, folder=home)


def _is_inside(name: str) -> bool:
    return bool(Path(name).parts) and not Path(name).anchor and ".." not in Path(name).parts


def _file_name(task_id: str, taken: set[str]) -> str:
    name = stem = re.sub(r"[^\w.-]+", "-", task_id)[:_LONGEST_NAME].strip(".-") or "task"
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    taken.add(name.casefold())
    return name


def _comment(lines: Sequence[str]) -> str:
    printable = ("".join(letter if letter.isprintable() else " " for letter in line) for line in lines)
    return "".join(f"# {line}\n" for line in printable)


def _holds(path: Path, content: bytes | Path) -> bool:
    if not path.is_file():
        return False
    return filecmp.cmp(content, path, shallow=False) if isinstance(content, Path) else path.read_bytes() == content


def _write(path: Path, content: bytes | Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # A link would carry the writing elsewhere.
    if isinstance(content, Path):
        shutil.copyfile(content, path)
    else:
        path.write_bytes(content)
