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
# A key of YAML or JSON, and the end of a line whose value follows.
_KEY = re.compile(r"""[-\s\[{]*["']?[a-z_]+["']?\s*:(?!//)|[^{]*\{\s*["']?[a-z_]+["']?\s*:""")
_VALUE_FOLLOWS = re.compile(r": *(?:[|>][-+]?)?$")
_AMOUNT = re.compile(r"(?! *(?:19|20)\d\d *$)[-+($€£ ]*\d[\d.,]*[ %)kKM]*")


@dataclass(slots=True, eq=False)
class Statement:
    """`heading` is the title or lead-in that it stands under, and `columns` the header of a row's table.

    `is_data` marks what reads as a key of YAML or JSON, or as its value.
    """

    text: str
    exhibit: Exhibit
    passage: Passage
    offset: int
    heading: "Statement | None" = None
    is_heading: bool = False
    columns: list[str] | None = None
    is_data: bool = False

    @property
    def slide(self) -> str | None:
        return _slide(self.passage)

    @property
    def is_row(self) -> bool:
        return self.columns is not None

    @property
    def row_name(self) -> str:
        return tidy(_filled_cells(self.text)[0])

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
    table, page, is_list, data = _Table(), "", False, ""
    for passage in exhibit.document.passages:
        slide = _slide(passage)
        own_page = slide or (passage.place if passage.unit == "cell" else page)
        if is_new_page := own_page != page:
            heading, table, page = None, _Table(), own_page
        for block in _BLOCK.finditer(passage.text):
            start, text = block.start(), block[0].rstrip()
            line_start = passage.text.rfind("\n", 0, start) + 1
            if _filled_cells(row := passage.text[line_start:start] + text):
                if passage.unit != "row" and _follows_gap(passage.text, line_start):
                    table.is_interrupted = True
                if text.strip("|-: \t"):
                    yield Statement(row, exhibit, passage, line_start, heading, columns=table.labels_for(row))
                continue
            table.is_interrupted |= passage.unit != "row"
            was_list, is_list = is_list, bool(_BULLET.match(text))
            # A lead-in ends with its list, and a lone TODO marks a gap rather than heading what follows.
            if heading and not is_list and heading.text[0] != "#" and (was_list or heading.text == "TODO"):
                heading = None
            goes_on = data and (start > line_start or _VALUE_FOLLOWS.search(data))
            data = text if goes_on or _KEY.match(text) else ""
            # On a slide, the short lines after the title are its points.
            if _is_heading(text) and (not slide or (is_new_page and not start) or text.endswith(":")):
                yield (heading := Statement(text, exhibit, passage, start, is_heading=True, is_data=bool(data)))
            else:
                for offset, sentence in sentences(text):
                    yield Statement(sentence, exhibit, passage, start + offset, heading, is_data=bool(data))


class _Table:
    """Follows the header over a run of rows. After an interruption comes a new header, or more rows, such as totals."""

    def __init__(self) -> None:
        self.is_interrupted = True
        self._header: list[str] = []

    def labels_for(self, row: str) -> list[str]:
        cells = _cells(row)
        if len(_filled_cells(row)) == len(cells) == 2 and self.is_interrupted:  # As likely a name and its value.
            return []
        if (self.is_interrupted or len(cells) > len(self._header)) and not any(map(_AMOUNT.fullmatch, cells)):
            self._header, self.is_interrupted = cells, False
            return []
        if len(cells) > len(self._header) or (self.is_interrupted and len(cells) < len(self._header) - 1):
            return []
        self.is_interrupted = False
        return self._header


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset. One that runs on past LONGEST comes in pieces."""
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]:
        for piece in _PIECE.finditer(text, start, end):
            yield piece.start(), piece[0]
        start = end


def _slide(passage: Passage) -> str | None:
    """A slide's notes and charts belong to it."""
    return passage.place.partition(",")[0] if passage.unit is None and passage.place.startswith("slide ") else None


def _cells(row: str) -> list[str]:
    return row.split("\t") if "\t" in row else row.strip().strip("|").split("|")


def _filled_cells(line: str) -> list[str]:
    """Empty unless it is a table's row. One that holds whole paragraphs is better read as prose."""
    if "\t" not in line and "|" not in line:
        return []
    cells = [cell for cell in _cells(line) if cell.strip()]
    return cells if len(cells) > 1 and max(map(len, cells)) <= LONGEST and not _BULLET.match(line) else []


def _follows_gap(text: str, line_start: int) -> bool:
    return line_start > 0 and not text[text.rfind("\n", 0, line_start - 1) + 1 : line_start].strip()


def _is_heading(text: str) -> bool:
    if len(text) > _HEADING_SIZE or _BULLET.match(text):
        return False
    bare = text.rstrip("*_")
    return text[0] == "#" or bare.endswith((":", "{", "[")) or not (":" in text or re.search(r"[.!?,](?!\d)", bare))
