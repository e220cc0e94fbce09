"""Dates as people write them. The text is `phrases.plain`, so every dash is a hyphen."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Literal

from gta_grader.checks.language.mentions import Mention

DateOrder = Literal["day_first", "month_first"]

# English, German, French and Spanish.
_MONTH_NAMES = (
    "january jan januar janvier janv enero ene",
    "february feb februar février févr febrero",
    "march mar märz mär mrz mars marzo",
    "april apr avril avr abril abr",
    "may mai mayo",
    "june jun juni juin junio",
    "july jul juli juillet juil julio",
    "august aug août agosto",
    "september sep sept septembre septiembre",
    "october oct oktober okt octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember dez décembre déc diciembre dic",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, start=1) for name in names.split()}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_GAP = r"[^\S\t]{1,3}"
_FORMS = [
    re.compile(rf"(?<![\da-z])(?<!\d[./]){form}(?![./]?\d)", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<part>[-/.])(?P<month>\d\d?)(?P=part)(?P<day>\d\d?)",
        r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)(?: ?[日일](?=\D|$))?",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4}|(?<=\d\d\.\d\d\.)\d\d)",
        rf"{_DAY}\.?(?:{_GAP}(?:of|de))?{_GAP}{_MONTH},?(?:{_GAP}de)?{_GAP}(?P<year>\d{{4}})",
        rf"{_DAY}(?P<part>[-/]?){_MONTH}(?P=part)(?P<year>\d{{4}}|\d\d)",
        rf"{_MONTH}(?:{_GAP}|-){_DAY}(?:,?{_GAP}|[,-])(?P<year>\d{{4}})",
    )
]
_EITHER_ORDER = re.compile(r"(?<![\w/])(?<!\d[.-])(\d\d?)([/-])(\d\d?)\2(\d{4}|\d\d)(?![./]?\d)")
# As in POSIX, 69 is 1969 and 68 is 2068.
_CENTURY_PIVOT = 69


class Dates:
    """The dates of one document. `order` is how to read 01/02/2024 if its other dates do not show it."""

    def __init__(self, document: str, order: DateOrder | None = None) -> None:
        self._document = document
        self._given = order

    @cached_property
    def _order(self) -> DateOrder | None:
        readings = map(_readings, _EITHER_ORDER.finditer(self._document))
        shown = {order for reading in readings if len(reading) == 1 for order in reading}
        return shown.pop() if len(shown) == 1 else self._given

    def mentions(self, text: str, start: int = 0, end: int | None = None) -> Iterator[Mention[date]]:
        end = len(text) if end is None else end
        for form in _FORMS:
            for found in form.finditer(text, start, end):
                month = found["month"]
                number = int(month) if month.isdecimal() else _MONTHS.get(month.casefold(), 0)
                if day := _date(found["year"], number, int(found["day"])):
                    yield Mention(*found.span(), (day,))
        for found in _EITHER_ORDER.finditer(text, start, end):
            readings = _readings(found)
            days = tuple(dict.fromkeys(readings.values()))
            if len(days) == 1:
                yield Mention(*found.span(), days)
            elif days and self._order:
                yield Mention(*found.span(), (readings[self._order],))
            elif days:
                doubt = f"may be {days[0]} or {days[1]}; set `dates` to day_first or month_first"
                yield Mention(*found.span(), days, doubt)

    def whole(self, cell: str) -> list[Mention[date]]:
        """The readings of a cell that holds a date and nothing else. Spreadsheets add the time of midnight."""
        cell = re.sub(r"[ T](?:0?0:00(?::00)?|12:00(?::00)? AM)$", "", cell)
        return [found for found in self.mentions(cell) if (found.start, found.end) == (0, len(cell))]


def _readings(found: re.Match[str]) -> dict[DateOrder, date]:
    first, second, year = int(found[1]), int(found[3]), found[4]
    days: dict[DateOrder, date | None] = {
        "day_first": _date(year, second, first),
        "month_first": _date(year, first, second),
    }
    return {order: day for order, day in days.items() if day}


def _date(year: str, month: int, day: int) -> date | None:
    century = 0 if len(year) > 2 else 1900 if int(year) >= _CENTURY_PIVOT else 2000
    with suppress(ValueError):
        return date(century + int(year), month, day)
    return None
