"""A table's columns, rows and cells."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import product
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import FileCheck, Sighting, listing, quoted
from gta_grader.checks.fields import Bounded, Text, figure, one_or_more
from gta_grader.checks.language.dates import DateOrder
from gta_grader.checks.language.numerals import DecimalMark
from gta_grader.checks.language.tolerance import Tolerance
from gta_grader.checks.language.wording import stands_for
from gta_grader.checks.tables.grids import Cell, CellReader, Grid, grids_of, label_key
from gta_grader.evidence import Evidence, Exhibit
from gta_grader.evidence.readers.office.references import column_number
from gta_grader.model import CannotGrade

_CELL_NAME = re.compile(r"([A-Z]{1,3})([1-9]\d*)")


def _cell_name(name: str) -> str:
    if not _CELL_NAME.fullmatch(name := name.upper().replace("$", "")):
        raise ValueError("must name one cell, such as B7; the sheet goes in `sheet`")
    return name


CellName = Annotated[str, AfterValidator(_cell_name)]


def position(cell: str) -> tuple[int, int]:
    """The row and column of a `CellName`, from 0."""
    letters = cell.rstrip("0123456789")
    return int(cell[len(letters) :]) - 1, column_number(letters) - 1


class TableCheck(FileCheck):
    """Met by any table of the file, or by the sheet named."""

    sheet: Text | None = None

    def fingerprint(self) -> str:
        return RULES_VERSION


class CellComparison(TableCheck):
    tolerance: Tolerance = 0
    decimal: DecimalMark | None = None
    dates: DateOrder | None = None

    def grids(self, exhibit: Exhibit) -> list[Grid]:
        return grids_of(exhibit, self.sheet, self.decimal, self.dates)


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
        grids = grids_of(exhibit, self.sheet)
        return best_of(self._sightings(grids)) or lacks_columns(grids, self.columns)

    def _sightings(self, grids: list[Grid]) -> Iterator[Sighting]:
        for grid in grids:
            if found := next(grid.headers(self.columns), None):
                names, records = grid.names(found[0]), grid.records(found[0])
                rows = len(records) - (len(records) > 1 and grid.is_total(records[-1]))
                met = not self.rows or self.rows.admits(rows)
                met &= not self.exact or list(map(label_key, names)) == list(map(label_key, self.columns))
                yield Sighting(met, f"{rows:,} rows under {quoted(', '.join(names))}", grid.locate(found[0]), True)


class TableCell(CellComparison):
    cell: CellName | None = None
    row: Text | int | None = None
    column: Text | int | None = None
    equals: Annotated[float, Field(allow_inf_nan=False)] | date | Text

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
        grids = self.grids(exhibit)
        if self.cell:
            return max((self._sighting(grid, *position(self.cell)) for grid in grids), key=lambda one: one.credit)
        if places := list(self._places(grids, is_lenient=False)) or list(self._places(grids, is_lenient=True)):
            sightings = [self._sighting(grid, row, column) for _, grid, row, column in places]
            passed = {place[0] for place, sighting in zip(places, sightings, strict=True) if sighting.credit}
            if passed and (others := {place[0] for place in places} - passed):
                raise CannotGrade(f"both {quoted(min(passed))} and {quoted(min(others))} may be meant; name one")
            return max(sightings, key=lambda one: one.credit)
        for grid in grids:
            for header, _ in grid.headers([str(self.column)]):
                rows = [quoted(next(filter(str.strip, grid.table.rows[row]))) for row in grid.records(header)]
                observed = f"has no row {quoted(str(self.row))}; its rows: {listing(rows) or 'none'}"
                return Sighting(False, observed, grid.locate(header), is_near=True)
        return lacks_columns(grids, [str(self.column)])

    def _sighting(self, grid: Grid, row: int, column: int) -> Sighting:
        cell = grid.cell(row, column)
        observed = quoted(cell.text) if cell.text else "an empty cell"
        return Sighting(cell.equals(self.wanted, self.tolerance), observed, grid.locate(row, column), True)

    def _places(self, grids: list[Grid], *, is_lenient: bool) -> Iterator[tuple[str, Grid, int, int]]:
        """Each cell that `row` and `column` may name, after the labels that it has in the table."""
        row_key, column_name = (label_key(str(label)).rstrip(":") for label in (self.row, self.column))
        for grid in grids:
            columns: dict[int, str] = {}
            for number, keys in enumerate(grid.labels):
                labels = _named(keys, row_key, is_lenient=is_lenient) if columns else {}
                for (at, label), (column, name) in product(labels.items(), columns.items()):
                    if at != column:
                        yield f"{label}, {name}", grid, number, column
                columns = _named(keys, column_name, is_lenient=is_lenient) or columns


def _named(keys: list[str], label: str, *, is_lenient: bool) -> dict[int, str]:
    if label in keys:
        return {keys.index(label): label}
    return {index: key for index, key in enumerate(keys) if stands_for(key, label)} if is_lenient else {}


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
        present = list(map(label_key, grid.names(grid.first_header)))
        return [quoted(name) for name in columns if len(_named(present, label_key(name), is_lenient=True)) != 1]

    grid = min(grids, key=lambda grid: len(missing(grid)))
    names = quoted(", ".join(grid.names(grid.first_header)))
    observed = f"lacks {listing(missing(grid)) or 'a repeated column'}; its columns are {names}"
    return Sighting(False, observed, grid.locate(grid.first_header), is_near=True)
