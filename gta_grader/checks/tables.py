"""A table's columns, rows and cells."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property, reduce
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.dates import DateOrder
from gta_grader.checks.each_file import FileCheck, Sighting, listing, quoted
from gta_grader.checks.fields import Bounded, Text, figure, one_or_more
from gta_grader.checks.grids import Cell, CellReader, Grid, column_key, tables_of
from gta_grader.checks.numerals import DecimalMark
from gta_grader.checks.phrases import fold
from gta_grader.checks.tolerance import Tolerance
from gta_grader.evidence import Evidence, Exhibit

_CELL_NAME = re.compile(r"([A-Z]{1,3})([1-9]\d*)")


def _cell_name(name: str) -> str:
    if not _CELL_NAME.fullmatch(name := name.upper().replace("$", "")):
        raise ValueError("must name one cell, such as B7; the sheet goes in `sheet`")
    return name


CellName = Annotated[str, AfterValidator(_cell_name)]


class TableCheck(FileCheck):
    """Met by any table of the file, or by the sheet named."""

    sheet: Text | None = None

    def fingerprint(self) -> str:
        return RULES_VERSION


class TableShape(TableCheck):
    columns: Annotated[list[Text], one_or_more] = Field(default_factory=list)
    # Only these columns, and in this order.
    exact: bool = False
    rows: Bounded | None = None

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.columns and (self.exact or not self.rows):
            raise ValueError("give `columns`" + ("" if self.exact else " or `rows`"))
        return self

    @property
    def expected(self) -> str:
        columns = f"{'just ' * self.exact}the columns {', '.join(map(quoted, self.columns))}" if self.columns else ""
        return "a table with " + " and ".join(filter(None, [columns, f"{self.rows.span} rows" if self.rows else ""]))

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        grids = [Grid(table) for table in tables_of(exhibit, self.sheet)]
        return best_of(self._sightings(grids)) or lacks_columns(grids, self.columns)

    def _sightings(self, grids: list[Grid]) -> Iterator[Sighting]:
        for grid in grids:
            if found := next(grid.headers(self.columns), None):
                names, records = grid.names(found[0]), grid.records(found[0])
                rows = len(records) - (len(records) > 1 and grid.is_total(records[-1]))
                met = not self.rows or self.rows.admits(rows)
                met &= not self.exact or list(map(column_key, names)) == list(map(column_key, self.columns))
                yield Sighting(met, f"{rows:,} rows under {quoted(', '.join(names))}", grid.locate(found[0]), True)


class TableCell(TableCheck):
    cell: CellName | None = None
    row: Text | int | None = None
    column: Text | int | None = None
    equals: Annotated[float, Field(allow_inf_nan=False)] | date | Text
    tolerance: Tolerance = 0
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None

    @model_validator(mode="after")
    def _names_one_cell(self) -> Self:
        if (self.row is None, self.column is None) != (self.cell is not None,) * 2:
            raise ValueError("give either `cell`, or `row` and `column`")
        if not self.wanted.values and self.wanted.doubt:
            raise ValueError(f"`equals` {self.equals!r} {self.wanted.doubt}")
        return self

    @cached_property
    def wanted(self) -> Cell:
        if isinstance(self.equals, str):
            return CellReader("", self.decimal or ".", self.dates).read(self.equals)
        return Cell(str(self.equals) if isinstance(self.equals, date) else figure(self.equals), (self.equals,))

    @property
    def expected(self) -> str:
        place = self.cell or f"row {quoted(str(self.row))}, column {quoted(str(self.column))}"
        return f"{self.wanted.text}{f' ± {self.tolerance}' if self.tolerance else ''} in {place}"

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        grids = [Grid(table, self.decimal, self.dates) for table in tables_of(exhibit, self.sheet)]
        if sighting := best_of(self._sighting(grid, *place) for grid in grids for place in self._places(grid)):
            return sighting
        if any(any(grid.headers([str(self.column)])) for grid in grids):
            return Sighting(False, f"has no row {quoted(str(self.row))}", is_near=True)
        return lacks_columns(grids, [str(self.column)])

    def _sighting(self, grid: Grid, row: int, column: int) -> Sighting:
        cell = grid.cell(row, column)
        observed = quoted(cell.text) if cell.text else "an empty cell"
        return Sighting(cell.equals(self.wanted, self.tolerance), observed, grid.locate(row, column), True)

    def _places(self, grid: Grid) -> Iterator[tuple[int, int]]:
        if name := _CELL_NAME.fullmatch(self.cell or ""):
            yield int(name[2]) - 1, reduce(lambda total, letter: total * 26 + ord(letter) - 64, name[1], 0) - 1
            return
        headers = {header: columns[0] for header, columns in grid.headers([str(self.column)])}
        label, column = fold(str(self.row)), None
        for number, row in enumerate(grid.table.rows):
            if column is not None and any(fold(text).rstrip(":") == label for text in row[:column] + row[column + 1 :]):
                yield number, column
            column = headers.get(number, column)


def best_of(sightings: Iterator[Sighting]) -> Sighting | None:
    """The first that passes, or else the first."""
    first = None
    for sighting in sightings:
        if sighting.credit:
            return sighting
        first = first or sighting
    return first


def lacks_columns(grids: Sequence[Grid], columns: Sequence[str]) -> Sighting:
    def missing(grid: Grid) -> list[str]:
        present = set(map(column_key, grid.names(grid.first_header)))
        return [quoted(name) for name in columns if column_key(name) not in present]

    grid = min(grids, key=lambda grid: len(missing(grid)))
    names = quoted(", ".join(grid.names(grid.first_header)))
    observed = f"lacks {listing(missing(grid)) or 'a repeated column'}; its columns are {names}"
    return Sighting(False, observed, grid.locate(grid.first_header), is_near=True)
