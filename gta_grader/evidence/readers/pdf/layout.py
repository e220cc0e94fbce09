"""Runs to lines, table rows and columns, in reading order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from gta_grader.evidence.readers.pdf.runs import Run

# Distances are in ems. A wider gap than this parts two cells; justified text stays below it.
_CELL_GAP = 1.0
_TIGHT_LEADING = 1.52
_MOST_CELL_LINES = 8


@dataclass(slots=True)
class Cell:
    """Text that stands together: a line of prose, or a table's cell with its wrapped lines."""

    text: str
    size: float
    bold: bool
    start: float
    end: float
    top_line: float
    bottom_line: float

    def absorb(self, other: "Cell", space: str) -> None:
        if len(other.text) > len(self.text):
            self.size = other.size
        self.text += space + other.text
        self.bold &= other.bold
        self.start, self.end = min(self.start, other.start), max(self.end, other.end)
        self.bottom_line = min(self.bottom_line, other.bottom_line)

    def wraps_into(self, below: "Cell") -> bool:
        drop = (self.bottom_line - below.top_line) / self.size
        return 0.5 < drop <= _TIGHT_LEADING and below.start < self.end and self.start < below.end


Row = list[Cell]


def rows_of(runs: Iterable[Run]) -> list[Row]:
    """Files nearly always draw their text in reading order, and a table cell by cell, so that order is kept."""
    return list(_read_columns_down(_rows(list(_cells(runs)))))


def text_of(rows: Iterable[Row]) -> str:
    return "\n".join("\t".join(cell.text for cell in row) for row in rows)


def tables_of(rows: Sequence[Row]) -> Iterator[list[list[str]]]:
    """Runs of rows with several cells, each cell under the column of the fullest row that it overlaps most."""
    for several, group in groupby(rows, lambda row: len(row) > 1):
        table = list(group)
        if several and len(table) > 1:
            columns = max(table, key=len)
            yield [_aligned(row, columns) for row in table]


def _aligned(row: Row, columns: Row) -> list[str]:
    if len(row) == len(columns):
        return [cell.text for cell in row]
    texts = [""] * len(columns)
    for cell in row:
        overlaps = [min(cell.end, column.end) - max(cell.start, column.start) for column in columns]
        index = overlaps.index(max(overlaps))
        texts[index] = f"{texts[index]} {cell.text}".strip()
    return texts


def _cells(runs: Iterable[Run]) -> Iterator[Cell]:
    cell = None
    for run in runs:
        piece = Cell(run.text, max(run.size, 1), run.bold, run.start, run.end, run.baseline, run.baseline)
        if cell:
            em = max(cell.size, piece.size)
            gap = max(piece.start - cell.end, cell.start - piece.end) / em
            is_marker = len(cell.text) <= 3 and not cell.text[-1].isalnum() and cell.text[-1] != "%" and gap < 3
            if abs(cell.top_line - piece.top_line) <= 0.6 * em and (abs(gap) < _CELL_GAP or is_marker):
                overflows = gap < -0.25 and len(piece.text) > 3
                cell.absorb(piece, " " if run.after_space or gap > 0.5 or overflows else "")
                continue
            yield cell
        cell = piece
    if cell:
        yield cell


def _rows(cells: Sequence[Cell]) -> list[Row]:
    stacks: list[list[Cell]] = []
    for cell in cells:
        if stacks and stacks[-1][-1].wraps_into(cell):
            stacks[-1].append(cell)
        else:
            stacks.append([cell])
    rows: list[Row] = []
    after_cell = False
    for stack, following in pairwise([*stacks, []]):
        before_cell = _stands_beside(stack, following)
        if after_cell:
            rows[-1].append(_merged(stack))
        elif before_cell:
            rows.append([_merged(stack)])
        else:
            rows.extend([line] for line in stack)
        after_cell = before_cell
    return rows


def _stands_beside(stack: Sequence[Cell], following: Sequence[Cell]) -> bool:
    if not following or max(len(stack), len(following)) > _MOST_CELL_LINES:
        return False
    slack = 0.6 * stack[-1].size
    level = following[0].top_line >= stack[-1].top_line - slack and following[-1].top_line <= stack[0].top_line + slack
    # A single line may overflow into the next cell.
    edge = stack[0].start + 2 * slack if len(stack) == 1 else max(line.end for line in stack) - slack
    return level and following[0].start >= edge


def _merged(stack: Sequence[Cell]) -> Cell:
    for line in stack[1:]:
        stack[0].absorb(line, " ")
    return stack[0]


def _read_columns_down(rows: Sequence[Row]) -> Iterator[Row]:
    """Columns of prose that were drawn across, line by line, are read one after the other."""
    for width, group in groupby(rows, len):
        block = list(group)
        if 1 < width <= 3 and len(block) >= 4 and _is_prose(block):
            yield from ([cell] for column in zip(*block, strict=True) for cell in column)
        else:
            yield from block


def _is_prose(block: Sequence[Row]) -> bool:
    """Unlike a table's, its columns are equally wide, and their single lines are long, full and close together."""
    widths: list[float] = []
    for column in zip(*block, strict=True):
        lengths = [cell.end - cell.start for cell in column]
        widths.append(max(lengths))
        if (
            median(lengths) < 0.85 * widths[-1]
            or median(cell.text.count(" ") for cell in column) < 3
            or median(cell.top_line - cell.bottom_line for cell in column) > 0.6 * column[0].size
            or median((upper.top_line - lower.top_line) / upper.size for upper, lower in pairwise(column)) > 1.6
        ):
            return False
    return min(widths) > 0.8 * max(widths)
