"""A sheet's cells as displayed, parted into what is seen and what is not."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gta_grader.evidence.contrast import blends
from gta_grader.evidence.readers.office.cell_styles import CellStyle
from gta_grader.evidence.readers.office.colours import SMALLEST_POINTS
from gta_grader.evidence.readers.office.number_formats import display, general
from gta_grader.evidence.readers.office.package import integer, is_true
from gta_grader.evidence.readers.office.references import LAST_COLUMN, Area, area_of
from gta_grader.evidence.readers.office.sheets import Book, Sheet, Value

_PLAIN = CellStyle()
_SPACES = str.maketrans("\t\n\r", "   ")


class ViewedRow(NamedTuple):
    """By column. A cell in `shown` may be blank, as where a formula gives an empty text."""

    number: int
    shown: dict[int, str]
    hidden: dict[int, str]
    numbers: dict[int, float]


class SheetView:
    def __init__(self, book: Book, sheet: Sheet) -> None:
        self._book, self._sheet = book, sheet
        frame = sheet.frame
        self._hidden_columns = {
            number
            for column in frame.iterfind("{*}cols/{*}col")
            if is_true(column.get("hidden")) or float(column.get("width") or 1) < 0.2
            for number in range(integer(column.get("min")), min(integer(column.get("max")), LAST_COLUMN) + 1)
        }
        self._merges: dict[int, list[Area]] = defaultdict(list)
        for area in _areas([merge.get("ref") for merge in frame.iterfind("{*}mergeCells/*")]):
            self._merges[area.top].append(area)
        # Where a rule, a table style or a background picture may give a cell other colours than its own.
        rules = [rule.get("sqref") or rule.findtext("{*}sqref") for rule in frame.iter("{*}conditionalFormatting")]
        tables = [book.package.xml(part).get("ref") for part in book.package.related(sheet.part, "table")]
        self._restyled = _areas([*rules, *tables, *("A:XFD" for _ in frame.iterchildren("{*}picture"))])

    def rows(self) -> Iterator[ViewedRow]:
        styles, starts = self._book.styles.by_index, sorted(self._merges, reverse=True)
        merges: list[Area] = []
        for number, cells in self._sheet.rows():
            while starts and starts[-1] <= number:
                merges += self._merges[starts.pop()]
            merges = [area for area in merges if area.bottom >= number]
            row = ViewedRow(number, {}, {}, {})
            for column, (index, value) in cells.items():
                style = styles.get(index, _PLAIN)
                if self._is_out_of_sight(number, column, merges):
                    row.hidden[column] = self.text(value, style) or self.text(value, _PLAIN)
                else:
                    self._add(row, column, value, style)
            yield row

    def text(self, value: Value, style: CellStyle) -> str:
        if isinstance(value, float):
            return general(value) if style.code == "General" else self._formatted(value, style)
        if isinstance(value, bool):
            return str(value).upper()
        text = "".join(run for run, _ in value) if isinstance(value, tuple) else value or ""
        if text and style.code != "General":
            text = self._formatted(text, style)
        return (text if text.isprintable() else text.translate(_SPACES)).strip()

    def _formatted(self, value: float | str, style: CellStyle) -> str:
        return display(value, style.code, from_1904=self._book.from_1904).translate(_SPACES)

    def _is_out_of_sight(self, row: int, column: int, merges: list[Area]) -> bool:
        if not self._sheet.is_visible:
            return True
        for area in merges:
            if area.left <= column <= area.right:
                all_rows = self._sheet.hidden_rows.issuperset(range(area.top, area.bottom + 1))
                all_columns = self._hidden_columns.issuperset(range(area.left, area.right + 1))
                return (row, column) != area[:2] or all_rows or all_columns
        return row in self._sheet.hidden_rows or column in self._hidden_columns

    def _add(self, row: ViewedRow, column: int, value: Value, style: CellStyle) -> None:
        if isinstance(value, tuple):
            seen = unseen = ""
            for run, font in value:
                tiny, faint = (font[1] < SMALLEST_POINTS, blends(font[0], [style.fill])) if font else style[2:]
                if tiny or (faint and self._keeps_colours(row.number, column)):
                    seen, unseen = seen + " ", unseen + run
                else:
                    seen += run
            row.hidden[column] = self.text(unseen, _PLAIN)
            value, style = seen, CellStyle(style.code)
        text = self.text(value, style)
        if style.is_tiny or (style.is_faint and self._keeps_colours(row.number, column)):
            row.hidden[column] = text
        elif value and not text and (unformatted := self.text(value, _PLAIN)):  # Blanking zeros conceals nothing.
            row.hidden[column] = unformatted
        else:
            row.shown[column] = text
            if isinstance(value, float):
                row.numbers[column] = value

    def _keeps_colours(self, row: int, column: int) -> bool:
        return not any(area.holds(row, column) for area in self._restyled)


def _areas(lists: list[str | None]) -> list[Area]:
    return [area for references in lists for area in map(area_of, (references or "").split()) if area]
