"""From the model's probability and the exact comparisons to a verdict."""

import re
from typing import NamedTuple

from gta_grader.judges.embedded.fact import Fact
from gta_grader.judges.embedded.figures import Figure, figures
from gta_grader.judges.embedded.words import is_named, wording

# Chosen on the tuning articles of benchmarks/embedded_judge.py. The model is bolder than it is right, hence the skew.
_PASS_FROM = 0.99
_PASS_FROM_IF_SAME_WORDS = 0.95
_PASS_FROM_IF_VERBATIM = 0.5
_FAIL_BELOW = 0.3

_BOUND = r"\b(?:than|under|over|below|above|at least|at most|up to|within|between|exceed\w*)\b|[<>≤≥]"
_COMPARISON = re.compile(
    r"\b(?:than|(?:high|low|larg|small|bigg|great|long|short|cheap|fast|slow|light|heavi|strong|weak|few|old|young)est"
    r"|(?<!at )(?:most|least)|best|worst|top|peak\w*|maximum|minimum|outsold|outperform\w*|exceed\w*)\b",
    re.IGNORECASE,
)
_FALL = r"\b(?:loss|lost|deficit|f[ae]ll|drop|declin|decreas|down|negative|minus|reduc|shr[aui]nk|below|lower|cut)"
_MEASURES = [
    re.compile(rf"[ -]?({units})s?\b", re.IGNORECASE)
    for units in (
        "second|minute|hour|day|week|month|year",
        "mm|cm|metre|meter|km|kilomet|inch|foot|feet|mile",
        "gram|kg|kilogram|tonne|ton|ounce|pound|lb",
    )
]


class Ruling(NamedTuple):
    """`is_met` is None where the judge abstains."""

    is_met: bool | None
    cause: str = ""
    # If so, the model's no means as little as its yes.
    needs_arithmetic: bool = False


def objection(fact: Fact, text: str) -> Ruling | None:
    """A ruling that stands even if the model is sure that the text states the fact."""
    found = figures(text)
    for figure in fact.figures:
        if ruling := _figure_objection(fact, figure, text, found):
            return ruling
    if _COMPARISON.search(fact.text) and not _COMPARISON.search(text) and not _has_bounded_figure(fact):
        return Ruling(None, "the fact makes a comparison that the work does not spell out", needs_arithmetic=True)
    for name in fact.names:
        if not is_named(name, text):
            return Ruling(None, f"the work does not name {name} there")
    return None


def rule(fact: Fact, text: str, support: float) -> Ruling:
    """`support` is the model's probability that the text states the fact."""
    objected = objection(fact, text)
    if objected and objected.is_met is False:
        return objected
    shared = fact.share_in(text)
    if support < _FAIL_BELOW and not (objected and objected.needs_arithmetic and shared >= 0.5):
        return Ruling(False)
    if objected:
        return objected
    if wording(fact.text) in wording(text):
        needed = _PASS_FROM_IF_VERBATIM
    else:
        needed = _PASS_FROM_IF_SAME_WORDS if shared == 1 else _PASS_FROM
    return Ruling(True) if support >= needed else Ruling(None, "the model is unsure")


def _figure_objection(fact: Fact, figure: Figure, text: str, found: list[Figure]) -> Ruling | None:
    if same := [other for other in found if figure.equals(other)]:
        signs_differ = all(other.is_negative != figure.is_negative for other in same)
        if signs_differ and not re.search(_FALL, text if figure.is_negative else fact.text, re.IGNORECASE):
            return Ruling(False, f"it gives {same[0].text}, not {figure.text}")
        return None
    lead = fact.text[: figure.start].split()[-2:]
    if any(map(figure.is_rounded_from, found)):
        return Ruling(None, f"{figure.text} may be a number of the work, rounded")
    amounts = [other for other in found if not other.is_loose]
    if amounts and re.search(_BOUND, " ".join(lead), re.IGNORECASE):
        return Ruling(None, f"the work's numbers would have to be compared with {figure.text}", needs_arithmetic=True)
    if any(_differ_in_measure(fact.text, figure, text, other) for other in found):
        return Ruling(None, f"{figure.text} would have to be converted to the work's unit", needs_arithmetic=True)
    return Ruling(False, f"{figure.text} is not in the text that bears on it")


def _has_bounded_figure(fact: Fact) -> bool:
    return any(re.search(rf"(?:{_BOUND}) ?$", fact.text[: figure.start]) for figure in fact.figures)


def _differ_in_measure(fact: str, figure: Figure, text: str, other: Figure) -> bool:
    for measure in _MEASURES:
        ours = measure.match(fact, figure.start + len(figure.text))
        theirs = measure.match(text, other.start + len(other.text))
        if ours and theirs and ours[1].lower() != theirs[1].lower():
            return True
    return False
