"""A person's labels, in the place of the grader's verdicts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from gta_grader.model import FULL_MARKS, Checkpoint, Verdict, Vote, is_pass

BY = "label"
CONFIRMED = "confirmed"
STALE = "stale_label"


class Override(NamedTuple):
    """`met` says whether the leaf's requirement holds; for a penalty, that the work has the fault."""

    met: bool
    note: str = ""
    # The fingerprint of the work that was labelled, if the label gives it.
    work: str | None = None


# By the leaf's id.
Overrides = Mapping[str, Override]


def is_met(score: float, is_penalty: bool, threshold: float) -> bool:
    """A verdict as a label would put it."""
    return not is_pass(FULL_MARKS - score, threshold) if is_penalty else is_pass(score, threshold)


def overrule(leaf: Checkpoint, verdict: Verdict, label: Override, work: str, threshold: float) -> Verdict:
    """A label that agrees keeps the verdict's finer score. One that was given to other work changes nothing."""
    if label.work not in (None, work):
        return replace(verdict, flags=(*verdict.flags, STALE))
    if verdict.score is not None and is_met(verdict.score, leaf.is_penalty, threshold) == label.met:
        return replace(verdict, flags=(*verdict.flags, CONFIRMED))
    said = f"Labelled {'met' if label.met else 'not met'}{f': {label.note}' if label.note else '.'}"
    return replace(
        verdict,
        score=FULL_MARKS * label.met,
        by=BY,
        reason=f"{said} The grader had said: {verdict.reason}" if verdict.reason else said,
        overruled=Vote(verdict.by or "", verdict.score),
    )
