"""Files to text and pictures."""

from importlib import import_module
from typing import TYPE_CHECKING

from gta_grader.evidence.document import Document, Heading, Passage, Picture, Rendering, Source, Table

if TYPE_CHECKING:
    from gta_grader.evidence.exhibit import Exhibit, FileExhibit, open_files
    from gta_grader.evidence.library import Library
    from gta_grader.evidence.snapshot import FileChanged
    from gta_grader.evidence.steps import Step
    from gta_grader.evidence.work import Evidence, blind_spot

__all__ = [
    "Document",
    "Evidence",
    "Exhibit",
    "FileChanged",
    "FileExhibit",
    "Heading",
    "Library",
    "Passage",
    "Picture",
    "Rendering",
    "Source",
    "Step",
    "Table",
    "blind_spot",
    "open_files",
]

# Each is imported on first use, since a worker process needs none.
_HOMES = {
    **dict.fromkeys(("Exhibit", "FileExhibit", "open_files"), "exhibit"),
    **dict.fromkeys(("Evidence", "blind_spot"), "work"),
    "FileChanged": "snapshot",
    "Library": "library",
    "Step": "steps",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
