"""The tree that a searching agent explored, as its trace keeps it."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(slots=True, kw_only=True)
class Branch:
    """An action and, if it was taken, the page that it led to. A tree starts with the start page and no action."""

    id: int
    parent: int | None = None
    # As the agent wrote it, and what its element is, such as `link 'Timeline'`.
    action: str = ""
    element: str = ""
    reason: str = ""
    kind: Literal["safe", "flagged", "repeated", "stop"] = "safe"
    reward: float | None = None
    # How many candidates were merged into it.
    votes: int = 1
    fate: Literal["taken", "waiting", "pruned", "unreachable"] = "waiting"
    # Among the actions taken, from 1.
    order: int | None = None
    # The search came back from another page to take it.
    after_backtrack: bool = False
    # It changed the site, and so became the root.
    is_destructive: bool = False
    url: str = ""
    error: str = ""


@dataclass(slots=True, kw_only=True)
class Search:
    branches: list[Branch]
    goal: str = ""
    # The ids from the start to where the agent ended.
    path: list[int] = field(default_factory=list)
    checklist: list[str] = field(default_factory=list)
    ending: Literal["answered", "impossible", "out of budget", "error"] = "error"
    # Such as generated, merged, executed, replayed, backtracks, destructive and prunings.
    counts: dict[str, int] = field(default_factory=dict)
