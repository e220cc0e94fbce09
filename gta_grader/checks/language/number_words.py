"""Numbers written in English words, such as "six" or "two hundred and fifty"."""

import re
from collections.abc import Iterator

from gta_grader.checks.language.mentions import Mention
from gta_grader.model.number_words import COUNTS, SCALES, TENS, UNITS, value_of

_BELOW_100 = rf"(?:(?:{'|'.join(TENS)})[ -](?:{'|'.join(UNITS)})|{'|'.join(COUNTS)})\b"
_SCALE = rf"(?:{'|'.join(SCALES)})\b"
_NUMBER = re.compile(
    rf"\b(?=[zotfsenma])(?P<minus>minus )?"
    rf"(?P<words>zero\b|(?:{_BELOW_100}|a(?= {_SCALE}))(?:[ -]{_SCALE}(?:(?: and)? {_BELOW_100})?){{0,12}})"
    rf"(?P<part>[ -](?:point(?: {_BELOW_100})+|and a half|(?:hal(?:f|ves)|thirds?|fifths?|tenths?|quarters? of)\b))?"
    r"(?P<percent> per ?cent\b)?",
    re.IGNORECASE,
)
_PRONOUN = re.compile(
    r"\b(?:no|the|this|that|each|any|every|which)[ -]one\b|\bone[ -](?:of|another|off|time|can|could|may|might|must)\b",
    re.IGNORECASE,
)


def spelled_numbers(text: str, start: int = 0, end: int | None = None) -> Iterator[Mention[float]]:
    for found in _NUMBER.finditer(text, start, len(text) if end is None else end):
        words = re.findall(r"\w+", found["words"].casefold())
        is_pronoun = words == ["one"] and _PRONOUN.search(text, max(found.start() - 6, 0), found.end() + 9)
        if not found["part"] and not is_pronoun:
            value = value_of(words) * (-1.0 if found["minus"] else 1.0)
            yield Mention(*found.span(), (value, value / 100) if found["percent"] else (value,))
