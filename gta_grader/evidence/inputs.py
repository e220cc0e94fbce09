"""What a task gives its agent: its inputs, less the results, answers and hidden files that a folder of them holds."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from pathlib import Path

from gta_grader.model import CannotGrade, Task

_STORE = "store.sqlite"
# All that jobs write in an OUT.
OUT_PARTS = (
    *("results.jsonl", "assisted.jsonl", "summary.json", "report.html", _STORE, f"{_STORE}-wal", f"{_STORE}-shm"),
    *("runs", ".state", ".drafts", ".replaced"),
)


def input_files(task: Task, out: Path | None = None, work: Iterable[Path] = ()) -> dict[str, Path]:
    """Those that exist, by name. `out` is an OUT that may have no store yet.

    A deliverable that equals an input does not count, so no file of the `work` may pass for one of a folder's.
    """
    named = {name: task.folder / name for name in task.inputs}
    if not any(path.is_dir() for path in named.values()):
        return {Path(name).as_posix(): path for name, path in named.items() if path.is_file()}
    references = (one.check.get("reference") for one, _ in task.walk() if one.check)
    answers = {task.folder / name for name in references if isinstance(name, str)}
    own, is_result, hides = {path.resolve() for path in work}, results_test(task.folder, out), is_all_given(task)

    def is_given(name: str, path: Path) -> bool:
        if hides and any(part.startswith(".") and part != ".." for part in name.split("/")):
            return False
        return not (path in answers or (real := path.resolve()) in own or is_result(real))

    found = {}
    for name, given in named.items():
        if given.is_file():
            found[Path(name).as_posix()] = given
        elif given.is_dir():
            found |= _within(given, Path(name), is_given)
    return found


def _within(folder: Path, name: Path, is_given: Callable[[str, Path], bool]) -> Iterator[tuple[str, Path]]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise CannotGrade(f"the input {name} cannot be opened: {error.strerror}") from None
    for path in paths:
        # A name that is not valid UTF-8 could be neither shown nor stored.
        inner = name / os.fsencode(path.name).decode(errors="backslashreplace")
        if (path.is_file() or (path.is_dir() and not path.is_symlink())) and is_given(inner.as_posix(), path):
            yield from _within(path, inner, is_given) if path.is_dir() else [(inner.as_posix(), path)]


def is_all_given(task: Task) -> bool:
    """Whether an input is the rubric's own folder, or one above it."""
    return any(task.folder.resolve().is_relative_to((task.folder / name).resolve()) for name in task.inputs)


def results_test(home: Path, out: Path | None = None) -> Callable[[Path], bool]:
    """Whether a resolved path is of `out` or another OUT. One that holds `home` has the user's own files too."""
    home = home.resolve()

    @cache
    def closed(folder: Path) -> Collection[Path]:
        if folder != out and not os.path.lexists(folder / _STORE):
            return ()
        return [folder / part for part in OUT_PARTS] if home.is_relative_to(folder) else [folder]

    return lambda path: any(path.is_relative_to(one) for folder in path.parents for one in closed(folder))
