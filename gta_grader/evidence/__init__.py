"""Files to text and pictures."""

from gta_grader.evidence.document import Document, Heading, Passage, Picture, Rendering, Source, Table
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
