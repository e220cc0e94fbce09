"""One file of the work, read on first use."""

import threading
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from gta_grader.evidence.document import Document, Picture, Rendering, Source, Table
from gta_grader.evidence.library import Library, confirm
from gta_grader.evidence.readers.text import line_passages
from gta_grader.evidence.snapshot import SMALL_BYTES, Snapshot
from gta_grader.runtime.store import key_of

if TYPE_CHECKING:
    from gta_grader.evidence.steps import Step

# How much of one submission's small files stays in memory.
_HELD_BYTES = 1_000_000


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


class _Shelf:
    """Files that belong together, and what was read of them. It knows no exhibit, so it is freed with the last."""

    def __init__(self, files: Mapping[str, Path], library: Library) -> None:
        self.library = library
        self.snapshots: dict[str, Snapshot] = {}
        self.sources: dict[str, Source] = {}
        room = _HELD_BYTES
        for name in sorted(files):
            snapshot = self.snapshots[name] = library.snapshot(files[name])
            if snapshot.data and (room := room - snapshot.size) < 0:
                snapshot.data = None
            self.sources[name] = Source(snapshot.path, name, files, snapshot.data)
        # These are read side by side as soon as one of them is wanted.
        self.together: Collection[str] = ()
        self._documents: dict[str, Document] = {}
        self._lock = threading.Lock()

    def document(self, name: str) -> Document:
        if name not in self._documents:
            with self._lock:
                if name not in self._documents:
                    self._read(name)
        return self._documents[name]

    def _read(self, wanted: str) -> None:
        names = [wanted]
        if len(self.together) > 1 and wanted in self.together and self._is_slow(wanted):
            # The largest first, so that no core is left alone with one at the end.
            others = [name for name in self.together if name not in self._documents and self._is_slow(name)]
            names = sorted({wanted, *others}, key=lambda name: -self.snapshots[name].size)
        read = self.library.side_by_side(lambda name: self.library.document(self.sources[name], self.snapshots), names)
        self._documents.update(zip(names, read, strict=True))

    def _is_slow(self, name: str) -> bool:
        snapshot = self.snapshots[name]
        return snapshot.size >= SMALL_BYTES or not self.library.is_light([snapshot.path])


class FileExhibit:
    def __init__(self, name: str, shelf: _Shelf) -> None:
        self.name = name
        self.source = shelf.sources[name]
        self.size = shelf.snapshots[name].size
        self.digest = shelf.snapshots[name].digest
        self._shelf = shelf
        self._library, self._snapshots = shelf.library, shelf.snapshots

    @property
    def document(self) -> Document:
        return self._shelf.document(self.name)

    def confirm(self) -> None:
        """Raises FileChanged unless the file at `source.path` is still the one that `digest` names."""
        confirm(self._snapshots, [self.name])

    def tables(self) -> list[Table]:
        return self._library.tables(self.source, self._snapshots)

    def pictures(self, limit: int) -> list[Picture]:
        return self._library.pictures(self.source, self._snapshots, limit)

    def embedded_pictures(self, limit: int) -> list[Picture]:
        return self._library.embedded_pictures(self.source, self._snapshots, limit)

    def render(self, steps: Sequence["Step"] = (), selector: str | None = None, screenshots: bool = False) -> Rendering:
        """A web page after the steps.

        Raises BrokenDeliverable if a step cannot be done, and CannotGrade for an invalid selector, for no browser, or
        if the step may have needed an outside script.
        """
        return self._library.render(self.source, self._snapshots, steps, selector, screenshots)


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
    shelf = _Shelf(files, library)
    return [FileExhibit(name, shelf) for name in shelf.sources]


def read_together(exhibits: Sequence[FileExhibit]) -> None:
    """Once the document of a slow one among these is wanted, all are read, on every core. They were opened together."""
    if exhibits:
        exhibits[0]._shelf.together = {exhibit.name for exhibit in exhibits}
