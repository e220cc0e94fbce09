"""From leaf scores to the score of every group and of the task. Pure: values in, values out."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from math import fsum
from typing import NamedTuple

from gta_grader.model.task import Checkpoint, Node, Task
from gta_grader.model.verdict import FULL_MARKS

DEFAULT_THRESHOLD = 7.0
# All 7s can sum to 7.000000000000001, which must not pass.
_NOISE = 1e-9


class Bounds(NamedTuple):
    """The lowest and highest value still possible."""

    low: float
    high: float

    @property
    def value(self) -> float | None:
        return self.low if self.high - self.low <= _NOISE else None


class Outcome(NamedTuple):
    bounds: Bounds
    # None while ungraded leaves leave it open.
    passed: bool | None
    blocked_by: str | None = None


class Rollup(NamedTuple):
    root: Outcome
    checkpoints: Mapping[str, Outcome]


_ZERO = Bounds(0.0, 0.0)
_UNKNOWN = Bounds(0.0, FULL_MARKS)


def is_pass(score: float, threshold: float) -> bool:
    return score > threshold + _NOISE


def roll_up(task: Task, scores: Mapping[str, float | None], threshold: float = DEFAULT_THRESHOLD) -> Rollup:
    """`scores` maps leaf ids to 0-10; a leaf that is absent or None is ungraded."""
    outcomes: dict[str, Outcome] = {}
    for node in evaluation_order(list(task.walk())):
        checkpoint = node.checkpoint
        if checkpoint.checkpoints:
            bounds = _group_bounds(checkpoint, outcomes)
        else:
            score = scores.get(checkpoint.id)
            bounds = _UNKNOWN if score is None else Bounds(score, score)
        blocked_by = None
        for need in _needs(node):
            if outcomes[need].passed is False:
                bounds, blocked_by = _ZERO, need
                break
            if outcomes[need].passed is None:
                bounds = Bounds(0.0, bounds.high)
        outcomes[checkpoint.id] = Outcome(bounds, _passed(bounds, threshold, checkpoint.is_penalty), blocked_by)
    root = _group_bounds(task, outcomes)
    return Rollup(Outcome(root, _passed(root, threshold, is_penalty=False)), outcomes)


def evaluation_order(nodes: Sequence[Node]) -> Iterable[Node]:
    """Each checkpoint after its children and all that it needs. Raises graphlib.CycleError."""
    if not any(node.checkpoint.needs for node in nodes):
        return reversed(nodes)
    by_id = {node.checkpoint.id: node for node in nodes}
    graph = {
        name: [*_needs(node), *(child.id for child in node.checkpoint.checkpoints)] for name, node in by_id.items()
    }
    return [by_id[name] for name in TopologicalSorter(graph).static_order() if name in by_id]


def _needs(node: Node) -> list[str]:
    """A group's needs hold for everything in it."""
    return [need for checkpoint in (*node.parents, node.checkpoint) for need in checkpoint.needs]


def _passed(bounds: Bounds, threshold: float, is_penalty: bool) -> bool | None:
    low, high = (FULL_MARKS - bounds.high, FULL_MARKS - bounds.low) if is_penalty else bounds
    if is_pass(low, threshold):
        return True
    return None if is_pass(high, threshold) else False


def _group_bounds(group: Task | Checkpoint, outcomes: Mapping[str, Outcome]) -> Bounds:
    children = [(child.weight, outcomes[child.id].bounds) for child in group.checkpoints]
    total = fsum(weight for weight, _ in children if weight > 0)
    gates = [outcomes[child.id].passed for child in group.checkpoints if child.critical]
    if not total or False in gates:
        return _ZERO
    if group.combine != "mean":
        # The best or worst child stands for all that earn credit; penalties still subtract.
        pick = max if group.combine == "any" else min
        lows, highs = zip(*(bounds for weight, bounds in children if weight > 0), strict=True)
        children = [(total, Bounds(pick(lows), pick(highs))), *(child for child in children if child[0] < 0)]
    # A penalty's high end is the group's low end.
    low = fsum(weight * (child.low if weight > 0 else child.high) for weight, child in children)
    high = fsum(weight * (child.high if weight > 0 else child.low) for weight, child in children)
    return Bounds(0.0 if None in gates else _clip(low / total), _clip(high / total))


def _clip(score: float) -> float:
    return min(max(round(score, 12), 0.0), FULL_MARKS)
