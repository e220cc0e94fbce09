"""Reads the user's own files, such as cases and labels, with errors that name the file and the cause."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gta_grader.evidence.decoding import decode
from gta_grader.evidence.delimited import header_index, read_rows
from gta_grader.model import InputError

_ROWS_ABOVE_A_HEADER = 50


class Record(NamedTuple):
    # As a spreadsheet numbers it.
    row: int
    cells: Mapping[str, str]

    def get(self, column: str) -> str:
        return self.cells.get(column_key(column), "")


def column_key(name: str) -> str:
    """`Task ID`, `task_id` and `task-id` are one column."""
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"{str(path)!r}: is not a file's name") from None


def read_records(path: Path, columns: Collection[str]) -> list[Record]:
    """The rows of a CSV file below its header, which must have these columns."""
    return records_of(read_rows(read_text(path)), columns, str(path))


def records_of(rows: Sequence[Sequence[str]], columns: Collection[str], name: str) -> list[Record]:
    """Title rows above the header, empty rows and a repeated header are passed over."""
    wanted = {column_key(column): column for column in columns}
    keys = [[column_key(cell) for cell in row] for row in rows[:_ROWS_ABOVE_A_HEADER]]
    if not any(map(any, keys)):
        raise InputError(f"{name}: the file is empty")
    usual = header_index(rows[:_ROWS_ABOVE_A_HEADER])
    top = next((index for index in (usual, *range(len(keys))) if wanted.keys() <= set(keys[index])), usual)
    header = keys[top]
    present = ", ".join(repr(cell.strip()) for cell in rows[top] if cell.strip())
    problems = [
        f"{name}: no column {column!r}; it has {present}" for key, column in wanted.items() if key not in header
    ]
    problems += [f"{name}: two columns are named {column!r}" for key, column in wanted.items() if header.count(key) > 1]
    records = []
    for number, row in enumerate(rows[top + 1 :], start=top + 2):
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            problems.append(f"{name} row {number}: more cells than columns; put a value with the separator in quotes")
        elif any(cells) and row != rows[top]:
            records.append(Record(number, dict(zip(header, cells, strict=False))))
    if problems or not records:
        raise InputError(*problems or [f"{name}: no rows below the header"])
    return records
