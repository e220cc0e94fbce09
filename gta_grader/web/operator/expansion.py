"""From a page to its candidates: proposed side by side, validated, merged, and then scored side by side."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple, Protocol, TypeVar

from gta_grader.web.browsing.terms import Sites
from gta_grader.web.operator.actions import as_call, offered
from gta_grader.web.operator.merging import merged, without_lone_stops
from gta_grader.web.operator.parsing import Malformed
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Candidate, Node, Proposal
from gta_grader.web.operator.validation import objection, recovery, repaired

Result = TypeVar("Result")
_NO_INFORMATION = 0.5


class Rejection(NamedTuple):
    reply: str
    cause: str


class Proposer(Protocol):
    async def propose(self, node: Node, variant: int, rejected: Sequence[Rejection]) -> Proposal:
        """The browser shows `node`. Raises Malformed to be asked again, and CannotGrade to end the search."""


class Reward(Protocol):
    async def score(self, node: Node, proposal: Proposal) -> float | None:
        """Progress towards the goal if it were done, from 0 to 1; None if that could not be got."""


class Expander:
    def __init__(
        self, proposer: Proposer, reward: Reward, sites: Sites, settings: SearchSettings, counts: Counter[str]
    ) -> None:
        self._proposer, self._reward, self._sites = proposer, reward, sites
        self._settings, self._counts = settings, counts

    async def proposals(self, node: Node) -> list[tuple[Proposal, int]]:
        """Each with its votes."""
        settings = self._settings
        if settings.recovery and (forced := recovery(node, self._sites)):
            return [(forced, 1)]
        replies = await together(self._valid(node, variant) for variant in range(settings.candidates))
        proposals = [one for one in replies if one]
        self._counts["generated"] += len(proposals)
        if settings.drop_lone_stops:
            proposals = without_lone_stops(proposals)
        groups = [(one, 1) for one in proposals] if settings.merge == "none" else merged(proposals)
        self._counts["merged"] += len(proposals) - len(groups)
        return groups

    async def score(self, node: Node, candidates: Sequence[Candidate]) -> None:
        """One with no reward ranks as its siblings do on average, or else as the last scored step before it."""
        rewards = await together(self._reward.score(node, one.proposal) for one in candidates)
        self._counts["unscored"] += rewards.count(None)
        known = [reward for reward in rewards if reward is not None]
        earlier = [one.branch.reward for one in node.history if one.branch.reward is not None]
        stand_in = fmean(known or earlier[-1:] or [_NO_INFORMATION])
        for candidate, reward in zip(candidates, rewards, strict=True):
            weight = candidate.branch.votes if self._settings.merge == "sum" else 1
            candidate.branch.reward, candidate.score = reward, (stand_in if reward is None else reward) * weight

    async def _valid(self, node: Node, variant: int) -> Proposal | None:
        """None once it is out of tries, of which a malformed reply uses half."""
        rejected: list[Rejection] = []
        used = 0.0
        while used < self._settings.tries:
            try:
                proposal = await self._proposer.propose(node, variant, rejected)
            except Malformed as fault:
                rejected.append(Rejection(fault.reply, str(fault)))
                used += 0.5
            else:
                proposal = replace(proposal, action=repaired(proposal.action, node.sight))
                if not (cause := self._objection(proposal, node)):
                    return proposal
                rejected.append(Rejection(as_call(proposal.action), cause))
                used += 1
            self._counts["rejected"] += 1
        return None

    def _objection(self, proposal: Proposal, node: Node) -> str | None:
        action, settings = proposal.action, self._settings
        if action.name not in offered(node.sight, settings):
            return f"{action.name} is not offered on this page"
        return objection(action, node, self._sites, settings) if settings.validation else None


async def together(jobs: Iterable[Awaitable[Result]]) -> list[Result]:
    """The first failure cancels the rest, and is raised as it is."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
