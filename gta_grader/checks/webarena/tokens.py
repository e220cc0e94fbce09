"""An answer as words, numbers and signs, so that a reference is found whole and a number by its value."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from gta_grader.checks.language.phrases import UNSPACED, fold

_CURRENCIES = "$€£¥₹"
_TOKEN = re.compile(
    rf"(?P<gap> ?)(?P<currency>[{_CURRENCIES}] ?)?(?P<text>"
    r"(?P<number>(?:(?<![\w)%-])-)?(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+|(?<![\w.])(?=\.\d))(?:\.\d+)*)"
    rf"|(?P<word>[^\W\d_{UNSPACED}]+)|\S)"
)
_AROUND = re.compile(r"""^["'*_ ]+|(?<!["'*_ .!。])["'*_ .!。]+$""")
_LIST_MARKER = re.compile(r"^[ \t]*\d{1,2}[.)][ \t]+(?=\S)", re.MULTILINE)
_ORDINALS = ("st", "nd", "rd", "th")
_CENTS = 2


class Token(NamedTuple):
    text: str
    # Whether no space parts it from the token before.
    is_joined: bool = False
    is_word: bool = False
    is_number: bool = False
    is_money: bool = False

    @property
    def is_sign(self) -> bool:
        return not (self.is_word or self.is_number)


_NOTHING = Token("")


def tokens_of(text: str) -> list[Token]:
    """Without letter case, emphasis, enclosing quotes, the final stop or the numbers of a list."""
    unlisted, markers = _LIST_MARKER.subn("", text)
    folded = fold(unlisted if markers > 1 else text)
    return [
        Token(one["text"], not (one["gap"] or one["currency"]), *map(bool, one.group("word", "number", "currency")))
        for one in _TOKEN.finditer(_AROUND.sub("", folded) or folded)
    ]


def at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else _NOTHING


def are_same(wanted: Sequence[Token], given: Sequence[Token], *, is_alone: bool) -> bool:
    """`is_alone` if no other reference stands beside this one, as a longitude does beside a latitude."""
    return len(wanted) == len(given) and all(
        one.text == other.text or _has_value(one, other, is_alone) for one, other in zip(wanted, given, strict=True)
    )


def places(wanted: Sequence[Token], answer: Sequence[Token], *, is_alone: bool) -> Iterator[int]:
    """Where the reference stands in the answer, and not as part of a longer word, number or date."""
    first, size = wanted[0], len(wanted)
    for start, token in enumerate(answer):
        could_begin = token.text == first.text or (token.is_number and first.is_number)
        if could_begin and are_same(wanted, answer[start : start + size], is_alone=is_alone):
            is_bare_number = size == 1 and first.is_number
            if _is_whole(answer, start, start + size) and not (is_bare_number and _is_in_compound(answer, start)):
                yield start


def _has_value(wanted: Token, given: Token, is_alone: bool) -> bool:
    if not (wanted.is_number and given.is_number) or max(wanted.text.count("."), given.text.count(".")) > 1:
        return False
    if re.match(r"0\d", wanted.text):  # A code, such as the postcode 06516.
        return False
    right, stated = (Decimal(one.text.replace(",", "")) for one in (wanted, given))
    right_places, stated_places = (len(one.text.partition(".")[2]) for one in (wanted, given))
    if stated_places > right_places > _CENTS and given.text.startswith(wanted.text):  # A longer coordinate.
        return True
    may_be_money = given.is_money or is_alone
    if stated_places > right_places >= _CENTS or (right_places > stated_places == _CENTS and may_be_money):
        return abs(right - stated).scaleb(min(right_places, stated_places)) * 2 <= 1
    return right == stated


def _is_whole(answer: Sequence[Token], start: int, end: int) -> bool:
    first, last, after, next_after = answer[start], answer[end - 1], at(answer, end), at(answer, end + 1)
    if first.is_joined and not (first.is_sign or at(answer, start - 1).is_sign):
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
        if other.is_number and (sign in ("/", ":") or (sign == "-" and goes_on)):
            return True
        if sign == "-" and len(answer[index].text) == 1:
            return True
    return False
