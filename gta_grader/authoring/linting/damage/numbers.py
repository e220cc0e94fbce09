"""Changes the figures of a text, and leaves its dates, years, codes and numbering alone."""

import re

from gta_grader.checks.language.dates import Dates
from gta_grader.checks.language.numerals import Numerals

_YEAR = re.compile(r"\W*(?:19|20)\d\d\W*")
_LEADING_DIGIT = re.compile(r"[1-9]")


def with_other_numbers(text: str) -> str:
    """Each figure's first digit moves by four, which is further than any sensible tolerance reaches."""
    in_dates = {offset for found in Dates(text).mentions(text) for offset in range(found.start, found.end)}
    characters = list(text)
    for start, end, *_ in Numerals(text, ".").mentions(text):
        digit = _LEADING_DIGIT.search(text, start, end)
        is_code = start > 1 and text[start - 1] == "-" and text[start - 2].isalpha()
        if digit and digit.start() not in in_dates and not is_code and not _YEAR.fullmatch(text, start, end):
            characters[digit.start()] = _other_digit(digit[0])
    return "".join(characters)


def with_other_value(number: str) -> str:
    """For text that is known to be one number."""
    return _LEADING_DIGIT.sub(lambda digit: _other_digit(digit[0]), number, count=1)


def _other_digit(digit: str) -> str:
    return str((int(digit) + 3) % 9 + 1)
