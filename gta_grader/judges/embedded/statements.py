"""Cuts the work into sentences, list items and table rows, each of which knows its place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gta_grader.evidence import Exhibit, Passage
from gta_grader.judges.embedded.words import terms, tidy, words
from gta_grader.model import Quote
from gta_grader.runtime.secrets import redact

LONGEST = 500
_HEADING_SIZE = 80
_MOST_CELLS = 8
# A line, with those that it wraps onto: they go on in lower case, or follow a long line that stops mid-sentence.
_BLOCK = re.compile(
    r"""[^\s][^\n]*+
    (?: (?<![.!?:|{\[\]}"]) \n (?![^\n]*[\t|]) (?: (?<=[^\n\t|]{60}\n) (?![ ]*(?:[-*+•▪●◦#>"]|\d+[.)][ ]))
                                               | (?<=[^\n\t|]{25}\n) (?=[ ]*[a-z]+\b(?!:)) ) [^\n]++ )*+""",
    re.VERBOSE,
)
_ABBREVIATIONS = words("mr mrs ms dr prof st inc ltd co corp vs approx fig jan feb aug sep sept oct nov dec")
_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z]\.)(?<!\.[a-z]\.)(?<!^\d\.)(?<!\bNo\.)"
    + "".join(rf"(?<!\b(?i:{word})\.)" for word in _ABBREVIATIONS)
    + r"[\"'”’)*_]*(?=\s)"
)
_PIECE = re.compile(rf"\S(?:.{{0,{LONGEST}}}(?=\s|\Z)|.{{{LONGEST}}})", re.DOTALL)
_BULLET = re.compile(r"[-*+•▪●◦–]\s|\d+[.)]\s")
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[-+($€£ ]*\d[\d.,]*[ %)kKM]*")


@dataclass(slots=True, eq=False)
class Statement:
    """`heading` is the title or lead-in that it stands under, and `columns` the header of a row's table."""

    text: str
    exhibit: Exhibit
    passage: Passage
    offset: int
    heading: "Statement | None" = None
    is_heading: bool = False
    columns: list[str] | None = None

    def quote(self) -> Quote:
        return Quote(redact(self.text), self.exhibit.name, self.passage.locate(self.offset) or None, verified=True)

    def reading(self, wanted: set[str]) -> str:
        """As a sentence for the model. A wide row keeps its first cells and those that bear on `wanted`."""
        if self.columns is None:
            text = tidy(self.text)
        else:
            labels = iter(self.columns)
            pairs = [(tidy(next(labels, "")), tidy(cell)) for cell in _cells(self.text)]
            cells = [f"{label}: {cell}" if label else cell for label, cell in pairs if cell]
            kept = sorted(range(len(cells)), key=lambda at: (at > 1, -len(terms(cells[at]) & wanted)))
            is_pair = len(cells) == 2 and ":" not in cells[0] + cells[1]
            text = (": " if is_pair else ", ").join(cells[at] for at in sorted(kept[:_MOST_CELLS]))[: 2 * LONGEST]
        return text if text.endswith((".", "!", "?", ":")) else text + (":" if self.is_heading else ".")


def statements(exhibit: Exhibit) -> Iterator[Statement]:
    heading: Statement | None = None
    columns: list[str] | None = None
    place = ""
    for passage in exhibit.document.passages:
        if passage.unit == "cell" and passage.place != place:  # Each sheet starts afresh.
            heading, columns, place = None, None, passage.place
        for block in _BLOCK.finditer(passage.text):
            start, text = block.start(), block[0].rstrip()
            row = passage.text[passage.text.rfind("\n", 0, start) + 1 : start] + text
            if cells := _row(row):
                if text.strip("|-: \t"):
                    # A sheet may hold several tables, and notes above them.
                    is_first = columns is None or (passage.unit == "cell" and _follows_gap(passage.text, start))
                    labels = [] if is_first else columns
                    yield Statement(row, exhibit, passage, start + len(text) - len(row), heading, columns=labels)
                    if is_first:  # Two columns are as likely to be names and values.
                        columns = _header(row) if len(cells) > 2 else None
                continue
            if passage.unit not in ("row", "cell"):
                columns = None
            if _is_heading(text):
                yield (heading := Statement(text, exhibit, passage, start, is_heading=True))
            else:
                for offset, sentence in sentences(text):
                    yield Statement(sentence, exhibit, passage, start + offset, heading)


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset. One that runs on past LONGEST comes in pieces."""
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        for piece in _PIECE.finditer(text, start, end):
            yield piece.start(), piece[0]
        start = end


def _cells(row: str) -> list[str]:
    return row.split("\t") if "\t" in row else row.strip().strip("|").split("|")


def _row(line: str) -> list[str]:
    """Its filled cells, if it is a table's row. One that holds whole paragraphs is better read as prose."""
    if "\t" not in line and "|" not in line:
        return []
    cells = [cell for cell in _cells(line) if cell.strip()]
    return cells if len(cells) > 1 and max(map(len, cells)) <= LONGEST and not _BULLET.match(line) else []


def _header(row: str) -> list[str]:
    """The labels in a table's first row, unless it holds amounts."""
    cells = [cell.strip() for cell in _cells(row)]
    return [] if any(_AMOUNT.fullmatch(cell) for cell in cells) else cells


def _follows_gap(text: str, offset: int) -> bool:
    end = text.rfind("\n", 0, offset)
    return end >= 0 and not text[text.rfind("\n", 0, end) + 1 : end].strip()


def _is_heading(text: str) -> bool:
    if len(text) > _HEADING_SIZE or _BULLET.match(text):
        return False
    bare = text.rstrip("*_")
    return text[0] == "#" or bare.endswith((":", "{", "[")) or not (":" in text or re.search(r"[.!?,](?!\d)", bare))
