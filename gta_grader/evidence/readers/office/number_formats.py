"""A number as a spreadsheet displays it under a format code, in US English.

The formula engine's own formatter does not serve: it shows 0.999 as 0.00, and `£0` or `mm:ss` as an error.
"""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    14: "m/d/yyyy",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: "m/d/yyyy h:mm",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
    # East Asian dates and times, whose wording depends on the reader's language.
    **dict.fromkeys((27, 28, 29, 30, 31, 34, 35, 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((32, 33), "h:mm:ss"),
}
_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|General|AM/PM|A/P|E[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
_TESTS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "=": "eq", "<>": "ne"}
_CLOCK = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]|am/pm|a/p")
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
_LAST_DAY = 2_958_465


class _Section(NamedTuple):
    """A literal token starts with a quotation mark. The others are in lower case."""

    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    is_clock: bool


def display(value: float | str, code: str, *, from_1904: bool = False) -> str:
    sections = _sections(code)
    if isinstance(value, str):
        last = sections[-1].tokens
        return _literal(last, {"@": value, "general": value}).strip() if len(sections) == 4 or "@" in last else value
    section, signed = _section_for(value, sections[:3])
    if section.is_clock:
        return _clock(value, section.tokens, from_1904).strip()
    text = _number(abs(value), section.tokens).strip()
    return f"-{text}" if signed and value < 0 and re.search("[1-9]", text) else text


def general(value: float) -> str:
    text = f"{value + 0.0:.15G}"
    # Small numbers are written out while they fit a cell.
    return plain if "E-" in text and len(plain := format(Decimal(text), "f")) <= 12 else text


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = []
    for part in parts:
        tokens = tuple(filter(None, map(_token, part)))
        test = next(filter(None, map(_CONDITION.fullmatch, part)), None)
        condition = (_TESTS[test[1]], float(test[2])) if test else None
        sections.append(_Section(tokens, condition, any(map(_CLOCK.fullmatch, tokens))))
    return sections


def _token(text: str) -> str:
    lower = text.lower()
    if _CLOCK.fullmatch(lower) or lower in ("general", "e+", "e-", "@", ".", ",", "%", "/", *_DIGITS):
        return lower
    if text.startswith("[$"):
        return '"' + text[2:-1].partition("-")[0]
    if text[0] in "[_*":  # A colour, a condition or padding.
        return ""
    return '"' + (text.strip('"') if text[0] == '"' else text[-1])


def _section_for(value: float, sections: list[_Section]) -> tuple[_Section, bool]:
    """And whether a minus sign is to be added."""
    if len(sections) > 1 and "@" in sections[-1].tokens:
        sections = sections[:-1]
    if any(section.condition for section in sections):
        for section in sections:
            test, bound = section.condition or ("ne", float("nan"))
            if getattr(operator, test)(value, bound):
                return section, not (test in ("lt", "le") and bound <= 0)
        return _sections("General")[0], True
    if value < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(tokens: tuple[str, ...], values: dict[str, str]) -> str:
    return "".join(values.get(token, token.removeprefix('"')) for token in tokens)


def _number(value: float, tokens: tuple[str, ...]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return _literal(tokens, dict.fromkeys(("general", "@"), general(value)))
    # Spreadsheets keep 15 digits and round halves up, so 2.675 shows as 2.68.
    exact = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))
    if "/" in tokens[places[0] : places[0] + 12] and (fraction := _fraction(exact, tokens)) is not None:
        return fraction
    if mark := next((token for token in tokens if token in ("e+", "e-")), None):
        return _scientific(exact, tokens[: tokens.index(mark)], mark, tokens[tokens.index(mark) + 1 :])
    return _fixed(exact, tokens)


@lru_cache(maxsize=1024)
def _layout(tokens: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...], int, int, bool]:
    """The tokens before and after the point, the decimals, the thousands divided out, and whether digits group."""
    shape = "".join("0" if token in _DIGITS else token[0] for token in tokens)
    point = shape.find(".") if "." in shape else len(shape)
    thousands = sum(map(len, re.findall(r"(?<=0),+(?![0,])", shape)))
    whole, decimals = (tuple(token for token in side if token != ",") for side in (tokens[:point], tokens[point:]))
    return whole, decimals, shape[point:].count("0"), thousands, bool(re.search("0,+0", shape[:point]))


