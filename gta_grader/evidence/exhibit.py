"""One file of the work, read on first use."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from gta_grader.evidence.document import Document, Picture, Source, Table
from gta_grader.evidence.library import Library
from gta_grader.evidence.readers.text import line_passages
from gta_grader.evidence.steps import Rendering, Step
from gta_grader.runtime.store import key_of


class Exhibit(Protocol):
    """A deliverable, an input or the final message."""

    name: str
    size: int
    digest: str

    @property
    def document(self) -> Document:
        """Never raises for a bad file: see `Document.broken`, `unread` and `gaps`."""

    def tables(self) -> list[Table]:
        """Raises BrokenDeliverable or CannotGrade."""

    def pictures(self, limit: int) -> list[Picture]:
        """At most `limit` pictures of it. Raises BrokenDeliverable or CannotGrade."""

    def embedded_pictures(self, limit: int) -> list[Picture]:
        """The pictures stored in an Office file, for when `pictures` cannot draw its pages."""


class FileExhibit:
    def __init__(self, source: Source, size: int, digests: Mapping[str, str], library: Library) -> None:
        self.source = source
        self.name = source.name
        self.size = size
        self.digest = digests[source.name]
        self._digests = digests
        self._library = library
        self._document: Document | None = None

    @property
    def document(self) -> Document:
        # Not cached_property: before Python 3.12 that holds one lock for all instances.
        if self._document is None:
            self._document = self._library.document(self.source, self._digests)
        return self._document

    def tables(self) -> list[Table]:
        return self._library.tables(self.source, self._digests)

    def pictures(self, limit: int) -> list[Picture]:
        return self._library.pictures(self.source, self._digests, limit)

    def embedded_pictures(self, limit: int) -> list[Picture]:
        return self._library.embedded_pictures(self.source, self._digests, limit)

    def render(self, steps: Sequence[Step] = (), selector: str | None = None, screenshots: bool = False) -> Rendering:
        """A web page after the steps.

        Raises BrokenDeliverable if a step cannot be done, and CannotGrade for an invalid selector, for no browser, or
        if the step may have needed an outside script.
        """
        return self._library.render(self.source, self._digests, steps, selector, screenshots)


class TextExhibit:
    """Text that is no file, such as the final message."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.size = len(text)
        self.digest = key_of(text).hex()
        self.document = Document(kind="text", passages=tuple(line_passages(text)))

    def tables(self) -> list[Table]:
        return []

    def pictures(self, limit: int) -> list[Picture]:
        return []

    def embedded_pictures(self, limit: int) -> list[Picture]:
        return []


def open_files(files: Mapping[str, Path], library: Library) -> list[FileExhibit]:
    """Exhibits for files that belong together, in order of name."""
    measures = {name: _measure(path, library) for name, path in files.items()}
    digests = {name: digest for name, (digest, _) in measures.items()}
    return [
        FileExhibit(Source(files[name], name, files), measures[name][1], digests, library) for name in sorted(files)
    ]


def _measure(path: Path, library: Library) -> tuple[str, int]:
    try:
        return library.digest(path)
    except OSError:  # Reading it will fail too, and say why.
        return key_of("unreadable", str(path)).hex(), 0
