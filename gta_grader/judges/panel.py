"""Several verdicts on one leaf, as one."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median, median_low

from gta_grader.model import FULL_MARKS, Checkpoint, Verdict, Vote, flags, is_pass


def combine(leaf: Checkpoint, verdicts: Sequence[Verdict], threshold: float) -> Verdict:
    """The median, stated only if no missing vote could move it. On a binary leaf a tie is not met."""
    if len(verdicts) == 1:
        return verdicts[0]
    middle = median_low if leaf.is_binary else median
    scores = [verdict.score for verdict in verdicts if verdict.score is not None]
    missing = len(verdicts) - len(scores)
    low, high = middle(scores + [0.0] * missing), middle(scores + [FULL_MARKS] * missing)
    votes = tuple(Vote(verdict.by or "", verdict.score) for verdict in verdicts)
    by = " + ".join(dict.fromkeys(vote.by for vote in votes if vote.by)) or None
    if low != high:
        return replace(next(verdict for verdict in verdicts if verdict.score is None), by=by, votes=votes)
    nearest = min((one for one in verdicts if one.score is not None), key=lambda one: abs((one.score or 0) - low))
    is_split = len({is_pass(FULL_MARKS - score if leaf.is_penalty else score, threshold) for score in scores}) > 1
    return replace(
        nearest,
        score=low,
        by=by,
        votes=votes,
        flags=(*nearest.flags, flags.SPLIT) if is_split else nearest.flags,
        concerns=tuple(dict.fromkeys(concern for verdict in verdicts for concern in verdict.concerns)),
    )
