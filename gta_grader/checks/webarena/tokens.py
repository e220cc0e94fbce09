"""An answer as words, numbers and signs, so that a reference is found whole and a number by its value."""

import calendar
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from gta_grader.checks.language.phrases import UNSPACED, fold

_CURRENCIES = "$€£¥₹"
_TOKEN = re.compile(
    rf"(?P<gap>\s?)(?:(?P<currency>[{_CURRENCIES}]) ?|(?P<code>usd|eur|gbp)(?=\d))?(?P<text>"
    r"(?P<number>(?:(?<![\w)%-])-)?(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)*)"
    rf"|(?P<word>[^\W\d_{UNSPACED}]+)|\S)"
)
_AROUND = re.compile(r"""^["'*_\s]+|(?<!["'*_\s.!。])["'*_\s.!。]+$""")
_LIST_MARKER = re.compile(r"^[ \t]*\d{1,2}[.)][ \t]+(?=\S)", re.MULTILINE)
_ONE_LISTED_NUMBER = re.compile(rf"\s*1[.)] +[*#{_CURRENCIES}]*\d")
_INLINE_MARKER = re.compile(r"(?<!\S)\(?(\d{1,2})[.)] (?=\S)")
# An agent's log often holds a line break as two characters.
_RESPELLED = {"\\n": "\n", "—": " — ", "×": "x", "™": "", "®": ""}
_METRES = re.compile(r"(?<=\d) ?(?:(k)(?:ms|ilomet(?:er|re)s?)|met(?:er|re)s?)\b")
_ORDINALS = ("st", "nd", "rd", "th")
_SCALES = ("k", "thousand", "million", "billion")
_MONTHS = frozenset(name.lower() for name in (*calendar.month_name[1:], *calendar.month_abbr[1:]))
_ENDINGS = ("s", "es", "ed", "ing", "ness")
_CENTS = 2


class Token(NamedTuple):
    text: str
    # Whether no space parts it from the token before.
    is_joined: bool = False
    starts_line: bool = False
    is_word: bool = False
    is_number: bool = False
    currency: str = ""

    @property
    def is_sign(self) -> bool:
        return not (self.is_word or self.is_number)


_NOTHING = Token("")


def tokens_of(text: str) -> list[Token]:
    """Without letter case, emphasis, enclosing quotes, the final stop or the numbers of a list."""
    for written, meant in _RESPELLED.items():
        text = text.replace(written, meant)
    folded = _METRES.sub(r"\1m", "\n".join(filter(None, map(fold, _unlisted(text).splitlines()))))
    return [
        Token(
            one["text"],
            is_joined=not any(one.group("gap", "currency", "code")),
            starts_line=one["gap"] == "\n",
            is_word=bool(one["word"]),
            is_number=bool(one["number"]),
            currency=one["currency"] or "",
        )
        for one in _TOKEN.finditer(_AROUND.sub("", folded) or folded)
    ]


def _unlisted(text: str) -> str:
    """A lone `2.` may be the answer, unless it is `1.` and a number follows at once."""
    unlisted, markers = _LIST_MARKER.subn("", text)
    if markers > 1 or _ONE_LISTED_NUMBER.match(text):
        return unlisted
    numbers = list(map(int, _INLINE_MARKER.findall(text)))
    return _INLINE_MARKER.sub("", text) if numbers[1:] and numbers == list(range(1, len(numbers) + 1)) else text


def at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else _NOTHING


def are_same(wanted: Sequence[Token], given: Sequence[Token], *, is_alone: bool) -> bool:
    """`is_alone` if no other reference stands beside this one, as a longitude does beside a latitude."""
    return len(wanted) == len(given) and all(
        (one.text == other.text or _has_value(one, other, is_alone)) and len({one.currency, other.currency} - {""}) < 2
        for one, other in zip(wanted, given, strict=True)
    )


def places(wanted: Sequence[Token], answer: Sequence[Token], *, is_alone: bool) -> Iterator[int]:
    """Where the reference stands in the answer, and not as part of a longer word, number or date."""
    first, size = wanted[0], len(wanted)
    for start in range(len(answer) - size + 1):
        if not (answer[start].text.startswith(first.text) or (answer[start].is_number and first.is_number)):
            continue
        given = [*answer[start : start + size - 1], _reduced(answer[start + size - 1], wanted)]
        if are_same(wanted, given, is_alone=is_alone) and _is_whole(answer, start, start + size):
            is_bare_number = size == 1 and first.is_number
            if not (is_bare_number and (_is_in_compound(answer, start) or _is_day(answer, start))):
                yield start


