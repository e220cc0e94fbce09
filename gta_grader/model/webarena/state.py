"""How a task on a live site ended, as `state.json` and `run.json` hold it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pydantic import BaseModel, Field

from gta_grader.model.errors import BrokenDeliverable, CannotGrade
from gta_grader.model.webarena.addresses import filled, sites_in
from gta_grader.model.webarena.targets import LAST, Target


class Reading(BaseModel, defer_build=True):
    """What one target held."""

    url: str = LAST
    locator: str = ""
    prep_actions: tuple[str, ...] = ()
    # The page that it was read from.
    page: str = ""
    # As Python prints the locator's value. None if there was nothing to evaluate it on.
    text: str | None = None
    # The locator gave null, or failed on an element that is absent.
    is_missing: bool = False
    # Beside a whole page's markup, the text that a reader sees.
    visible: str | None = None
    # Why it says nothing of the agent, such as an error in the locator.
    fault: str | None = None


class SiteState(BaseModel, defer_build=True):
    url: str | None = None
    # Addresses by the name of each site.
    sites: dict[str, str] = Field(default_factory=dict)
    readings: list[Reading] = Field(default_factory=list)
    # Whether the task's checks passed before the agent began.
    was_solved: bool = False
    # The sites that an earlier task may have changed, and that have no reset command.
    not_reset: list[str] = Field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Ending:
    answer: str = ""
    state: SiteState | None = None
    # Why there is no state, where that is not the agent's doing.
    fault: str | None = None
    # What ended the agent, unless it stopped of its own accord.
    early_exit: str | None = None
    # A site's address as the user has set it, for a record made by other tools.
    address_of: Callable[[str], str | None] | None = None

    @property
    def url(self) -> str:
        if (url := self._state.url) is None:
            raise CannotGrade('state.json does not hold the final address, as in {"url": "http://localhost/done"}')
        return url

    def reading(self, target: Target) -> Reading:
        for one in self._state.readings:
            if (one.url, one.locator, one.prep_actions) == target:
                return one
        raise CannotGrade("state.json does not hold this part of the page; `gta-grader run` captures it")

    def filled(self, text: str) -> str:
        named = {site: self.address_of(site) or "" for site in sites_in(text)} if self.address_of else {}
        return filled(text, named | (self.state.sites if self.state else {}))

    def all_filled(self, texts: str | Iterable[str]) -> list[str]:
        return [self.filled(one) for one in ([texts] if isinstance(texts, str) else texts)]

    @property
    def _state(self) -> SiteState:
        if self.fault:
            raise CannotGrade(self.fault)
        if self.state is None:
            raise BrokenDeliverable("There is no state.json with the state of the browser.")
        return self.state
