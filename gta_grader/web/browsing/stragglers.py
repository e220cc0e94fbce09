"""Writes that come after their action is over, such as a slow autosave.

Nothing tells one from a draft or a preview, so it is stopped. The agent is told, and an action that it then repeats
waits for its write.
"""

from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from gta_grader.web.browsing.terms import Action, Request

LATEST_SECONDS = 10


class Deed(NamedTuple):
    """What makes an input the same on another load of its page."""

    url: str
    # Without its target, whose id may shift.
    action: Action
    element: str


class Stragglers:
    """One session's."""

    def __init__(self) -> None:
        self._untold: dict[Deed, Request] = {}
        self._told: dict[Deed, Request] = {}
        # Writes that need no telling: pages make them of their own accord, or that page has a button for them.
        self._routine: set[Request] = set()
        self._direct: set[tuple[str, Request]] = set()
        # An action that has written must never be repeated on our advice.
        self._writers: set[Deed] = set()
        # The latest input, or None if a page has been loaded since.
        self._latest: Deed | None = None
        self._until = 0.0

    def is_awaited(self, deed: Deed | None) -> bool:
        return deed in self._told

    def follow(self, deed: Deed | None, writes: Sequence[Request], *, has_moved: bool) -> None:
        """After each action, with its own writes. `deed` is None if it was no input."""
        if deed and writes and not self.is_awaited(deed):
            self._writers.add(deed)
            self._direct.update((deed.url, _plain(one)) for one in writes)
        if deed or has_moved:
            self._latest, self._until = None if has_moved else deed, monotonic() + LATEST_SECONDS

    def lose_track(self) -> None:
        """After a restore, whose replay may have started any timer. What is untold was of another branch."""
        self._until, self._untold = 0, {}

    def note(self, request: Request) -> None:
        """A write that was stopped, and blamed on no action."""
        if monotonic() > self._until:
            return
        if self._latest is None:
            self._routine.add(_plain(request))
        elif self._is_news(self._latest, _plain(request)):
            self._untold.setdefault(self._latest, _plain(request))

    def news(self) -> list[str]:
        untold, self._untold = self._worth_telling(self._untold), {}
        repeatable = {deed: request for deed, request in untold.items() if deed not in self._writers}
        self._told = self._worth_telling(self._told) | repeatable
        return [
            f"{' '.join(request)} came long after the {deed.action.name} on {deed.element!r}, and was not sent."
            + (" If that page has no button to save with, repeat that action." if deed in repeatable else "")
            for deed, request in untold.items()
        ]

    def _is_news(self, deed: Deed, request: Request) -> bool:
        return request not in self._routine and (deed.url, request) not in self._direct

    def _worth_telling(self, writes: dict[Deed, Request]) -> dict[Deed, Request]:
        return {deed: request for deed, request in writes.items() if self._is_news(deed, request)}


def _plain(request: Request) -> Request:
    return Request(request.method, request.url.partition("?")[0])
