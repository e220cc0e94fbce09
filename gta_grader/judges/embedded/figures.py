"""Compares the numbers of a fact with those of the work, which no small model does reliably."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from gta_grader.judges.embedded.words import MONTHS, words
from gta_grader.model.number_words import COUNTS, value_of

_ORDINALS = words("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
# These can stand for a number in the work, but are too loose to demand of it.
_LOOSE = {word: at for series in (_ORDINALS, MONTHS) for at, word in enumerate(series, 1)}
_LOOSE |= dict.fromkeys(("a", "an", "single", "once"), 1) | dict.fromkeys(("both", "twice", "couple", "pair"), 2)
_LOOSE |= {"no": 0, "none": 0, "dozen": 12, "half": 50}
_POWERS = {"hundred": 2, "k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_POWERS |= {"tn": 12, "trillion": 12}
_UNITS = {
    **dict.fromkeys(("$", "usd", "dollar", "dollars"), "$"),
    **dict.fromkeys(("€", "eur", "euro", "euros"), "€"),
    **dict.fromkeys(("£", "gbp"), "£"),
    **dict.fromkeys(("%", "percent", "per cent"), "%"),
}
_COUNT = "(?:{})\\b".format("|".join([*COUNTS, "hundred", "thousand", "million", "billion"]))
_FIGURE = re.compile(
    rf"""(?P<minus>(?<![\w%)-])-)? (?:(?P<currency>[$€£]|\b(?:usd|eur|gbp))\ ?(?P<late_minus>-)?)?
    (?: (?P<digits>(?: \d{{1,3}}(?:[ ']\d{{3}}(?!\d))+ | \d+ | (?<![\w.])(?=\.\d) ) (?:[.,]\d+)*) (?::00)*
      | \b(?P<count>{_COUNT}(?:(?:[ -]|(?<=hundred)\ and\ ){_COUNT})*)
      | \b(?P<loose>{"|".join(_LOOSE)})\b(?!\ {_COUNT}) )
    (?:[ -]?(?P<scale>{"|".join(_POWERS)})\b)?
    (?:\ ?(?P<unit>%|[€£$](?!\ ?\d)|(?:usd|eur|gbp|dollars?|euros?|per\ ?cent)\b))?
    (?=\ ?(?P<evening>p\.?m\b))?""",
    re.VERBOSE | re.IGNORECASE,
)
_POINTED = re.compile(r"(?:\d*|\d{1,3}(?:,\d\d)*(?:,\d{3})+)(?:\.\d+)?")
_CONTINENTAL = re.compile(r"(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d\d?)?")
_ROUGHLY = re.compile(r"(?:\b(?:about|around|approximately|approx\.?|roughly|nearly|almost|circa)|[~≈]) ?$", re.I)
_LONGEST = 25


class Figure(NamedTuple):
    text: str
    start: int
    # Unsigned. The first is the plain reading; 12% may also be 0.12, and 3 pm 15.
    values: tuple[Decimal, ...]
    unit: str | None
    is_negative: bool
    is_loose: bool
    is_rough: bool

    def equals(self, other: "Figure") -> bool:
        is_same = self.values[0] in other.values or other.values[0] in self.values
        return (is_same and self._is_like(other)) or (self.is_rough and self.is_rounded_from(other))

    def is_rounded_from(self, other: "Figure") -> bool:
        """4.2 million is rounded from 4,213,000, and 412,900 is not from 412,800."""
        value = self.values[0]
        half_step = Decimal(5).scaleb(int(value.normalize().as_tuple().exponent) - 1)
        close = abs(value - other.values[0]) <= min(half_step, value / 10)
        return close and self._is_like(other) and not other.is_loose

    def _is_like(self, other: "Figure") -> bool:
        return self.unit == other.unit or not (self.unit and other.unit)


def figures(text: str) -> list[Figure]:
    return [
        Figure(
            found[0],
            found.start(),
            values,
            _UNITS.get((found["currency"] or found["unit"] or "").lower()),
            bool(found["minus"] or found["late_minus"]),
            bool(found["loose"]) or found[0].lower() == "one",
            bool(_ROUGHLY.search(text, max(found.start() - _LONGEST, 0), found.start())),
        )
        for found in _FIGURE.finditer(text)
        if (values := _values(found))
    ]


def respell(text: str, wanted: Sequence[Figure]) -> str:
    """The text with each wanted amount written as the fact writes it, so that the model need do no arithmetic."""
    for figure in reversed(figures(text)):
        for same in wanted:
            is_close = same.is_rounded_from(figure) if same.is_rough else same.values[0] == figure.values[0]
            as_plain = is_close and same.is_negative == figure.is_negative
            if as_plain and same.equals(figure) and not figure.is_loose and (same.unit or not figure.unit):
                spelling = f"about {same.text}" if same.is_rough and not figure.is_rough else same.text
                text = text[: figure.start] + spelling + text[figure.start + len(figure.text) :]
                break
    return text


def _values(found: re.Match[str]) -> tuple[Decimal, ...]:
    if found["loose"]:
        readings = [Decimal(_LOOSE.get(found["loose"].lower(), 0))]
    else:
        readings = [_count(found["count"])] if found["count"] else _readings(found["digits"])
    if scale := found["scale"]:
        scaled = [reading.scaleb(_POWERS.get(scale.lower(), 0)) for reading in readings]
        # With no currency, m may be metres.
        readings = [*scaled, *readings] if len(scale) < 3 and not found["currency"] else scaled
    if _UNITS.get((found["unit"] or "").lower()) == "%":
        readings += [reading / 100 for reading in readings]
    if found["evening"]:
        readings += [reading + 12 for reading in readings]
    return tuple(readings)


def _readings(digits: str) -> list[Decimal]:
    if len(digits) > _LONGEST:
        return []
    joined = re.sub("[ ']", "", digits)
    if _POINTED.fullmatch(joined):
        # A space may group digits or part two numbers.
        parts = digits.split() if " " in digits else []
        return [Decimal(part.replace(",", "").replace("'", "")) for part in (joined, *parts)]
    if _CONTINENTAL.fullmatch(joined):
        return [Decimal(joined.replace(".", "").replace(",", "."))]
    return [Decimal(part) for part in re.findall(r"\d+", digits)]


def _count(spelled: str) -> Decimal:
    return Decimal(value_of(re.split("[ -]", spelled.lower())[:_LONGEST]))
