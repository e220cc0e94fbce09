"""The search tree: a node is a page, and a candidate is an action that may lead from it to another."""

from dataclasses import dataclass, field
from itertools import takewhile

from gta_grader.model.search import Branch
from gta_grader.web.browsing.terms import Action, Effect, Request, Sight

_TICKED_ROLES = ("checkbox ", "radio ", "switch ")


@dataclass(frozen=True, slots=True)
class Proposal:
    """`summary` is of the page on which it was made, and is all that later steps remember of that page."""

    action: Action
    reason: str = ""
    summary: str = ""


@dataclass(slots=True, eq=False)
class Candidate:
    origin: "Node"
    proposal: Proposal
    branch: Branch
    # What the frontier ranks it by: its reward, or a stand-in for one that could not be got, weighed by its votes.
    score: float = 0.0
    # What it tried to send when the gate held it back.
    held: tuple[Request, ...] = ()

    @property
    def action(self) -> Action:
        return self.proposal.action

    @property
    def entries(self) -> set[tuple[str, str]]:
        """What it would send: its own element and text, and those of what was entered on its page before it."""
        page = self.origin.page
        earlier = takewhile(lambda node: not node.effect.sent and node.page == page, reversed(self.origin.line))
        taken = (node.came_by for node in earlier if node.came_by and _is_entry(node.came_by))
        return {(one.branch.element, one.action.text) for one in (self, *taken)}

    @property
    def resends(self) -> bool:
        """Whether it looks like a write that was made on the way here, with nothing new entered."""
        writes = (node.came_by for node in self.origin.line if node.came_by and node.effect.sent)
        return any(one.origin.page == self.origin.page and self.entries <= one.entries for one in writes)

    @property
    def rank(self) -> tuple[float, int, int]:
        """Ties go to the larger group, and then to the later page."""
        return self.score, self.branch.votes, self.origin.id


@dataclass(slots=True, eq=False)
class Node:
    sight: Sight
    came_by: Candidate | None = None
    # Of the action that led here, with any hint as its error.
    effect: Effect = field(default_factory=Effect)
    # None until that has been tested.
    is_restorable: bool | None = None

    @property
    def id(self) -> int:
        return self.came_by.branch.id if self.came_by else 0

    @property
    def line(self) -> list["Node"]:
        """From the start page to this one."""
        nodes = [self]
        while came_by := nodes[-1].came_by:
            nodes.append(came_by.origin)
        return nodes[::-1]

    @property
    def history(self) -> list[Candidate]:
        return [node.came_by for node in self.line if node.came_by]

    def run_of(self, action: Action) -> int:
        """How often in a row this action was taken to get here. Ids are reused, so its element must agree too."""
        if action.name == "scroll":
            return 0
        element = self.sight.elements.get(action.target or 0)

        def is_same(past: Candidate) -> bool:
            before = past.origin.sight.elements.get(action.target or 0)
            return past.action == action and (before and (before.name, before.url)) == (
                element and (element.name, element.url)
            )

        return len(list(takewhile(is_same, reversed(self.history))))

    @property
    def page(self) -> str:
        return self.sight.url.partition("#")[0]


def _is_entry(taken: Candidate) -> bool:
    return taken.action.name in ("fill", "select_option") or taken.branch.element.startswith(_TICKED_ROLES)
