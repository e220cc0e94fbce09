"""A workbook's formulas and error cells."""

import re
from typing import Annotated, ClassVar

from pydantic import Field

from gta_grader.checks.base import RULES_VERSION, Check, Finding
from gta_grader.checks.each_file import Sighting, listing, nothing_matches, quoted
from gta_grader.checks.fields import Range, Text, one_or_more
from gta_grader.checks.tables.cells import CellName, TableCheck, position
from gta_grader.checks.tables.grids import Grid, tables_of
from gta_grader.evidence import Evidence, Exhibit, blind_spot
from gta_grader.model import BrokenDeliverable, CannotGrade

_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!|CIRC!|ERROR!)|Err:\d{3}")
_CONSTANT = re.compile(r"=?\s*(?:[-+]?[\d.]+(?:[eE][-+]?\d+)?%?|\"[^\"]*\")\s*")


class Formulas(Range, TableCheck):
    """A typed-in value with an equals sign before it is no formula."""

    reads_text: ClassVar[bool] = False
    default_min: ClassVar[float] = 1

    cells: Annotated[list[CellName], one_or_more] = Field(default_factory=list)

    @property
    def expected(self) -> str:
        return f"formulas in {', '.join(self.cells)}" if self.cells else f"{self.span} formulas"

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        tables = tables_of(exhibit, self.sheet)
        sheets = [
            {name for name, formula in table.formulas.items() if not _CONSTANT.fullmatch(formula)} for table in tables
        ]
        lacks = [[name for name in self.cells if name not in sheet] for sheet in sheets]
        if missing := min(lacks, key=len):
            grid = Grid(tables[lacks.index(missing)])
            cells = [
                f"{name} ({quoted(text) if (text := grid.text(*position(name))) else 'empty'})" for name in missing
            ]
            return Sighting(False, f"no formula in {listing(cells)}", is_near=True)
        count = sum(map(len, sheets))
        return Sighting(self.admits(count), f"{count:,} formulas", is_near=True)


class NoErrorCells(Check):
    """No table of any file shows an error such as #REF!, and there is a table to say that of."""

    sheet: Text | None = None

    def fingerprint(self) -> str:
        return RULES_VERSION

    def run(self, evidence: Evidence) -> Finding:
        expected = "no error cells"
        exhibits = evidence.select(self.path)
        clean, passed_over = [], []
        for exhibit in exhibits:
            if exhibit.document.unread:
                continue
            try:
                errors = self._errors(exhibit)
            except BrokenDeliverable as fault:
                passed_over.append(f"{exhibit.name}: {fault}")
                continue
            if errors:
                observed = listing([f"{text} in {place}" for text, place in errors])
                return Finding(
                    credit=False, expected=expected, observed=observed, file=exhibit.name, location=errors[0][1]
                )
            clean.append(exhibit.name)
        if doubt := blind_spot(exhibits):
            raise CannotGrade(doubt)
        observed = f"none in {listing(clean)}" if clean else listing(passed_over, "; ")
        return Finding(credit=bool(clean), expected=expected, observed=observed or nothing_matches(self.path, evidence))

    def _errors(self, exhibit: Exhibit) -> list[tuple[str, str]]:
        return [
            (text, Grid(table).locate(row, column))
            for table in tables_of(exhibit, self.sheet)
            for row, cells in enumerate(table.rows)
            for column, text in enumerate(cells)
            if text.startswith(("#", "Err:")) and _ERROR.fullmatch(text)
        ]
