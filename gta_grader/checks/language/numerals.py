"""Numbers as people write them. The text is `phrases.plain`, so every dash is a hyphen."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from gta_grader.checks.language.mentions import Mention
from gta_grader.checks.language.number_words import spelled_numbers
from gta_grader.checks.language.phrases import UNSPACED

DecimalMark = Literal[".", ","]

_SIGNS = "$€£¥₹₩₽₺"
_CODES = "USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|Rs"
_CURRENCY = rf"(?:(?:US|CA?|AU?|HK|NZ|R|S)?[{_SIGNS}]|(?:{_CODES})\.?)"
_POWERS = {
    **dict.fromkeys(("k", "thousand", "tsd"), 3),
    **dict.fromkeys(("m", "mm", "mn", "mln", "mio", "million", "millions", "millionen", "millones"), 6),
    **dict.fromkeys(("b", "bn", "billion", "billions", "mrd", "milliarden", "milliard", "milliards"), 9),
    **dict.fromkeys(("tn", "trillion", "万亿"), 12),
    **dict.fromkeys(("lakh", "lakhs"), 5),
    **dict.fromkeys(("crore", "crores"), 7),
    **dict.fromkeys("万萬", 4),
    **dict.fromkeys("亿億", 8),
}
# Also metres, millimetres, bytes and kelvins.
_ALSO_UNITS = ("m", "mm", "b", "k")
_LETTER = rf"[^\W\d_{UNSPACED}²³¹⁰-⁹]"
_GAP = r"[ \u00a0]?"
_TOKEN = re.compile(
    rf"""
    (?=[\d.(+\-{_SIGNS}A-Z])
    (?: (?P<other> \d{{4}}-\d\d-\d\d(?:T[\d:.]+)? | \d{{1,4}}(?P<part>[/-])\d\d?(?P=part)\d{{2,4}}(?!\d)
                 | \d\d?:\d\d(?::\d\d)?(?!\d) )
      | (?P<open>(?:{_CURRENCY}\ *)?\()?
        (?P<minus>(?<![^\W{UNSPACED}])(?<![%)\-{_SIGNS}])-)?
        (?P<currency>(?<!{_LETTER}){_CURRENCY}{_GAP}(?P<late_minus>-)?)?
        (?P<digits>
            (?: \d{{1,3}}(?:[ \u00a0']\d{{3}}(?!\d))++ | \d++ | (?<![\w.)])(?=\.\d) ) (?:[.,]\d++)*+
        )
        (?P<exponent>[eE][-+]?\d{{1,3}}(?!\w))?
        (?: {_GAP}(?P<percent>%|(?i:per\ ?cent)\b)
          | (?P<gap>{_GAP})(?P<scale>(?i:{"|".join(sorted(_POWERS, key=len, reverse=True))}))(?!{_LETTER}|[\d²³/]) )?
        (?P<unit>{_GAP}{_CURRENCY}(?!{_GAP}\d|{_LETTER}))?
        (?P<last_minus>(?<=[.,]\d\d)-(?=[\t\n]|\Z))?
        (?(open)(?P<close>\))?)
    )""",
    re.VERBOSE,
)
_SHAPES = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d+(?:[ \u00a0']\d{3})+)(?:\.(\d+))?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(?:\.\d{3})+|\d+(?:[ \u00a0']\d{3})+)(?:,(\d+))?"),
}
# Spellings that show a document's mark. "1,2" may be a list and "1.2" a section, so those need more around them.
_SHOWS = {
    mark: re.compile(
        rf"(?<![\d.,\[])(?:\d{{1,3}}(?:[{group}]\d{{3}})+[{mark}]\d+|\d{{1,3}}(?:[{group}]\d{{3}}){{2,}}"
        rf"|(?:0|\d{{4,}})[{mark}]\d+|\d+[{mark}]\d\d|\d+[{mark}]\d(?={_GAP}[%{_SIGNS}\tM]|$))(?![.,]?\d|\])",
        re.MULTILINE,
    )
    for mark, group in (".,", ",.")
}
_ENGLISH = re.compile(r"\b(?:the|and|with|were|are|this|that|is|of)\b", re.IGNORECASE)
_GROUPED_BY_COMMA = re.compile(r"\d,\d{3}(?!\d)")
_IN_WORD = re.compile(rf"{_LETTER}|_").match
_LEADS_TO_AMOUNT = re.compile(r"(?:^|[\n\t|:=]|  |\b(?:of|is|was|were|are|to|at)) *\Z")
_ENDS_LINE = re.compile(r" *(?:[\n\t|]|\Z)").match
_CLEAR_MAJORITY = 3


class Numerals:
    """The numbers of one document. `mark` is the decimal mark to assume if its own numbers do not show one."""

    def __init__(self, document: str, mark: DecimalMark | None = None, *, has_loose_columns: bool = False) -> None:
        self._document = document
        self._given = mark
        # In a PDF one space may part two columns of figures.
        self._has_loose_columns = has_loose_columns

    @cached_property
    def _votes(self) -> tuple[int, int]:
        points, commas = (sum(1 for _ in _SHOWS[mark].finditer(self._document)) for mark in ".,")
        return points, commas

    @cached_property
    def _mark(self) -> DecimalMark | None:
        points, commas = self._votes
        if not points and not commas:
            return self._given or ("." if _ENGLISH.search(self._document) else None)
        if max(points, commas) < min(points, commas) * _CLEAR_MAJORITY:
            return self._given
        return "." if points > commas else ","

    @cached_property
    def _groups_by_comma(self) -> bool:
        return self._mark != "," and bool(_GROUPED_BY_COMMA.search(self._document))

    def mentions(self, text: str, start: int = 0, end: int | None = None) -> Iterator[Mention[float]]:
        for token in _TOKEN.finditer(text, start, len(text) if end is None else end):
            if token["other"] or _is_name_or_marker(token):
                continue
            digits = token["digits"]
            readings = self._readings(digits, is_scientific=bool(token["exponent"]))
            in_list = text[token.start() - 1 : token.start()] == "[" and not _magnitude(digits, ".")
            spaced = " " in digits and "," not in digits
            if in_list or not readings:  # 1,2,3 is a list, and 1.2.3 no number.
                yield from self._parts(token, ",")
                continue
            if spaced and (self._groups_by_comma or self._has_loose_columns):
                yield from self._parts(token, " ")
            if not (spaced and self._groups_by_comma):
                yield from (Mention(*_span(token), _values(token, size), doubt) for size, doubt in readings)

    def whole(self, cell: str) -> list[Mention[float]]:
        """The readings of a cell that holds a number and nothing else."""
        return [found for found in self.mentions(cell) if cell[: found.start] in ("", "+") and found.end == len(cell)]

    def _parts(self, token: re.Match[str], separator: str) -> Iterator[Mention[float]]:
        offset, sign = token.start("digits"), -1 if token["minus"] else 1
        for part in token["digits"].split(separator):
            if magnitude := _magnitude(part, "."):
                yield Mention(offset, offset + len(part), (sign * float(magnitude),))
            offset, sign = offset + len(part) + 1, 1

    def _readings(self, digits: str, *, is_scientific: bool) -> list[tuple[str, str | None]]:
        """Each size that the digits may have, with the doubt about it."""
        if digits.isdecimal():
            return [(digits, None)]
        point, comma = _magnitude(digits, "."), _magnitude(digits, ",")
        if not (point and comma) or point == comma:
            return [(either, None)] if (either := point or comma) else []
        if is_scientific:
            return [(point if "." in digits else comma, None)]
        if self._mark:
            return [(point if self._mark == "." else comma, None)]
        doubt = f'may be {float(point):g} or {float(comma):g}; set `decimal` to "." or ","'
        if "." in digits or any(self._votes):
            return [(point, doubt), (comma, doubt)]
        # With nothing in the document to the contrary, 412,900 does state 412900, and nobody writes 12 as 12,000.
        return [(point, None)] if digits.endswith("000") else [(point, None), (comma, doubt)]


class NumeralsAndWords(Numerals):
    def mentions(self, text: str, start: int = 0, end: int | None = None) -> Iterator[Mention[float]]:
        yield from super().mentions(text, start, end)
        yield from spelled_numbers(text, start, end)


def _magnitude(digits: str, mark: str) -> str | None:
    if not digits or not (shape := _SHAPES[mark].fullmatch(digits)):
        return None
    return f"{''.join(filter(str.isdecimal, shape[1]))}.{shape[2] or 0}"


def _is_name_or_marker(token: re.Match[str]) -> bool:
    """The 3 of Q3, or the number of a list item."""
    text, (start, end) = token.string, token.span("digits")
    if start and not token["currency"] and _IN_WORD(text, start - 1):
        return True
    opens_line = not start or text[start - 1] == "\n"
    return opens_line and end - start <= 2 and text[end : end + 2] in (". ", ") ")


def _span(token: re.Match[str]) -> tuple[int, int]:
    return token.end("open") if token["open"] and not token["close"] else token.start(), token.end()


def _values(token: re.Match[str], size: str) -> tuple[float, ...]:
    exponent = int(token["exponent"][1:]) if token["exponent"] else 0
    signs, powers = _signs(token), _powers(token)
    return tuple(sign * float(f"{size}e{exponent + power}") for sign in signs for power in powers)


def _powers(token: re.Match[str]) -> tuple[int, ...]:
    if token["percent"]:
        return 0, -2
    if not (scale := token["scale"]):
        return (0,)
    power = _POWERS.get(scale.lower(), 0)
    if token["currency"] or token["unit"] or scale.lower() not in _ALSO_UNITS:
        return (power,)
    if scale == "mm" or (token["gap"] and scale in ("m", "b")):
        return (0,)
    return (power, 0) if token["gap"] or scale in ("m", "b") else (power,)


def _signs(token: re.Match[str]) -> tuple[int, ...]:
    if token["minus"] or token["late_minus"] or token["last_minus"]:
        return (-1,)
    if not token["close"]:
        return (1,)
    # Brackets are an accountant's minus where an amount is due, and in running text may also be an aside.
    before = token.string[max(token.start() - 80, 0) : token.start()]
    if token["open"] != "(" or _LEADS_TO_AMOUNT.search(before):
        return (-1,)
    in_bullet = before.rpartition("\n")[2].lstrip().startswith(("- ", "* ", "• "))
    may_be_aside = token["percent"] or in_bullet or re.fullmatch(r"(19|20)\d\d", token["digits"])
    return (1, -1) if may_be_aside or not _ENDS_LINE(token.string, token.end()) else (-1,)
