"""A table with the same records as the rubric author's."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import model_validator

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import Sighting, listing, quoted
from gta_grader.checks.fields import RubricFile, digest_of
from gta_grader.checks.language.dates import DateOrder
from gta_grader.checks.language.numerals import DecimalMark
from gta_grader.checks.language.phrases import fold
from gta_grader.checks.references import open_reference, trial_library
from gta_grader.checks.tables.cells import CellComparison, best_of, lacks_columns
from gta_grader.checks.tables.grids import Cell, Grid, tables_of
from gta_grader.evidence import Evidence, Exhibit, Library
from gta_grader.model import CannotGrade


class Record(NamedTuple):
    row: int
    cells: list[Cell]

    def __str__(self) -> str:
        return quoted(" | ".join(cell.text for cell in self.cells))

    @property
    def words(self) -> tuple[str | None, ...]:
        return tuple(fold(cell.text) if cell.is_text else None for cell in self.cells)

    @property
    def meaning(self) -> object:
        return self.words, tuple(self.size)

    @property
    def size(self) -> list[float]:
        firsts = [(cell.values or cell.maybe)[0] for cell in self.cells if not cell.is_text]
        return [value.toordinal() if isinstance(value, date) else value for value in firsts]


class TableEquals(CellComparison):
    reference: RubricFile
    ordered: bool = False

    @model_validator(mode="after")
    def _has_a_sound_reference(self) -> Self:
        _try_reference(self.reference, self.fingerprint(), self.decimal, self.dates)
        return self

    @property
    def expected(self) -> str:
        return f"the rows of {self.reference.name}" + (", in order" if self.ordered else "")

    def fingerprint(self) -> str:
        return RULES_VERSION + digest_of([self.reference])

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        grids = self.grids(exhibit)
        names, wanted = _read_reference(self.reference, evidence.library, self.decimal, self.dates)
        return best_of(self._sightings(grids, names, wanted)) or lacks_columns(grids, names)

    def _sightings(self, grids: list[Grid], names: list[str], wanted: list[Record]) -> Iterator[Sighting]:
        for grid in grids:
            if not (found := next(grid.headers(names), None)):
                continue
            records = _records(grid, *found)
            if len(records) == len(wanted) + 1 and grid.is_total(records[-1].row):
                records.pop()
            if len(records) != len(wanted):
                yield Sighting(False, _other_count(wanted, records), grid.locate(found[0]), True)
            elif difference := (self._first_difference if self.ordered else self._unpaired)(wanted, records):
                target, record = difference
                yield Sighting(False, f"lacks the row {target}; has {record}", grid.locate(record.row), True)
            else:
                yield Sighting(True, f"all {len(records):,} rows agree", grid.locate(found[0]))

    def _first_difference(self, wanted: list[Record], records: list[Record]) -> tuple[Record, Record] | None:
        return next((pair for pair in zip(wanted, records, strict=True) if not self._agree(*pair)), None)

    def _unpaired(self, wanted: list[Record], records: list[Record]) -> tuple[Record, Record] | None:
        """Both sides are sorted, so that a row's partner is nearly always the first one left with the same words."""
        left: defaultdict[tuple[str | None, ...], deque[Record]] = defaultdict(deque)
        for record in sorted(records, key=lambda record: record.size):
            left[record.words].append(record)
        for target in sorted(wanted, key=lambda record: record.size):
            candidates = left[target.words]
            index = next((index for index, record in enumerate(candidates) if self._agree(target, record)), None)
            if index is None:
                spare = candidates or [record for group in left.values() for record in group]
                return target, max(spare, key=lambda record: len(set(record.cells) & set(target.cells)))
            del candidates[index]
        return None

    def _agree(self, target: Record, record: Record) -> bool:
        doubt = None
        for wanted, cell in zip(target.cells, record.cells, strict=True):
            try:
                if cell != wanted and not cell.equals(wanted, self.tolerance):
                    return False
            except CannotGrade as fault:
                doubt = fault
        if doubt:
            raise CannotGrade(f"row {record.row + 1}: {doubt}")
        return True


def _other_count(wanted: list[Record], records: list[Record]) -> str:
    """Names the rows that the longer table has in excess, pairing by words alone if figures differ too."""
    fewer, more = sorted((wanted, records), key=len)
    for key in (attrgetter("meaning"), attrgetter("words")):
        unpaired, spare = Counter(map(key, fewer)), []
        for record in more:
            unpaired[key(record)] -= 1
            spare += [record] * (unpaired[key(record)] < 0)
        if len(spare) == len(more) - len(fewer):
            break
    rows = listing(list(map(str, spare)))
    return f"{len(records):,} rows, not {len(wanted):,}; {'lacks' if more is wanted else 'also has'} {rows}"


def _records(grid: Grid, header: int, columns: list[int]) -> list[Record]:
    return [Record(row, [grid.cell(row, column) for column in columns]) for row in grid.records(header)]


def _read_reference(
    path: Path, library: Library, decimal: DecimalMark | None, dates: DateOrder | None
) -> tuple[list[str], list[Record]]:
    with open_reference(path, library) as reference:
        grid = Grid(tables_of(reference, None)[0], decimal, dates)
        header = grid.first_header
        records = _records(grid, header, [index for index, name in enumerate(grid.table.rows[header]) if name.strip()])
        if not records:
            raise CannotGrade("has no rows under its header")
        for record in records:
            for cell in record.cells:
                if cell.doubt and not cell.values:
                    raise CannotGrade(f"{grid.locate(record.row)}: {cell.text} {cell.doubt}")
        return grid.names(header), records


# `content` keys the cache: the tasks of a suite often share one reference.
@lru_cache(maxsize=256)
def _try_reference(path: Path, content: str, decimal: DecimalMark | None, dates: DateOrder | None) -> None:
    with trial_library() as library:
        _read_reference(path, library, decimal, dates)
