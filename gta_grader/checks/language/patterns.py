"""Regular expressions, with a time limit."""

import re

from gta_grader.evidence import limits
from gta_grader.model import CannotGrade

_UNRELATED_TEXTS = ("q", "7", "?", "字", "Jx vq.\nZk", "~ " * 5_000)
_SHORTEST_NEAR_MISS = 5
_REPEAT = re.compile(r"\{\d*,\d*\}")


def check_pattern(pattern: str) -> str:
    import regex

    try:
        matches_anything = all(search(pattern, text) for text in _UNRELATED_TEXTS)
    except (regex.error, CannotGrade, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a usable pattern: {error}") from None
    if matches_anything:
        raise ValueError("matches any text, so it decides nothing (to forbid a pattern, use the check `absent`)")
    return pattern


def near_miss(pattern: str, text: str) -> str | None:
    """What would match but for one letter. Another digit makes another figure, and a short match is chance."""
    import regex

    # In a verbose pattern, a comment runs to the end of the line.
    end = "\n" if regex.compile(pattern).flags & regex.VERBOSE else ""
    span = search(rf"(?<!\d)(?:{pattern}{end}){{e<=1:\D}}(?!\d)", text)
    found = text[slice(*span)].strip() if span else ""
    return found if len(found) >= _SHORTEST_NEAR_MISS else None


def search(pattern: str, text: str, *, is_csv: bool = False) -> tuple[int, int] | None:
    import regex

    # Cells are parted by tabs however the file was saved; a pattern with commas expects those.
    if is_csv and "," in _REPEAT.sub("", pattern) and "\t" not in pattern and r"\t" not in pattern:
        text = text.replace("\t", ",")
    try:
        found = regex.search(pattern, text, regex.MULTILINE, timeout=limits.PATTERN_SECONDS, concurrent=True)
    except TimeoutError:
        raise CannotGrade(f"the pattern passed the limit of {limits.PATTERN_SECONDS:g} s") from None
    return found.span() if found else None
