"""`convert`: rubrics in any format in, native rubrics out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gta_grader.api.common import PathLike, as_paths
from gta_grader.api.saving import Contents, changes_among, copies, file_name, moved, write
from gta_grader.model import InputError, Task
from gta_grader.suites import Suite, load_rubrics
from gta_grader.suites.named_files import named_files
from gta_grader.suites.writing import to_yaml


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
        write(changes_among(contents, overwrite=overwrite, remedy="choose another --out, or add --overwrite"))
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from None
    return Conversion(paths, suite.warnings)


def _plan(suite: Suite, out: Path) -> tuple[dict[str, Path], Contents]:
    """Each task's file, and for every file its text or its source."""
    tasks = list(suite.tasks.values())
    homes = _homes(tasks, out)
    contents: Contents = {}
    for folder, name in dict.fromkeys((task.folder, name) for task in tasks for name in named_files(task)):
        contents |= copies(folder, name, homes[folder])
    taken = {path.stem.casefold() for path in contents if path.suffix.lower() == ".yaml"}
    paths = {}
    for task in tasks:
        home = homes[task.folder] if any(named_files(task)) else out
        paths[task.id] = home / f"{file_name(task.id, taken)}.yaml"
        contents[paths[task.id]] = (_comment(suite.comments[task.id]) + to_yaml([moved(task, home)], home)).encode()
    return paths, contents


def _homes(tasks: Sequence[Task], out: Path) -> dict[Path, Path]:
    """Files keep their names, so tasks that take them from different folders go to different folders."""
    first_of = {task.folder: task.id for task in reversed(tasks) if any(named_files(task))}
    if len(first_of) == 1:
        return dict.fromkeys(first_of, out)
    folder_names = set[str]()
    return {folder: out / file_name(name, folder_names) for folder, name in first_of.items()}


def _comment(lines: Sequence[str]) -> str:
    printable = ("".join(letter if letter.isprintable() else " " for letter in line) for line in lines)
    return "".join(f"# {line}\n" for line in printable)
