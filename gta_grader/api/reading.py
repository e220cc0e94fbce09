"""`read`: what judges and checks see of a file."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gta_grader.api.common import PathLike, as_paths
from gta_grader.evidence import Document, Library, open_files
from gta_grader.evidence.kinds import may_load_neighbours
from gta_grader.model import CannotGrade, InputError
from gta_grader.runtime.secrets import redact, remember_keys
from gta_grader.runtime.workers import usable_cores
from gta_grader.suites.folders import list_files


@dataclass(frozen=True, slots=True)
class Reading:
    file: str
    kind: str
    # What a reader sees, with each place in brackets and then what only judges see, such as formulas.
    text: str
    hidden: list[str]
    error: str | None
    gaps: list[str]
    properties: dict[str, int | float | str]


def read(files: PathLike | Iterable[PathLike]) -> Iterator[Reading]:
    """Reads files side by side, and yields them in order. A folder stands for the files in it."""
    paths = as_paths(files)
    if absent := [f"{path}: No such file or directory" for path in paths if not path.exists()]:
        raise InputError(*absent)
    remember_keys()
    return _readings(
        [file for path in paths for file in (sorted(list_files(path)[0].values()) if path.is_dir() else [path])]
    )


def _readings(paths: list[Path]) -> Iterator[Reading]:
    with ThreadPoolExecutor(usable_cores() + 1) as threads, closing(Library()) as library:
        yield from threads.map(lambda path: _reading(path, _document(path, library)), paths)


def _document(path: Path, library: Library) -> Document:
    files = {path.name: path}
    if may_load_neighbours(path.name):
        try:
            files = list_files(path.parent)[0] | files
        except (CannotGrade, OSError):  # Not a submission's folder, but perhaps the user's home.
            files = {one.name: one for one in path.parent.iterdir() if one.is_file() and not one.is_symlink()} | files
    return next(exhibit for exhibit in open_files(files, library) if exhibit.name == path.name).document


def _reading(path: Path, document: Document) -> Reading:
    lines, notes, place = [], [], ""
    for passage in document.passages:
        if passage.place != place:
            lines.append(f"[{(place := passage.place)}]")
        lines.append(passage.text)
        if passage.notes:
            notes += [f"[behind the text{', ' if passage.location else ''}{passage.location}]", passage.notes]
    return Reading(
        file=str(path),
        kind=document.kind,
        text=redact("\n".join(lines + notes)),
        hidden=[redact(passage.text) for passage in document.hidden],
        error=document.broken or document.unread,
        gaps=list(document.gaps),
        properties=document.properties,
    )
