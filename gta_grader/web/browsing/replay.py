"""Brings a page back in a spare window, by loading a checkpoint and repeating the actions after it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gta_grader.web.browsing.inputs import prepare
from gta_grader.web.browsing.looking import view
from gta_grader.web.browsing.matching import Mismatch, carry_over
from gta_grader.web.browsing.terms import Action, Sight, Step
from gta_grader.web.browsing.window import Window

# A jump within a page, unlike a route such as #/orders/7.
_ANCHOR = re.compile(r"#[^/!=]*$")


def checkpoints_in(steps: Sequence[Step]) -> list[int]:
    """The positions that their URL alone may bring back, nearest first. Only a replay shows whether it does."""
    sights = [step.sight for step in steps]
    later = (at for at in range(len(sights) - 1, 0, -1) if len(sights[at].tabs) == 1)
    return [*(at for at in later if _has_moved(sights[at - 1], sights[at])), 0]


def _has_moved(before: Sight, after: Sight) -> bool:
    if before.snapshot.loaded_at != after.snapshot.loaded_at:
        return before.url != after.url
    return _ANCHOR.sub("", before.url) != _ANCHOR.sub("", after.url)


@dataclass(slots=True)
class Replay:
    compare: bool
    gate: bool
    # Over all attempts.
    replayed: int = 0

    async def run(self, window: Window, steps: Sequence[Step]) -> tuple[Sight, Action]:
        """Stops short of the last step's action, and returns it for the live page. Raises Mismatch or ActionFailed."""
        first = steps[0].sight
        await window.load([tab.url for tab in first.tabs], first.snapshot.earlier, first.active)
        if first.is_too_long and first.snapshot.scroll:
            await view(window.active, to=first.snapshot.scroll)
            await window.active.settle()
        for step in steps[:-1]:
            action = carry_over(step.action, step.sight, await window.observe(), compare=self.compare)
            # An error is no mismatch: the action may have failed the first time too.
            await window.act(action, "hold" if self.gate else "send")
            self.replayed += 1
        return await self._arrive(window, steps[-1])

    async def _arrive(self, window: Window, step: Step) -> tuple[Sight, Action]:
        live = await window.observe()
        action = carry_over(step.action, step.sight, live, compare=self.compare)
        if action.name != "tab_focus" and action.target and action.target not in live.elements:
            # On a long page, the element has slipped out of the window.
            await prepare(window.active, next(node for node in window.nodes if node.id == action.target), "hover")
            live = await window.observe()
            action = carry_over(step.action, step.sight, live, compare=self.compare)
            if action.target not in live.elements:
                raise Mismatch("the element is out of sight")
        return live, action
