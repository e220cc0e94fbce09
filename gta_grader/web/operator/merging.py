"""Groups proposals that mean the same, so that each is judged once and agreement counts."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from gta_grader.web.browsing.terms import Action
from gta_grader.web.operator.actions import STOP, is_impossible
from gta_grader.web.operator.tree import Proposal


def without_lone_stops(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Stops go if they are at most a third of the proposals, or one among several."""
    others = [one for one in proposals if one.action.name != STOP]
    stops = len(proposals) - len(others)
    return others if others and (stops == 1 or 3 * stops <= len(proposals)) else list(proposals)


def merged(proposals: Sequence[Proposal]) -> list[tuple[Proposal, int]]:
    """Each group's commonest spelling, and its votes."""
    groups: dict[Hashable, list[Proposal]] = {}
    for proposal in proposals:
        groups.setdefault(_meaning(proposal.action), []).append(proposal)
    spellings = Counter(proposal.action for proposal in proposals)
    return [(max(group, key=lambda one: spellings[one.action]), len(group)) for group in groups.values()]


def _meaning(action: Action) -> Hashable:
    if action.name == STOP:
        return STOP, is_impossible(action.text) or " ".join(action.text.casefold().split()).removesuffix(".")
    return replace(action, text=action.text.casefold()) if action.name == "fill" else action