def _reduced(given: Token, wanted: Sequence[Token]) -> Token:
    """Without a word's ending, or the sign of a sum of money, which a refund or a difference may have."""
    last = wanted[-1]
    # WebArena cuts one surname short by a "d", but "car" is not "card".
    endings = (*_ENDINGS, "d") if len(wanted) > 1 else _ENDINGS
    if last.is_word and len(last.text) > 2 and given.text in (last.text + one for one in endings):
        return given._replace(text=last.text)
    return given._replace(text=given.text.removeprefix("-")) if re.fullmatch(r"\d+\.\d\d", last.text) else given


def _has_value(wanted: Token, given: Token, is_alone: bool) -> bool:
    if not (wanted.is_number and given.is_number) or max(wanted.text.count("."), given.text.count(".")) > 1:
        return False
    if re.match(r"0\d", wanted.text):  # A code, such as the postcode 06516.
        return False
    if len(wanted.text) == 1 and re.match(r"0\d", given.text):  # No count is padded, but a month or an id is.
        return False
    right, stated = (Decimal(one.text.replace(",", "")) for one in (wanted, given))
    right_places, stated_places = (len(one.text.partition(".")[2]) for one in (wanted, given))
    if stated_places > right_places > _CENTS and given.text.startswith(wanted.text):  # A longer coordinate.
        return True
    may_be_money = bool(given.currency) or is_alone
    if stated_places > right_places >= _CENTS or (right_places > stated_places == _CENTS and may_be_money):
        return abs(right - stated).scaleb(min(right_places, stated_places)) * 2 <= 1
    return right == stated


def _is_whole(answer: Sequence[Token], start: int, end: int) -> bool:
    first, last, after, next_after = answer[start], answer[end - 1], at(answer, end), at(answer, end + 1)
    if first.is_joined and not (first.is_sign or at(answer, start - 1).is_sign):
        return False
    if last.is_number and after.text in _SCALES:
        return False
    if last.is_sign or after.is_sign or not after.is_joined:
        return True
    # A unit may follow a number.
    return last.is_number and after.text not in _ORDINALS and not (next_after.is_joined and next_after.is_number)


def _is_in_compound(answer: Sequence[Token], index: int) -> bool:
    """5/10, 5:30, 5-star or 2024-05-01. The ends of a range such as 35-149 stand for themselves."""

    def linked(place: int, step: int) -> tuple[str, Token]:
        sign, other = at(answer, place + step), at(answer, place + 2 * step)
        are_joined = sign.is_joined and (other if step > 0 else at(answer, place)).is_joined
        return (sign.text, other) if are_joined and not other.is_sign else ("", _NOTHING)

    for step in (1, -1):
        sign, other = linked(index, step)
        goes_on = any(
            mark == "-" and one.is_number for mark, one in (linked(index + 2 * step, step), linked(index, -step))
        )
        if other.is_number and _could_be_part(answer[index].text, sign) and (sign != "-" or goes_on):
            return True
        if sign == "-" and len(answer[index].text) == 1:
            return True
    return False


def _could_be_part(number: str, sign: str) -> bool:
    """Of a date, a time or a rating. 346/351 and 40.44/-79.94 are pairs of values."""
    if not number.isdecimal() or sign not in ("/", ":", "-"):
        return False
    return sign == "-" or len(number) == 4 or (len(number) <= 2 and int(number) <= (59 if sign == ":" else 31))


def _is_day(answer: Sequence[Token], index: int) -> bool:
    """On March 2, or 2 March; but not "in March 2 orders", or "2 may be"."""
    own, before, after = answer[index], at(answer, index - 1), at(answer, index + 1)
    if own.currency or not re.fullmatch(r"[1-9]|[12]\d|3[01]", own.text):
        return False
    if before.text in _MONTHS and not own.starts_line:
        return at(answer, index - 2).text == "on" or (after.text == "," and at(answer, index + 2).is_number)
    is_dated = before.text == "on" or at(answer, index + 2).is_number
    return after.text in _MONTHS and not after.starts_line and is_dated
