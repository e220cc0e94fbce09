"""What readers make of a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

# Readers end a passage at the next natural break after this many characters, so that retrieval can pick among them.
PASSAGE_SIZE = 2_000


@dataclass(frozen=True, slots=True)
class Source:
    """A file to read. `neighbours` are the only other files that it may load, such as a page's style sheet."""

    path: Path
    name: str
    neighbours: Mapping[str, Path] = field(default_factory=dict)
    # The bytes of a small file as they were hashed, which no later write can change.
    data: bytes | None = field(default=None, repr=False)

    def read_bytes(self) -> bytes:
        return self.path.read_bytes() if self.data is None else self.data


@dataclass(frozen=True, slots=True)
class Passage:
    """A run of text as a reader sees it. In any table, a row is a line and tabs part its cells.

    With a `unit`, each line of `text` has its own number, counted from `start`: a line of a text file, a row of a
    CSV file, or a row of the sheet named by `place` with its cells from column A.
    """

    text: str
    place: str = ""
    unit: Literal["line", "row", "cell"] | None = None
    start: int = 1
    # For judges alone, and never matched by a check: the formulas behind the values, a link's target.
    notes: str = ""
    # Read by our OCR or heard by our speech model, so a wrong letter may be ours.
    is_recognised: bool = False

    @property
    def location(self) -> str:
        """The whole passage: `page 2`, `lines 1-40`, `Sales, rows 41-80`."""
        if self.unit is None:
            return self.place
        word, last = "line" if self.unit == "line" else "row", self.start + self.text.count("\n")
        return self._within(f"{word} {last}" if last == self.start else f"{word}s {self.start}-{last}")

    def locate(self, offset: int) -> str:
        """One character of `text`: `page 2`, `line 17`, `Sales!C52`."""
        if self.unit is None:
            return self.place
        number = self.start + self.text.count("\n", 0, offset)
        if self.unit != "cell":
            return self._within(f"{self.unit} {number}")
        column = self.text.count("\t", self.text.rfind("\n", 0, offset) + 1, offset)
        return f"{self.place}!{column_letters(column)}{number}"

    def _within(self, part: str) -> str:
        return f"{self.place}, {part}" if self.place else part


def column_letters(index: int) -> str:
    """A spreadsheet column's name; 0 is A."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    level: int
    location: str


@dataclass(frozen=True, slots=True)
class Table:
    """Visible cells as displayed. For a sheet, `place` is its name and `rows[0][0]` is A1; hidden cells are blank."""

    place: str
    rows: list[list[str]]
    # By cell name, such as "B7": a sheet's formulas, and its numbers before formatting.
    formulas: dict[str, str] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Picture:
    """A page, slide, frame or embedded image as PNG or JPEG, sized for a judge."""

    location: str
    media_type: str
    data: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    # What the bytes are, whatever the name says: "pdf", "docx", "markdown", "image", "binary".
    kind: str
    passages: tuple[Passage, ...] = ()
    # Text that a reader would not see. It earns no credit.
    hidden: tuple[Passage, ...] = ()
    headings: tuple[Heading, ...] = ()
    # Measured facts, such as pages, slides, sheets, width, height and seconds.
    properties: dict[str, int | float | str] = field(default_factory=dict)
    # The agent's failure: the file is corrupt, empty or not what its name says.
    broken: str | None = None
    # Our failure to read the file at all: a limit, a crash, a missing program.
    unread: str | None = None
    # Our failure to read part of its text, such as a scanned page with no OCR installed.
    gaps: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages if passage.text)


@dataclass(frozen=True, slots=True)
class Rendering:
    """A page after its steps. `matches` holds the text of each visible element that the selector matched."""

    document: Document
    matches: tuple[str, ...] = ()
    pictures: tuple[Picture, ...] = ()


def spread(count: int, limit: int) -> list[int]:
    """Which of `count` pages to show, counted from 0: all of them, or the first, the last and even steps between."""
    if count <= limit or limit <= 1:
        return list(range(min(count, limit)))
    return [round(step * (count - 1) / (limit - 1)) for step in range(limit)]
