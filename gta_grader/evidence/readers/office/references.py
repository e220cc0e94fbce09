"""Cell names such as B7, and the parts of a formula."""

import re
from functools import cache
from typing import NamedTuple

from gta_grader.evidence.document import column_letters

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
SHEET = r"(?:'(?:[^']|'')+'|[\w.]+)"
QUOTED = r'"(?:[^"]|"")*"'
_CORNER = re.compile(r"\$?([A-Za-z]{1,3})?\$?(\d+)?")
_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?\d+"
_MOVABLE = re.compile(
    rf"{QUOTED}|'(?:[^']|'')*'|\[[^\]]*\]|(?<![\w.$])({_COLUMN}{_ROW}|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(!\[])"
)


class Area(NamedTuple):
    """Counted from 1, with both ends inside."""

    top: int
    left: int
    bottom: int
    right: int

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


@cache
def column_number(letters: str) -> int:
    return column_number(letters[:-1]) * 26 + ord(letters[-1].upper()) - ord("A") + 1 if letters else 0


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column - 1)}{row}"


def area_of(reference: str) -> Area | None:
    """Of `B7`, `$A$1:$C$9`, `A:C` or `2:4`."""
    start, _, end = reference.partition(":")
    first, last = _CORNER.fullmatch(start), _CORNER.fullmatch(end or start)
    if not (first and last and start):
        return None
    rows = sorted((int(first[2] or 1), int(last[2] or LAST_ROW)))
    columns = sorted((column_number(first[1] or "A"), column_number(last[1] or "XFD")))
    return Area(rows[0], columns[0], rows[1], columns[1])


def sheet_and_area(reference: str) -> tuple[str, Area | None]:
    sheet, _, cells = reference.rpartition("!")
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet, area_of(cells)


def moved(formula: str, down: int, across: int) -> str:
    """As it reads when copied to another cell."""

    def shift(part: re.Match[str]) -> str:
        if part[1]:
            return part[0]
        return str(int(part[2]) + down) if part[2].isdigit() else cell_name(0, column_number(part[2]) + across)[:-1]

    return _MOVABLE.sub(lambda found: re.sub(r"(\$?)([A-Z]+|\d+)", shift, found[1]) if found[1] else found[0], formula)
