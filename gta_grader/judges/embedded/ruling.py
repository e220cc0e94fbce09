"""From the model's probability and the exact comparisons to a verdict."""

import re
from typing import NamedTuple

from gta_grader.judges.embedded.fact import Fact
from gta_grader.judges.embedded.figures import Figure, figures
from gta_grader.judges.embedded.words import is_named, wording

# Chosen on the tuning halves of benchmarks/embedded_judge.py. The model is bolder than it is right, hence the skew.
_SURE = 0.987
_PASS_FROM_IF_SAME_WORDS = 0.95
_PASS_FROM_IF_VERBATIM = 0.5
_DENIED_FROM_IF_CLOSE = 0.8
_FAIL_BELOW = 0.3
_FAIL_BELOW_IF_CLOSE = 0.1
# Shares of the fact's words.
_CLOSE = 0.5
_ON_TOPIC = 0.2

_BOUND = r"\b(?:than|under|over|below|above|at least|at most|up to|within|between|exceed\w*)\b|[<>≤≥]"
_COMPARISON = re.compile(
    r"\b(?:than|(?:high|low|larg|small|bigg|great|long|short|cheap|fast|slow|light|heavi|strong|weak|few|old|young)est"
    r"|(?<!at )(?:most|least)|best|worst|top|peak\w*|maximum|minimum|outsold|outperform\w*|exceed\w*)\b",
    re.IGNORECASE,
)
_FALL = (
    r"\b(?:los[est]|losing|deficit|f[ae]ll|drop|declin|decreas|down|negative|minus|reduc|shr[aui]nk|below|lower|cut)"
)
_LABEL = re.compile(r"(?<=[A-Za-z])\d|(?:19|20)\d\d\b")
_MEASURES = [
    re.compile(rf"[ -]?({units})s?\b", re.IGNORECASE)
    for units in (
        "second|minute|hour|day|week|month|year",
        "mm|cm|metre|meter|km|kilomet|inch|foot|feet|mile",
        "gram|kg|kilogram|tonne|ton|ounce|pound|lb",
    )
]


class Odds(NamedTuple):
    """The model's probabilities that a text states a fact, and that it denies it."""

    entailment: float
    contradiction: float


class Ruling(NamedTuple):
    """`is_met` is None where the judge abstains."""

    is_met: bool | None
    cause: str = ""
    # If so, the model's no means as little as its yes.
    needs_arithmetic: bool = False


def objection(fact: Fact, text: str) -> Ruling | None:
    """Why the text cannot pass, even if the model is sure that it states the fact."""
    found = figures(text)
    if rulings := [ruling for figure in fact.figures if (ruling := _figure_objection(fact, figure, text, found))]:
        return min(rulings, key=lambda ruling: ruling.is_met is None)
    if _COMPARISON.search(fact.text) and not _COMPARISON.search(text) and not _has_bounded_figure(fact):
        return Ruling(None, "the fact makes a comparison that the work does not spell out", needs_arithmetic=True)
    for name in fact.names:
        if not is_named(name, text):
            return Ruling(None, f"the work does not name {name} there")
    return None


def rule(fact: Fact, text: str, odds: Odds) -> Ruling:
    objected, shared = objection(fact, text), fact.share_in(text)
    if objected and (objected.is_met is False or (objected.needs_arithmetic and shared >= _CLOSE)):
        return objected
    if _is_absent(fact, text, odds):
        return Ruling(False)
    if objected:
        return objected
    if wording(fact.text) in wording(text):
        needed = _PASS_FROM_IF_VERBATIM
    else:
        needed = _PASS_FROM_IF_SAME_WORDS if shared == 1 else _SURE
    return Ruling(True) if odds.entailment >= needed else Ruling(None, "the model is unsure")


def _is_absent(fact: Fact, text: str, odds: Odds) -> bool:
    """The more of the fact a text holds, the more it takes to fail it, since the model misses terse paraphrases."""
    has_names = all(is_named(name, text) for name in fact.names)
    shared = fact.share_in(text) if has_names else 0
    if odds.contradiction >= (_DENIED_FROM_IF_CLOSE if shared >= _CLOSE else _SURE):
        return True
    # Its numbers are there, or it is a ranking, which has too many wordings for the model.
    is_on_topic = has_names and shared + len(fact.figures) / len(fact.terms) >= _ON_TOPIC
    if is_on_topic and (fact.figures or _COMPARISON.search(fact.text)):
        return False
    return odds.entailment < (_FAIL_BELOW_IF_CLOSE if shared >= _CLOSE else _FAIL_BELOW)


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
    # A work names its year or quarter once, not beside each amount.
    is_understood = _LABEL.match(fact.text, figure.start) and any(
        ours.equals(other) for ours in fact.figures for other in amounts if not _LABEL.match(fact.text, ours.start)
    )
    return Ruling(None if is_understood else False, f"{figure.text} is not in the text that bears on it")


def _has_bounded_figure(fact: Fact) -> bool:
    return any(re.search(rf"(?:{_BOUND}) ?$", fact.text[: figure.start]) for figure in fact.figures)


def _differ_in_measure(fact: str, figure: Figure, text: str, other: Figure) -> bool:
    for measure in _MEASURES:
        ours = measure.match(fact, figure.start + len(figure.text))
        theirs = measure.match(text, other.start + len(other.text))
        if ours and theirs and ours[1].lower() != theirs[1].lower():
            return True
    return False
