"""The arithmetic that benchmarks' rules share. A figure is None if it needs a leaf that is ungraded."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import fsum

from gta_grader.model.results import Figures
from gta_grader.model.task import Checkpoint
from gta_grader.model.verdict import FULL_MARKS

LeafScores = Mapping[str, float | None]


def possible_points(parts: Iterable[Checkpoint]) -> float:
    return fsum(part.weight for part in parts if part.weight > 0)


def earned_points(parts: Iterable[Checkpoint], scores: LeafScores) -> float | None:
    """Penalties subtract, and nothing is clipped."""
    shares = [(part.weight, _share_of(part, scores)) for part in parts if part.weight]
    known = [weight * share for weight, share in shares if share is not None]
    return fsum(known) if len(known) == len(shares) else None


def share_earned(parts: Sequence[Checkpoint], scores: LeafScores) -> float | None:
    earned, possible = earned_points(parts, scores), possible_points(parts)
    return None if earned is None else earned / possible if possible else 0.0


def _share_of(part: Checkpoint, scores: LeafScores) -> float | None:
    if part.checkpoints:
        return share_earned(part.checkpoints, scores)
    score = scores.get(part.id)
    return None if score is None else score / FULL_MARKS


def mean_of(tasks: Sequence[Figures], name: str, adjust: Callable[[float], float] = float) -> float | None:
    """Over the tasks that have this figure."""
    values = [task[name] for task in tasks if name in task]
    known = [value for value in values if value is not None]
    return adjust(fsum(known) / len(known)) if known and len(known) == len(values) else None
