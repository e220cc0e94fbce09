"""The rubric author's reference files, read just as deliverables are."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gta_grader.evidence import FileExhibit, Library, open_files
from gta_grader.model import BrokenDeliverable, CannotGrade


@contextmanager
def open_reference(path: Path, library: Library) -> Iterator[FileExhibit]:
    """A fault in it is the author's, and must not become the agent's zero."""
    try:
        yield open_files({path.name: path}, library)[0]
    except (BrokenDeliverable, CannotGrade) as fault:
        raise CannotGrade(f"the reference {path}: {fault}") from None


@contextmanager
def trial_library() -> Iterator[Library]:
    """For trying a reference file at parse time, when any failure refuses the check."""
    try:
        with closing(Library()) as library:
            yield library
    except CannotGrade as fault:
        raise ValueError(str(fault)) from None
