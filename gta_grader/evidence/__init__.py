"""Files to text and pictures."""

from gta_grader.evidence.document import Document, Heading, Passage, Picture, Source, Table
from gta_grader.evidence.exhibit import Exhibit, FileExhibit, open_files
from gta_grader.evidence.library import Library
from gta_grader.evidence.steps import Rendering, Step
from gta_grader.evidence.work import Evidence, blind_spot

__all__ = [
    "Document",
    "Evidence",
    "Exhibit",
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
