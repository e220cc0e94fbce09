"""A table as named columns and records, whose cells compare by what they mean."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from gta_grader.checks.each_file import once_a_file, opening
from gta_grader.checks.language.dates import DateOrder, Dates
from gta_grader.checks.language.mentions import Mention
from gta_grader.checks.language.numerals import DecimalMark, Numerals
from gta_grader.checks.language.phrases import fold, plain
from gta_grader.checks.language.tolerance import is_close
from gta_grader.checks.language.wording import stands_for
from gta_grader.evidence import Exhibit, Table
from gta_grader.evidence.delimited import header_index
from gta_grader.evidence.readers.office.references import cell_name
from gta_grader.model import BrokenDeliverable, CannotGrade

# Codes such as 00731, and those too long for a float, are text.
_CODE = re.compile(r"0\d+|\d{15,}")
_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计")


class Cell(NamedTuple):
    text: str
    # The number or date that it shows; `maybe` holds readings that `doubt` leaves open.
    values: tuple[float | date, ...] = ()
    maybe: tuple[float | date, ...] = ()
    doubt: str | None = None

    @property
    def is_text(self) -> bool:
        return not self.values and not self.maybe

    def equals(self, wanted: "Cell", tolerance: float | str) -> bool:
        """Raises CannotGrade if that turns on an ambiguous spelling."""
        if self.is_text or wanted.is_text:
            return fold(self.text) == fold(wanted.text)
        # 12% is 12 or 0.12, but not 0.12%.
        readings = 1 if "%" in self.text and "%" in wanted.text else None
        targets = wanted.values[:readings]
        if any(_same(value, target, tolerance) for value in self.values[:readings] for target in targets):
            return True
        if any(_same(value, target, tolerance) for value in self.maybe for target in targets):
            raise CannotGrade(f"{self.text} {self.doubt}")
        return False


class CellReader:
    """Reads cells in the light of the whole `text` that they stand in."""

    def __init__(self, text: str, decimal: DecimalMark | None, dates: DateOrder | None) -> None:
        self._numerals, self._dates = Numerals(text, decimal), Dates(text, dates)

    def read(self, text: str, exact: float | None = None) -> Cell:
        """`exact` is a sheet's number before formatting."""
        bare = plain(text).strip()
        if _CODE.fullmatch(bare):
            return Cell(text)
        if bare.isdecimal() and exact is None:
            return Cell(text, (float(bare),))
        mentions: Sequence[Mention[float | date]] = self._numerals.whole(bare) or self._dates.whole(bare)
        values = [value for mention in mentions if not mention.doubt for value in mention.values]
        maybe = [value for mention in mentions if mention.doubt for value in mention.values]
        if exact is not None and not any(isinstance(value, date) for value in (*values, *maybe)):
            return Cell(text, (*values, exact))
        return Cell(text, tuple(values), tuple(maybe), next((m.doubt for m in mentions if m.doubt), None))


class Grid:
    def __init__(self, table: Table, decimal: DecimalMark | None = None, dates: DateOrder | None = None) -> None:
        self.table = table
        self._spelling = decimal, dates

    @cached_property
    def _reader(self) -> CellReader:
        return CellReader(plain("\n".join(map("\t".join, self.table.rows))), *self._spelling)

    @cached_property
    def labels(self) -> list[list[str]]:
        """Each cell as the name of a row or column."""
        return [[label_key(text).rstrip(":") for text in row] for row in self.table.rows]

    def text(self, row: int, column: int) -> str:
        rows = self.table.rows
        return rows[row][column] if row < len(rows) and column < len(rows[row]) else ""

    def cell(self, row: int, column: int) -> Cell:
        exact = self.table.numbers.get(cell_name(row + 1, column + 1)) if self.table.numbers else None
        return self._reader.read(text := self.text(row, column), exact if text else None)

    def locate(self, row: int, column: int | None = None) -> str:
        place = self.table.place
        if column is None:
            return f"{place}, row {row + 1}" if place else f"row {row + 1}"
        return f"{place}!{cell_name(row + 1, column + 1)}" if place else cell_name(row + 1, column + 1)

    def names(self, header: int) -> list[str]:
        return [name for name in self.table.rows[header] if name.strip()]

    @property
    def first_header(self) -> int:
        return header_index(self.table.rows)

    def headers(self, names: Sequence[str]) -> Iterator[tuple[int, list[int]]]:
        """Each row that holds all these column names, and their columns. A sheet may hold several tables."""
        if not names:
            yield self.first_header, []
            return
        is_found = False
        for is_lenient in (False, True):
            for number, row in enumerate(() if is_found else self.table.rows):
                if columns := _columns(row, names, is_lenient=is_lenient):
                    is_found = True
                    yield number, columns

    def records(self, header: int) -> list[int]:
        """The rows under a header, but for empty ones, down to a note or title that stands apart."""
        rows, is_wide = self.table.rows, len(self.names(header)) > 1
        found: list[int] = []
        for number in range(header + 1, len(rows)):
            filled = sum(1 for cell in rows[number] if cell.strip())
            # Where empty rows also stand between records, one more means nothing.
            first_gap = bool(found) and number > found[-1] + 1 and found[-1] - header == len(found)
            if first_gap and is_wide and filled == 1:
                break
            if filled and rows[number] != rows[header]:
                found.append(number)
        return found

    def is_total(self, row: int) -> bool:
        label = next(cell for cell in self.table.rows[row] if cell.strip())
        return fold(label).rstrip(":") in _TOTALS


def _columns(row: Sequence[str], names: Sequence[str], *, is_lenient: bool) -> list[int] | None:
    """Leniently, a name that no cell has may be written another way by just one."""
    keys, columns = [label_key(cell) for cell in row], []
    for name in names:
        if (key := label_key(name)) in keys:
            columns.append(keys.index(key))
        elif is_lenient and len(like := [at for at, cell in enumerate(keys) if stands_for(cell, name)]) == 1:
            columns += like
        else:
            return None
        keys[columns[-1]] = ""  # A name may be used twice.
    return columns


@once_a_file
def _all_tables(exhibit: Exhibit) -> list[Table]:
    return exhibit.tables()


@once_a_file
def grids_of(
    exhibit: Exhibit, sheet: str | None, decimal: DecimalMark | None = None, dates: DateOrder | None = None
) -> list[Grid]:
    return [Grid(table, decimal, dates) for table in tables_of(exhibit, sheet)]


def tables_of(exhibit: Exhibit, sheet: str | None) -> list[Table]:
    tables = [table for table in _all_tables(exhibit) if any(map(any, table.rows))]
    if not tables:
        raise BrokenDeliverable("has no table" + (f"; {opening(text)}" if (text := exhibit.document.text) else ""))
    if sheet is None:
        return tables
    if named := [table for table in tables if fold(table.place) == fold(sheet)]:
        return named
    raise BrokenDeliverable(f"has no sheet {sheet!r} with content, only {[table.place for table in tables]}")


def label_key(name: str) -> str:
    """Unit Price and unit_price are one name, but A- and A are two."""
    return fold(name.replace("_", " ")) or name.strip()


def _same(value: float | date, target: float | date, tolerance: float | str) -> bool:
    if isinstance(value, date) or isinstance(target, date):
        return value == target
    return is_close(value, target, tolerance)
