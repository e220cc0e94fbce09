"""The search: expand the page, pick from the frontier, come back to the pick's page if need be, and act."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Protocol

from gta_grader.model.search import Branch, Search
from gta_grader.web.browsing.terms import Action, Effect, Gating, Request, Restoration, Sight, Sites, Step
from gta_grader.web.operator.actions import NOTE, STOP, as_call, element_of, is_impossible, is_suspect
from gta_grader.web.operator.expansion import Expander, Proposer, Reward
from gta_grader.web.operator.frontier import Frontier
from gta_grader.web.operator.recording import Recording
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Candidate, Node, Proposal
from gta_grader.web.operator.validation import hint

# Is shown an action and the requests that it tried to send, and says whether they may be sent.
Approve = Callable[[Candidate], Awaitable[bool]]
_COUNTS = (
    *("generated", "rejected", "merged", "unscored", "executed", "held"),
    *("backtracks", "failed_restores", "replayed", "blocked", "destructive", "prunings"),
)
_NOT_SENT = "Its request was held back, so nothing was saved. Check the page, and repeat the action to send it."


class Browsing(Protocol):
    """What the search needs of a browser session."""

    @property
    def sites(self) -> Sites: ...

    async def observe(self) -> Sight: ...

    async def act(self, action: Action, gating: Gating, /) -> Effect: ...

    async def restore(
        self, path: Sequence[Step], sight: Sight, action: Action, /, *, checkpoints: bool, compare: bool, gate: bool
    ) -> Restoration: ...


class TreeSearch:
    """One task's search. `tree` and `recording` are up to date at every moment, so it may be cancelled at any."""

    def __init__(
        self,
        session: Browsing,
        proposer: Proposer,
        reward: Reward,
        settings: SearchSettings,
        approve: Approve | None = None,
    ) -> None:
        self._session, self._settings, self._approve = session, settings, approve
        self._counts: Counter[str] = Counter(dict.fromkeys(_COUNTS, 0))
        self.tree = Search(branches=[Branch(id=0, fate="taken")], path=[0], counts=self._counts)
        self.recording = Recording()
        self._expander = Expander(proposer, reward, session.sites, settings, self._counts)
        self._frontier = Frontier(settings)
        self._root: Node
        # The node that the browser shows, if it shows one exactly.
        self._here: Node | None = None
        # The action whose held-back try has left the page in a state that no node has.
        self._tried: Candidate | None = None
        # What the gate saw actions try to send, so that the same one is not tried twice.
        self._writing: dict[tuple[str, str, str], tuple[Request, ...]] = {}
        self._moves = self._taken = 0

    async def run(self) -> str | None:
        """The answer, or None if it gave up. Raises CannotGrade if the browser or a model is lost."""
        self._root = self._here = Node(await self._session.observe())
        self.tree.branches[0].url = self._root.sight.url
        await self._expand(self._root)
        while True:
            if not (chosen := await self._choose()):
                if not self._tried or self._is_spent:
                    self.tree.ending = "out of budget"
                    return None
                # Nothing could be brought back, so the search goes on from the page as the try left it.
                await self._arrive(self._tried, Effect(error=_NOT_SENT))
            elif chosen[0].action.name == STOP:
                return self._stop(chosen[0])
            elif effect := await self._execute(*chosen):
                await self._arrive(chosen[0], effect)

    @property
    def _is_spent(self) -> bool:
        return self._counts["executed"] >= self._settings.steps or self._moves >= self._settings.browser_steps

    async def _expand(self, node: Node) -> None:
        groups = await self._expander.proposals(node)
        if len(node.history) >= self._settings.depth or self._is_spent:
            groups = [group for group in groups if group[0].action.name == STOP]
        new = [self._candidate(node, proposal, votes) for proposal, votes in groups]
        if self._frontier.needs_scores(new):
            await self._expander.score(node, new)
        self._frontier.add(new)
        self._counts["prunings"] = self._frontier.prunings

    def _candidate(self, node: Node, proposal: Proposal, votes: int) -> Candidate:
        action, settings = proposal.action, self._settings
        branch = Branch(id=len(self.tree.branches), parent=node.id, reason=proposal.reason, votes=votes)
        branch.action, branch.element = as_call(action), element_of(action, node.sight)
        candidate = Candidate(node, proposal, branch)
        candidate.held = self._writing.get(_sign(candidate), ())
        if action.name == STOP:
            branch.kind = "stop"
        elif candidate.held or (settings.suspect and is_suspect(action, node.sight)):
            branch.kind = "flagged"
        elif node.run_of(action) + 1 >= settings.repeats > 1:
            branch.kind = "repeated"
        self.tree.branches.append(branch)
        return candidate

    async def _choose(self) -> tuple[Candidate, Action] | None:
        """A candidate whose page the browser now shows, and its action with the ids of that page."""
        while pick := self._frontier.pick(
            self._settings.steps if self._is_spent else self._counts["executed"], self._here
        ):
            if self._here and self._must_test(self._here, pick):
                await self._test(self._here)
                continue
            self._frontier.waiting.remove(pick)
            if pick.origin is self._here:
                return pick, pick.action
            is_backtrack = pick.origin.id != self.tree.path[-1]
            restoration = await self._restore(pick.origin, pick.action)
            if restoration.sight:
                self._counts["backtracks"] += is_backtrack
                pick.branch.after_backtrack |= is_backtrack
                return pick, restoration.action or pick.action
            pick.branch.fate, pick.branch.error = "unreachable", restoration.cause
        return None

    def _must_test(self, here: Node, pick: Candidate) -> bool:
        """Whether the pick may strand what waits on a page that only a write is known to lead to."""
        is_in_doubt = here is self._root and here.came_by is not None and here.is_restorable is None
        others = [one for one in self._frontier.waiting if one is not pick]
        return is_in_doubt and pick.action.name != STOP and any(one.action.name == STOP for one in others)

    async def _test(self, here: Node) -> None:
        restored = (await self._restore(here, Action(STOP))).sight
        here.is_restorable = restored is not None
        self._here = here if restored is None or restored.elements == here.sight.elements else None

    async def _restore(self, node: Node, action: Action) -> Restoration:
        settings = self._settings
        below_root = node.history[len(self._root.history) :]
        path = [Step(one.origin.sight, one.action) for one in below_root if one.action.name != NOTE]
        restoration = await self._session.restore(
            path, node.sight, action, checkpoints=settings.checkpoints, compare=settings.compare, gate=settings.gate
        )
        self._moves += restoration.replayed
        self._counts.update(
            replayed=restoration.replayed, blocked=restoration.blocked, failed_restores=int(not restoration.sight)
        )
        self.recording.restore(node, restoration)
        if restoration.sight:
            self._here = self._tried = None
            self.tree.path = [one.id for one in node.line]
        return restoration

    async def _execute(self, pick: Candidate, action: Action) -> Effect | None:
        """None if it did not take place."""
        self._moves += 1
        if action.name == NOTE:
            return Effect()
        if pick.held and self._approve and not await self._approve(pick):
            return Effect(error="The user did not allow this action.")
        self._here = None
        self.recording.begin(pick)
        effect = await self._session.act(action, self._gating(pick))
        self.recording.finish(effect)
        # A step through history that would send a form again is never let through.
        if not effect.held or action.name in ("go_back", "go_forward"):
            return (
                replace(effect, error=effect.error or "That would have sent a form again.") if effect.held else effect
            )
        self._counts["held"] += 1
        pick.branch.kind, pick.held = "flagged", effect.held
        self._writing[_sign(pick)] = effect.held
        self._frontier.waiting.append(pick)
        self._tried = pick
        return None

    def _gating(self, pick: Candidate) -> Gating:
        settings = self._settings
        if pick.held:
            return "send"
        is_delayed = settings.gate and settings.backtracking and settings.delay_flagged
        return "hold" if self._approve or (is_delayed and pick.branch.kind != "flagged") else "send"

    async def _arrive(self, taken: Candidate, effect: Effect) -> None:
        settings, branch = self._settings, taken.branch
        self._mark_taken(taken)
        self._counts["executed"] += taken.action.name != NOTE
        branch.error = effect.error[: settings.error_size]
        branch.is_destructive = bool(effect.sent) and settings.reroot
        self._counts["destructive"] += bool(effect.sent)
        told = hint(taken, branch.error, settings) if settings.validation else branch.error
        node = self._here = Node(await self._session.observe(), taken, replace(effect, error=told))
        branch.url, self._tried = node.sight.url, None
        if branch.is_destructive:
            self._root = node
            self._frontier.reroot()
        await self._expand(node)

    def _mark_taken(self, taken: Candidate) -> None:
        self._taken += 1
        taken.branch.fate, taken.branch.order = "taken", self._taken
        self.tree.path = [*(one.id for one in taken.origin.line), taken.branch.id]

    def _stop(self, pick: Candidate) -> str:
        self._mark_taken(pick)
        pick.branch.url = pick.origin.sight.url
        self.tree.ending = "impossible" if is_impossible(pick.action.text) else "answered"
        self.recording.begin(pick)
        self.recording.finish(Effect())
        return pick.action.text


def _sign(candidate: Candidate) -> tuple[str, str, str]:
    """What it takes for an action on another node to count as the same."""
    branch = candidate.branch
    return candidate.origin.page, branch.action, branch.element
