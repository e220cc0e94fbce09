"""The score of one field against all its annotators, from 0 to 1."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from statistics import fmean

from gta_grader.model.forms.state import Value, as_list, as_text

CHOICES = ("radio", "select")
# Controls that hold no answer.
NOT_FIELDS = ("hidden", "submit", "button", "reset", "image", "file")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?")
_WORD = re.compile(r"[^\W_]+")
_MOST_DIGITS = 300


def score(kind: str, answers: Sequence[str], value: Value) -> float | None:
    """None where the annotators left nothing to compare with."""
    if kind == "checkbox":
        return max(overlap(ticks(one), ticks(value)) for one in answers)
    if not (wanted := accepted(kind, answers)):
        return None
    text = as_text(value)
    if kind in CHOICES:
        return float(key(text) in map(key, wanted))
    if kind == "range":
        return max(closeness([float(one) for one in wanted], float(text)), 0) if is_number(text) else 0
    return max(_likeness(_tidy(one), _tidy(text)) for one in wanted)


def accepted(kind: str, answers: Sequence[str]) -> list[str]:
    """The answers that a value is compared with, in the annotators' order. Of a choice, those that won the vote."""
    if kind == "checkbox":
        return list(answers)
    given = [one for one in answers if not is_blank(one)]
    if kind in CHOICES:
        votes = Counter(map(key, given))
        most = max([len(answers) - len(given), *votes.values()])
        return [one for one in given if votes[key(one)] == most]
    return list(filter(is_number, given)) if kind == "range" else given


def is_blank(cell: str) -> bool:
    return cell.strip() in ("", "{}", "'{}'")


def is_number(text: str) -> bool:
    return len(text) <= _MOST_DIGITS and bool(_DECIMAL.fullmatch(text.strip()))


def key(text: str) -> str:
    """What two choices must share to be the same."""
    return _shortest(text.strip()).casefold()


def ticks(value: Value) -> frozenset[str]:
    # A box's own value may hold the bar that joins them in a batch file.
    return frozenset(key(one) for one in as_list(as_text(value)) if not is_blank(one))


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 1


def closeness(wanted: Sequence[float], value: float) -> float:
    scale = max(map(abs, [*wanted, value]))
    return 1 - fmean(abs(one - value) for one in wanted) / scale if scale else 1


def rouge_l(first: Sequence[str], second: Sequence[str]) -> float:
    """F1 of the longest common subsequence of two lists of lower-case words."""
    if not (first and second):
        return 0
    places: dict[str, int] = {}
    for place, word in enumerate(map(_stem, first)):
        places[word] = places.get(word, 0) | 1 << place
    # Hyyrö's bit-parallel form of the usual table: each zero in `row` is one word in common.
    row = ones = (1 << len(first)) - 1
    for word in map(_stem, second):
        matched = row & places.get(word, 0)
        row = ((row + matched) | (row - matched)) & ones
    return 2 * (len(first) - row.bit_count()) / (len(first) + len(second))


def _likeness(wanted: str, text: str) -> float:
    return 1 if wanted == text else rouge_l(_WORD.findall(wanted.lower()), _WORD.findall(text.lower()))


def _tidy(text: str) -> str:
    return _shortest(text.strip().replace("&amp;", "&"))


def _shortest(text: str) -> str:
    """`3.0` and `03` are `3`, since batch files pass through spreadsheets."""
    if not (number := _DECIMAL.fullmatch(text)):
        return text
    digits = f"{number[2].lstrip('0') or 0}.{number[3] or ''}".rstrip("0").rstrip(".")
    return f"-{digits}" if number[1] == "-" and digits != "0" else digits


@lru_cache(maxsize=10_000)
def _stem(word: str) -> str:
    return _stemmer()(word) if len(word) > 3 and word.isascii() else word


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer().stem  # type: ignore[no-untyped-call]
