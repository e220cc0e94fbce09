"""A near miss in what our OCR read or our speech model heard may be our mistake, and so is never a zero."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from gta_grader.checks.each_file import quoted
from gta_grader.checks.language.number_words import spelled_numbers
from gta_grader.checks.language.phrases import UNSPACED, fold
from gta_grader.evidence import Passage
from gta_grader.model import CannotGrade

# One wrong letter in five.
_LEAST_LIKENESS = 0.8
# Compiled on first use: its ranges take milliseconds, and most work has nothing recognised.
_TOKEN = rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|(?<=\d)[.,](?=\d))+"
_LOOKS_LIKE_DIGITS = re.compile(r"[\d.,oilsbz]*\d[\d.,oilsbz]*")
_AS_DIGITS = str.maketrans("oilsbz", "011582", ".,")
_HEARD_FOR = {"won": "1", "to": "2", "too": "2", "for": "4", "ate": "8"}
_ALIKE_DIGITS = [set(pair) for pair in ("08", "38", "68", "56", "17")]


def doubt_near_miss(wanted: Iterable[str], passages: Sequence[Passage]) -> None:
    """Raises CannotGrade if a recognised passage comes close to any of these."""
    for passage in filter(lambda passage: passage.is_recognised, passages):
        tokens = re.findall(_TOKEN, _in_digits(passage.text))
        for text in wanted:
            if found := next(_near_misses(re.findall(_TOKEN, _in_digits(text)), tokens), None):
                raise misread(found, passage)


def misread(found: str, passage: Passage) -> CannotGrade:
    return CannotGrade(f"{quoted(found)} ({passage.place}) comes close, and the grader may have misread or misheard it")


def _in_digits(text: str) -> str:
    text = fold(text)
    for number in reversed(list(spelled_numbers(text))):
        text = f"{text[: number.start]}{number.values[0]:.0f}{text[number.end :]}"
    return text


def _near_misses(wanted: list[str], tokens: list[str]) -> Iterator[str]:
    """Words may run together or fall apart. Another figure is no near miss, unless it looks or sounds the same."""
    letters, digits = _parts(wanted)
    matcher = SequenceMatcher(b=letters, autojunk=False)
    for start in range(len(tokens)) if wanted else ():
        for size in range(max(len(wanted) - 1, 1), len(wanted) + 2):
            window = tokens[start : start + size]
            # Alone, "to" and "for" are too common to stand for a figure.
            heard = [_HEARD_FOR.get(token, token) for token in window] if letters and digits else window
            for its_letters, its_digits in map(_parts, {tuple(window), tuple(heard)}):
                matcher.set_seq1(its_letters)
                if (not digits or _are_confused(digits, its_digits)) and _are_alike(matcher, letters, its_letters):
                    yield " ".join(window)


def _are_alike(matcher: SequenceMatcher[str], one: str, other: str) -> bool:
    if min(matcher.real_quick_ratio(), matcher.quick_ratio()) < _LEAST_LIKENESS:
        return False
    return sum(block.size for block in matcher.get_matching_blocks()) >= _LEAST_LIKENESS * max(len(one), len(other))


def _parts(tokens: Sequence[str]) -> tuple[str, str]:
    """The letters and the digits."""
    text = "".join(token.translate(_AS_DIGITS) if _LOOKS_LIKE_DIGITS.fullmatch(token) else token for token in tokens)
    return re.sub(r"[\d.,]", "", text), re.sub(r"\D", "", text)


def _are_confused(one: str, other: str) -> bool:
    if len(one) != len(other) or len(one) < 2:
        return one == other
    differences = [{a, b} for a, b in zip(one, other, strict=True) if a != b]
    low, high = sorted((one, other))
    is_teen_and_ty = len(low) == 2 and low[0] == "1" and low[1] >= "3" and high == f"{low[1]}0"
    return not differences or is_teen_and_ty or (len(differences) == 1 and differences[0] in _ALIKE_DIGITS)
