"""Numbers written in English words, such as "six" or "two hundred and fifty"."""

import re
from collections.abc import Iterator

from gta_grader.checks.language.mentions import Mention

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{'|'.join(_SMALL.split()[1:10])})|{'|'.join(_VALUES)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_NUMBER = re.compile(
    rf"\b(?=[zotfsenma])(?P<minus>minus )?"
    rf"(?P<words>(?:{_BELOW_100}|a(?= {_SCALE}))(?:[ -]{_SCALE}(?:(?: and)? {_BELOW_100})?)*)"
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
            value = _value(words) * (-1.0 if found["minus"] else 1.0)
            yield Mention(*found.span(), (value, value / 100) if found["percent"] else (value,))


def _value(words: list[str]) -> int:
    total = group = 0
    for word in words:
        scale = _SCALES.get(word, 1)
        group = (group + _VALUES.get(word, word == "a")) * scale
        if scale >= 1_000:
            total, group = total + group, 0
    return total + group
