"""The figures of a benchmark that scores the agent's steps or state."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from gta_grader.checks.atomic.base import prediction_of
from gta_grader.evidence import Evidence
from gta_grader.model import CannotGrade, Submission, Task, Verdict
from gta_grader.model.atomic.steps import Similar
from gta_grader.model.published import RULES
from gta_grader.model.published.rule import Measures
from gta_grader.model.results import Flag, Share

UNPUBLISHED = "no_published_score"


def measure(
    whole: Task, tree: Task, work: Evidence | Submission | None, verdicts: Mapping[str, Verdict], similar: Similar
) -> Measures | None:
    """`tree` is the part of the task that was graded. `work` is evidence only if it could be read."""
    evidence = work if isinstance(work, Evidence) else None
    rule = RULES.get(whole.scoring or "")
    scores = {name: verdict.score for name, verdict in verdicts.items()}
    if rule and rule.of_submission:
        return rule.of_submission(whole, scores, evidence.submission if evidence else None)
    if not (rule and rule.shares and rule.of_steps):
        return None
    if isinstance(work, Submission) and work.prediction and work.prediction.is_step_by_step:
        shares = rule.shares(tree, scores, work.prediction)
        return Measures({name: Share(0, one.of, one.of) for name, one in shares.items()}, {}, ())
    prediction = None
    with suppress(CannotGrade):  # The leaves already give the cause.
        prediction = prediction_of(evidence) if evidence else None
    faults = []

    def similar_if_possible(pairs: Sequence[tuple[str, str]]) -> list[float] | None:
        try:
            return similar(pairs)
        except CannotGrade as fault:
            faults.append(Flag(UNPUBLISHED, None, str(fault)))
            return None

    published = rule.of_steps(whole, prediction, similar_if_possible) if prediction else {}
    # The benchmark may compare texts that no leaf does, and then no leaf says why its figure is unknown.
    return Measures(rule.shares(tree, scores, prediction), published, () if None in scores.values() else tuple(faults))