def _fixed(exact: Decimal, tokens: tuple[str, ...]) -> str:
    whole, decimals, count, thousands, grouped = _layout(tokens)
    rounded = _EXACT.quantize(exact.scaleb(-3 * thousands), Decimal(1).scaleb(-count))
    integral, _, fractional = format(rounded, "f").partition(".")
    left = list(fractional.rstrip("0"))
    after = [(left.pop(0) if left else token.strip("#?")) if token in _DIGITS else token for token in decimals]
    return _whole(integral.lstrip("0"), whole, grouped) + _literal(tuple(after), {})


def _whole(digits: str, tokens: tuple[str, ...], grouped: bool) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return _literal(tokens, {}) + digits
    if "0" in tokens:
        digits = digits.zfill(sum(index >= tokens.index("0") for index in places))
    filled = list(tokens)
    for index in reversed(places[1:]):
        filled[index], digits = ("", digits) if grouped else (digits[-1:], digits[:-1])
    filled[places[0]] = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits) if grouped else digits
    return _literal(tuple(filled), {})


def _scientific(exact: Decimal, mantissa: tuple[str, ...], mark: str, exponent: tuple[str, ...]) -> str:
    whole, _, decimals, _, _ = _layout(mantissa)
    step = max(sum(token in _DIGITS for token in whole), 1)
    power = exact.adjusted() // step * step if exact else 0
    if _EXACT.quantize(exact.scaleb(-power), Decimal(1).scaleb(-decimals)) >= 10**step:
        power += step
    sign = "-" if power < 0 else mark[1].strip("-")
    return f"{_fixed(exact.scaleb(-power), mantissa)}E{sign}{_fixed(Decimal(abs(power)), exponent)}"


def _fraction(exact: Decimal, tokens: tuple[str, ...]) -> str | None:
    found = re.search(r"([#0?,]+ +)?[#0?]+/(?:([1-9]\d*)|([#0?]+))", code := _literal(tokens, {}))
    if not found:
        return None
    if found[2]:
        bottom = int(found[2])
        top = int(_EXACT.to_integral_value(exact * bottom))
    else:
        top, bottom = Fraction(exact).limit_denominator(10 ** len(found[3]) - 1).as_integer_ratio()
    units, top = divmod(top, bottom) if found[1] else (0, top)
    text = f"{units or ''} {top}/{bottom}".strip() if top else str(units)
    return code[: found.start()] + text + code[found.end() :]


def _clock(days: float, tokens: tuple[str, ...], from_1904: bool) -> str:
    if not 0 <= days <= _LAST_DAY - 1462 * from_1904:
        return general(days)
    decimals = min(tokens.count("0"), 3)
    seconds, part = divmod(round(days * 86_400 * 10**decimals), 10**decimals)
    # Day 60 is 29 February 1900, which never was.
    epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if days < 60 else 30)
    moment = epoch + timedelta(seconds=seconds)
    hour = (moment.hour % 12 or 12) if "am/pm" in tokens or "a/p" in tokens else moment.hour
    counts = {"h": hour, "s": moment.second, "m": moment.month, "d": moment.day}
    letters = {index: token.lstrip("[")[0] for index, token in enumerate(tokens) if _CLOCK.fullmatch(token)}
    order, shown, digits = f" {''.join(letters.values())} ", list(tokens), iter(f"{part:0{decimals}}")
    for position, (index, letter) in enumerate(letters.items(), start=1):
        token = tokens[index]
        if token[0] == "[":
            shown[index] = str(seconds // {"h": 3600, "m": 60, "s": 1}[letter]).zfill(len(token) - 2)
        elif letter in "ay" or (len(token) > 2 and letter in "md"):
            shown[index] = _named(moment, token)
        else:
            is_minute = letter == "m" and (order[position - 1] == "h" or order[position + 1] == "s")
            shown[index] = str(moment.minute if is_minute else counts[letter]).zfill(min(len(token), 2))
    return "".join(next(digits, "0") if token == "0" else token.removeprefix('"') for token in shown)


def _named(moment: datetime, token: str) -> str:
    if token[0] == "a":
        return ("AM" if moment.hour < 12 else "PM")[: 2 if token == "am/pm" else 1]
    if token[0] == "y":
        return moment.strftime("%Y" if len(token) > 2 else "%y")
    name = moment.strftime("%B" if token[0] == "m" else "%A")
    return name[:3] if len(token) == 3 else name[0] if token == "mmmmm" else name
