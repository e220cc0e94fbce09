"""A workbook's sheets as stored. Rows are parsed once and then wait on disk, so that memory does not grow with them."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from math import isfinite
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple, TypeAlias

from gta_grader.evidence import limits
from gta_grader.evidence.readers.office.cell_styles import CellStyles, Text, unescape
from gta_grader.evidence.readers.office.package import (
    Element,
    Package,
    R,
    attribute,
    integer,
    is_true,
    local_name,
    open_package,
)
from gta_grader.evidence.readers.office.references import LAST_COLUMN, LAST_ROW, Area, area_of, column_number, moved
from gta_grader.model import BrokenDeliverable

Position: TypeAlias = tuple[int, int]
# A sheet's index, a row and a column.
Address: TypeAlias = tuple[int, int, int]
Value: TypeAlias = float | bool | Text | None
# A row's number, and the style and value of its cells by column.
Row: TypeAlias = tuple[int, dict[int, tuple[int, Value]]]

_BATCH = 500


class Formula(NamedTuple):
    text: str
    stored: Value


class Book:
    def __init__(self, path: Path, package: Package, spool: IO[bytes]) -> None:
        self.path, self.package, self.spool = path, package, spool
        self.root = package.xml(package.main)
        self.styles = CellStyles(package)
        self.from_1904 = is_true(attribute(self.root, "{*}workbookPr", "date1904"))
        self.strings = [
            self.styles.text(entry)
            for part in package.related(package.main, "sharedStrings")
            for entry in package.stream(part, "si")
            if entry.getparent() is not None
        ]
        # Blanks to the left of a cell count, since they take room in a row of text.
        self.cell_count = 0
        self.sheets = [Sheet(self, entry) for entry in self.root.iterfind("{*}sheets/{*}sheet")]
        if not self.sheets:
            raise BrokenDeliverable("the workbook has no sheets")

    def sheet_named(self, name: str) -> "Sheet | None":
        return next((sheet for sheet in self.sheets if sheet.name.casefold() == name.casefold()), None)


@contextmanager
def open_book(path: Path) -> Iterator[Book]:
    with open_package(path) as package, SpooledTemporaryFile(max_size=4 * limits.MEGABYTE) as spool:
        yield Book(path, package, spool)


class Sheet:
    def __init__(self, book: Book, entry: Element) -> None:
        self.name = unescape(entry.get("name", ""))
        self.is_visible = entry.get("state", "visible") == "visible"
        self.part = book.package.target(book.package.main, entry.get(R + "id")) or ""
        self.formulas: dict[Position, Formula] = {}
        # Where array formulas put their results.
        self.arrays: list[Area] = []
        # Cells that are typed as text and hold none. Excel takes them as blank.
        self.blanks: list[Position] = []
        self.hidden_rows: set[int] = set()
        # By row and column. Once recomputed, these take the place of the stored values.
        self.results: dict[int, dict[int, Value]] = {}
        self.last_row = self.last_column = 0
        self._book = book
        self._shared: dict[str | None, tuple[str, int, int]] = {}
        self._batches: list[int] = []
        if not self.part and self.is_visible:
            raise BrokenDeliverable(f"the sheet {self.name} is missing from the file")
        # All but the rows: columns, merged cells, conditional formats and so on.
        self.frame = self._parse() if self.part else entry

    def rows(self) -> Iterator[Row]:
        computed = sorted(self.results, reverse=True)
        for number, cells in self.stored_rows():
            while computed and computed[-1] <= number:
                if (extra := computed.pop()) < number:
                    yield extra, self._with_results(extra, {})
            yield number, self._with_results(number, cells) if number in self.results else cells
        for extra in reversed(computed):
            yield extra, self._with_results(extra, {})

    def stored_rows(self) -> Iterator[Row]:
        for offset in self._batches:
            self._book.spool.seek(offset)
            yield from pickle.load(self._book.spool)

    def _with_results(self, number: int, cells: dict[int, tuple[int, Value]]) -> dict[int, tuple[int, Value]]:
        return cells | {column: (cells.get(column, (0,))[0], value) for column, value in self.results[number].items()}

    def _parse(self) -> Element:
        batch: list[Row] = []
        number = 0
        for element in self._book.package.stream(self.part, "row"):
            parent = element.getparent()
            if parent is None or local_name(parent) != "sheetData":
                continue
            number = integer(element.get("r"), number + 1)
            if is_true(element.get("hidden")) or integer(element.get("ht"), 15) < 1:
                self.hidden_rows.add(number)
            if cells := self._cells(element, number):
                self._count(number, max(cells))
                batch.append((number, cells))
            if len(batch) == _BATCH:
                self._set_aside(batch)
        self._set_aside(batch)
        return element

    def _count(self, row: int, width: int) -> None:
        if not (0 < row <= LAST_ROW and width <= LAST_COLUMN):
            raise BrokenDeliverable(f"the sheet {self.name} has a cell outside the grid")
        self.last_row, self.last_column = max(self.last_row, row), max(self.last_column, width)
        self._book.cell_count += width
        limits.check(self._book.cell_count, limits.CELLS, "cells")

    def _set_aside(self, batch: list[Row]) -> None:
        self._batches.append(self._book.spool.seek(0, 2))
        pickle.dump(batch, self._book.spool)
        batch.clear()

    def _cells(self, row: Element, number: int) -> dict[int, tuple[int, Value]]:
        cells: dict[int, tuple[int, Value]] = {}
        namespace, column = str(row.tag).removesuffix("row"), 0
        value_tag, text_tag, formula_tag = namespace + "v", namespace + "is", namespace + "f"
        for cell in row:
            name, kind = cell.get("r"), cell.get("t")
            column = column_number(name.rstrip("0123456789")[:4]) if name else column + 1
            value: Value = None
            formula = None
            for child in cell:
                if (tag := child.tag) == value_tag:
                    value = self._value(child.text, kind)
                elif tag == text_tag:
                    value = self._book.styles.text(child)
                elif tag == formula_tag:
                    formula = self._formula(child, number, column)
            if formula:
                self.formulas[number, column] = Formula(formula, value)
            if formula or value is not None:
                cells[column] = (integer(cell.get("s")), value)
            elif kind in ("inlineStr", "s", "str"):
                self.blanks.append((number, column))
        return cells

    def _value(self, text: str | None, kind: str | None) -> Value:
        if text is None:
            return None
        try:
            if kind is None or kind == "n":
                return number if isfinite(number := float(text)) else "#NUM!"
            if kind == "s":
                return self._book.strings[int(text)]
            if kind == "d":
                epoch = datetime(1904, 1, 1) if self._book.from_1904 else datetime(1899, 12, 30)
                return (datetime.fromisoformat(text).replace(tzinfo=None) - epoch) / timedelta(days=1)
        except IndexError:
            raise BrokenDeliverable(f"the sheet {self.name} refers to text that is missing from the file") from None
        except ValueError:
            return text
        return is_true(text) if kind == "b" else unescape(text)

    def _formula(self, formula: Element, row: int, column: int) -> str | None:
        text, kind = formula.text, formula.get("t")
        if kind == "shared" and text:
            self._shared[formula.get("si")] = (text, row, column)
        elif kind == "shared" and formula.get("si") in self._shared:
            first, top, left = self._shared[formula.get("si")]
            return moved(first, row - top, column - left)
        elif kind == "array" and (area := area_of(formula.get("ref", ""))):
            self._book.cell_count += (area.bottom - area.top) * area.right
            self.arrays.append(area)
        return text
