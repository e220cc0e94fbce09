"""Assembles a walk over a page, made with a browser or without, into text, headings and tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gta_grader.evidence import limits
from gta_grader.evidence.document import Document, Heading, Passage, Table
from gta_grader.evidence.readers.text import placed_passages

# ("text", words), ("pre", words), ("hidden", words), ("open", role) or ("close", role).
# A role is "block", "table", "row", "h1" to "h6", or "cell:<columns>:<rows>" with the cell's span.
Event = Sequence[str]

PLACE = "page"


@dataclass(slots=True)
class _Grid:
    rows: list[list[str]] = field(default_factory=list)
    # By column: the last row that a cell from above reaches into.
    covered: dict[int, int] = field(default_factory=dict)

    def add(self, text: str, columns: int, rows: int) -> None:
        if not self.rows:
            self.rows.append([])
        row, number = self.rows[-1], len(self.rows)
        while self.covered.get(len(row), 0) >= number:
            row.append("")
        for offset in range(min(max(columns, 1), limits.CELL_SPAN)):
            self.covered[len(row)] = number + rows - 1
            row.append("" if offset else text)


class Flow:
    def __init__(self, events: Iterable[Event]) -> None:
        self.tables: list[Table] = []
        self.hidden: list[str] = []
        self._headings: list[Heading] = []
        # The page's text, and above it that of each open heading or cell.
        self._texts: list[list[str]] = [[]]
        self._grids: list[_Grid] = []
        self._unseen: list[str] = []
        for action, value in events:
            if action == "hidden":
                self._unseen.append(value)
                continue
            if action != "text" or value.strip():
                self._end_hidden()
            if action == "open":
                self._open(value)
            elif action == "close":
                self._close(value)
            else:
                self._write(value, keep_spaces=action == "pre")
        self._end_hidden()
        self.text = _tidy(self._texts[0])

    def document(self, kind: str) -> Document:
        return Document(
            kind=kind,
            passages=tuple(placed_passages(self.text, PLACE)),
            hidden=tuple(Passage(text, PLACE) for text in dict.fromkeys(self.hidden)),
            headings=tuple(self._headings),
        )

    def _end_hidden(self) -> None:
        if text := " ".join("".join(self._unseen).split()):
            self.hidden.append(text)
        self._unseen.clear()

    def _write(self, text: str, *, keep_spaces: bool) -> None:
        parts = self._texts[-1]
        if not keep_spaces:
            starts_apart = text[:1].isspace() and parts and not parts[-1][-1].isspace()
            words = " ".join(text.split())
            text = (" " if starts_apart else "") + words + (" " if words and text[-1].isspace() else "")
        if text:
            parts.append(text)

    def _open(self, role: str) -> None:
        self._texts[-1].append("\n")
        if role == "table":
            self._grids.append(_Grid())
        elif role == "row" and self._grids:
            self._grids[-1].rows.append([])
        elif role.startswith(("cell", "h")):
            self._texts.append([])

    def _close(self, role: str) -> None:
        if role == "table":
            rows = [row for row in self._grids.pop().rows if any(row)]
            self._texts[-1] += ["\n" + "\t".join(row) for row in rows]
            self.tables += [Table(f"table {len(self.tables) + 1}", rows)] if rows else []
        elif role.startswith(("cell", "h")):
            text = " ".join("".join(self._texts.pop()).split())
            if role.startswith("cell") and self._grids:
                self._grids[-1].add(text, *map(int, role.split(":")[1:]))
            elif text:
                self._texts[-1].append(text)
                self._headings += [Heading(text, int(role[1]), PLACE)] if role[0] == "h" else []
        self._texts[-1].append("\n")


def _tidy(parts: Iterable[str]) -> str:
    return "\n".join(filter(None, (line.rstrip() for line in "".join(parts).split("\n"))))
