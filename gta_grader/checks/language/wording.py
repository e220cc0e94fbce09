"""The other ways to write a label: Aug for August, revenues for revenue, "Revenue ($)" over a column."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from gta_grader.checks.language.phrases import Phrase, fold

_MONTHS = (
    *("january|jan", "february|feb", "march|mar", "april|apr", "may", "june|jun", "july|jul", "august|aug"),
    *("september|sept|sep", "october|oct", "november|nov", "december|dec"),
)
_QUARTERS = ("q1|first quarter", "q2|second quarter", "q3|third quarter", "q4|fourth quarter")
_DAYS = (
    *("monday|mon", "tuesday|tues|tue", "wednesday|wed", "thursday|thurs|thu"),
    *("friday|fri", "saturday|sat", "sunday|sun"),
)
_NAMES = {name: names.split("|") for names in (*_MONTHS, *_QUARTERS, *_DAYS) for name in names.split("|")}
# Each finds the labels of one series, in text with its capitals: "may" and "sat" are verbs.
SERIES = [
    re.compile(rf"\b(?:{names})\b")
    for names in (
        f"(?=[A-Z])(?i:{'|'.join(_MONTHS)})",
        f"(?i:{'|'.join(_QUARTERS)})",
        f"(?=[A-Z])(?i:{'|'.join(_DAYS)})",
        r"(?<![$€£.,])(?:19|20)\d\d(?![.,]\d)",
    )
]
_JOINER = re.compile(r"_|-(?<=[^\W\d]-)(?=[^\W\d])")
# A unit, a remark in brackets or a footnote's mark.
_TRAILER = r"(?:,? ?(?:\([^()]*\)|\[[^][]*\]|(?:in )?(?:[$€£¥%]|usd|eur|gbp)[km]?|[*†:.]))*"


def unjoined(text: str) -> str:
    """Offset for offset, with total_revenue and year-end as two words each."""
    return _JOINER.sub(" ", text)


def spellings(label: str) -> list[str]:
    label = fold(unjoined(label)) or fold(label)
    found = [label]
    for name in filter(re.compile(rf"\b(?:{'|'.join(_NAMES)})\b").fullmatch, {label, *label.split()}):
        found += [re.sub(rf"\b{name}\b", other, one) for one in found for other in _NAMES[name]]
    if label not in _NAMES:
        found += [other for one in found for other in _in_other_number(one)]
    return list(dict.fromkeys(found))


def places(labels: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Where any of the labels stands in `unjoined`, folded text: in order, and the longest where two overlap."""
    spans = {span for label in labels for one in spellings(label) for span in Phrase(one).spans(text)}
    kept: list[tuple[int, int]] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept


def stands_for(cell: str, label: str) -> bool:
    """Whether a reader would take this heading of a row or column for the label, were there no better one."""
    return _heading(label).fullmatch(fold(unjoined(cell))) is not None


@lru_cache(maxsize=256)
def _heading(label: str) -> re.Pattern[str]:
    year = r"(?:\.?[ -]'?(?:\d\d){1,2})?" if fold(label) in _NAMES else ""
    return re.compile(f"(?:{'|'.join(map(re.escape, spellings(label)))}){year}{_TRAILER}")


def _in_other_number(label: str) -> Iterator[str]:
    """A wrong guess, such as "boxe", is no word and so finds nothing."""
    if not re.search(r"[a-z]{3}$", label):
        return
    if label.endswith("s") and not label.endswith("ss"):
        yield label[:-1]
        yield re.sub(r"(?<=[sxzh])es$", "", re.sub("ies$", "y", label))
    yield re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(?<=[sxz])$|(?<=[cs]h)$", "e", label)) + "s"
