"""The order of the runs of a grading, by Root Score."""

from dataclasses import dataclass

from gta_grader.model import FULL_MARKS, Bounds
from gta_grader.model.flags import NOTHING_TO_SCORE
from gta_grader.model.results import RunSummary, Summary


@dataclass(frozen=True, slots=True)
class Standing:
    name: str
    run: RunSummary
    # From 1. Tied runs share a rank and use up the next ones: 1, 1, 3.
    rank: int
    is_tied: bool


def standings(summary: Summary) -> list[Standing]:
    """Best first. A run ranks above another only if it scores higher however the ungraded leaves turn out.

    So equal scores tie, and so do runs whose bounds overlap, directly or through a third. Tied runs are listed by the
    score that is already certain, then by name. Sampling error plays no part: `compare` weighs that.
    """
    most = max(map(_scored_tasks, summary.runs.values()), default=0)
    bounds = {name: _bounds(run, most) for name, run in summary.runs.items()}
    tiers: list[list[str]] = []
    floor = 0.0
    for name in sorted(bounds, key=lambda name: -bounds[name].high):
        if not tiers or Bounds(bounds[name].high, floor).value is None:
            tiers.append([])
            floor = FULL_MARKS
        tiers[-1].append(name)
        floor = min(floor, bounds[name].low)
    found: list[Standing] = []
    for tier in tiers:
        rank = len(found) + 1
        tier.sort(key=lambda name: (-round(bounds[name].low, 9), name))
        found += [Standing(name, summary.runs[name], rank, len(tier) > 1) for name in tier]
    return found


def _scored_tasks(run: RunSummary) -> float:
    return run.tasks - run.flags.get(NOTHING_TO_SCORE, 0) / run.trials


def _bounds(run: RunSummary, most: float) -> Bounds:
    """Where a run had more tasks left out than another, those could have had any score."""
    low, high = run.bounds["root_score"]
    known = _scored_tasks(run) / most if most else 1
    return Bounds(low * known, high * known + FULL_MARKS * (1 - known))
