"""Turns a draft into checkpoints, leaving out whatever is unfounded and saying so."""

from dataclasses import replace
from typing import NamedTuple

from gta_grader.authoring.planning.draft import Draft, Item
from gta_grader.authoring.planning.grounding import Given, Grounds, Unfounded
from gta_grader.model import Checkpoint


class Refusal(NamedTuple):
    id: str
    cause: str
    consequence: str


class Assembly:
    """`parts` holds the checkpoints for each root of the draft."""

    def __init__(self, draft: Draft, goal: Given, grounds: Grounds) -> None:
        self._draft, self._goal, self._grounds = draft, goal, grounds
        self.refusals: list[Refusal] = []
        self.parts = {root: self._children(root) for root in draft.roots}

    def _children(self, parent: str) -> tuple[Checkpoint, ...]:
        built = (
            self._group(item) if self._draft.children(item.id) else self._leaf(item)
            for item in self._draft.children(parent)
        )
        return tuple(filter(None, built))

    def _group(self, item: Item) -> Checkpoint | None:
        parts = self._children(item.id)
        if len(parts) < 2:
            return replace(parts[0], weight=item.weight) if parts else None
        group = Checkpoint(id=item.id, weight=item.weight, checkpoints=parts)
        try:
            self._grounds.require_figures(item.requirement, digits_only=True)
        except Unfounded as fault:  # Judges are told what a leaf is part of.
            self.refusals.append(Refusal(item.id, f"requirement: {fault}", "the group has no requirement"))
            return group
        return replace(group, requirement=item.requirement)

    def _leaf(self, item: Item) -> Checkpoint | None:
        try:
            if not self._grounds.demands.has_quote(item.basis):
                raise Unfounded("its basis is not copied from the goal")
            self._grounds.require_figures(item.requirement, digits_only=True)
        except Unfounded as fault:
            self.refusals.append(Refusal(item.id, str(fault), f"left out: {item.requirement}"))
            return None
        basis = item.basis if self._goal.has_quote(item.basis) else None
        leaf = Checkpoint(id=item.id, requirement=item.requirement, basis=basis, weight=item.weight)
        try:
            if item.check:
                return replace(leaf, check=self._grounds.check_of(item.check))
            if item.fact:
                self._grounds.require_fact(item.fact, item.source)
        except Unfounded as fault:
            cause = f"{'check' if item.check else 'fact'}: {fault}"
            self.refusals.append(Refusal(item.id, cause, "a judge weighs its requirement"))
            return replace(leaf, visual=item.visual)
        return replace(leaf, fact=item.fact or None, visual=item.visual)


def deepened(leaf: Checkpoint, parts: tuple[Checkpoint, ...]) -> Checkpoint:
    """The leaf as a group. A group cannot hold what was meant for the judge, so that passes to the parts."""
    group = replace(leaf, path=None, reference=None, scale=None, visual=False, trace=False, steps=())
    return replace(group, checkpoints=tuple(_inheriting(part, leaf) for part in parts))


def _inheriting(part: Checkpoint, old: Checkpoint) -> Checkpoint:
    if part.checkpoints:
        return replace(part, checkpoints=tuple(_inheriting(one, old) for one in part.checkpoints))
    if part.check and not (old.steps or old.trace or old.reference):
        return replace(part, check=part.check | ({"path": old.path} if old.path else {}))
    return replace(
        part,
        check=None,
        path=old.path,
        reference=old.reference,
        scale=old.scale,
        visual=old.visual or part.visual,
        trace=old.trace,
        steps=old.steps,
    )
