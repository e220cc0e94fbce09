"""The one parser of CSV and TSV text, for deliverables, rubric cases, labels and reference tables."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice, pairwise

from gta_grader.evidence import limits

# The first stands in no text, so it serves for a file of one column.
_SEPARATORS = "\x1f\t;|,"
_SAMPLE_CHARACTERS = 64_000
_SAMPLE_ROWS = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\1*\n', re.IGNORECASE)


def read_rows(text: str) -> list[list[str]]:
    """Every row as a spreadsheet would number it: title and empty rows stay, and Excel's `sep=` line goes."""
    return list(iterate_rows(text))


def iterate_rows(text: str) -> Iterator[list[str]]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    csv.field_size_limit(limits.TEXT_BYTES)
    if hint := _EXCEL_HINT.match(text):
        return _parse(text[hint.end() :], hint[1])
    sample = text[:_SAMPLE_CHARACTERS]
    return _parse(text, max(_SEPARATORS, key=lambda separator: _fit(sample, separator)))


def header_index(rows: Sequence[Sequence[str]]) -> int:
    """Which row holds the column names, below any title and empty rows; 0 if all are empty."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows[:_SAMPLE_ROWS]]
    usual = Counter(count for count in filled if count > 1).most_common(1)
    if not usual:  # One column, whose title is known by the empty row below it.
        return next((index for index, pair in enumerate(pairwise([*filled, 1])) if all(pair)), 0)
    # A header may leave a corner blank, while a title or a "Date: today" line fills far fewer cells than a record.
    enough = max(2, usual[0][0] // 2 + 1)
    return next((index for index, count in enumerate(filled) if count >= enough), 0)


def _parse(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True)


def _fit(sample: str, separator: str) -> float:
    """The share of rows that split into the usual number of cells, less those where a quote is left astray.

    Ties go to the rarer separator, since commas also stand in numbers and sentences.
    """
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(filter(None, _parse(sample, separator)), _SAMPLE_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    ((usual, count),) = widths.most_common(1)
    if len(rows[0]) == 1 and count < len(rows) / 2 and (count == 1 or len(rows[-1]) == 1):
        return 0  # One column, in which a few values hold this character.
    stray = sum(1 for row in rows if len(row) == usual and any(cell.count('"') % 2 for cell in row))
    return (count - stray / 2) / len(rows)
