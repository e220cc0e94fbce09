"""CSV that a spreadsheet opens as it was written."""

import csv
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TextIO

from gta_grader.reports.exports.rows import Cell
from gta_grader.reports.markup import one_line

# Excel's limits.
MOST_COLUMNS = 16_384
_MOST_ROWS = 1_048_576
_LONGEST_CELL = 32_767

_SIGNS = "=+@＝＋＠－-"
# Where the reader's list separator is not ours, any of these may start a cell.
_INNER_FORMULA = re.compile(rf"""([,;] ?)(?=[ "]*[{_SIGNS}])""")
_FORMULA_OR_WORD = re.compile(rf"""["'#{_SIGNS}]|(true|false)$""", re.IGNORECASE)
_MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?"
    "|dec(ember)?"
)
# Digits, with no letters but those of a month, a time of day or an exponent.
_NUMBER_OR_DATE = re.compile(rf"(?=.*\d)(?:[\d\W]|{_MONTHS}|[ap]m?\b|(?<=\d)[etz])++", re.IGNORECASE)


def write_sheet(file: TextIO, header: Iterable[str], rows: Iterable[Iterable[Cell]], decimal_comma: bool) -> list[str]:
    """Returns warnings."""
    file.write("\ufeff")  # Without the mark, Excel takes the text for a legacy code page.
    writer = csv.writer(file, delimiter=";" if decimal_comma else ",")
    writer.writerow(map(_as_text, header))
    count = 1
    for row in rows:
        writer.writerow([_written(cell, decimal_comma) for cell in row])
        count += 1
    if count > _MOST_ROWS:
        return [f"the sheet has {count:,} rows, and Excel shows {_MOST_ROWS:,}; export one --run at a time"]
    return []


def _written(cell: Cell, decimal_comma: bool) -> str:
    if cell is None:
        return ""
    if isinstance(cell, str):
        return _as_text(cell)
    if isinstance(cell, int):  # A flag is 1 or 0, since TRUE is a word of one language.
        return f"{cell:d}"
    return f"{cell:z.10g}".replace(".", "," if decimal_comma else ".")


@lru_cache(maxsize=1024)  # Ids, requirements and statuses come again and again.
def _as_text(text: str) -> str:
    """An apostrophe keeps as text what would be run as a formula, or read as a number, date or truth value."""
    # Excel counts some characters as two.
    text = one_line(_INNER_FORMULA.sub(r"\1'", " ".join(text.split())), _LONGEST_CELL // 2)
    return f"'{text}" if _FORMULA_OR_WORD.match(text) or _NUMBER_OR_DATE.fullmatch(text) else text
