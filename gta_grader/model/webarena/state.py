"""How a task on a live site ended, as `state.json` and `run.json` hold it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError

from gta_grader.model.errors import BrokenDeliverable, CannotGrade
from gta_grader.model.submission import Submission
from gta_grader.model.webarena.addresses import filled, sites_in, variable_for
from gta_grader.model.webarena.targets import LAST, Target

Record = TypeVar("Record", bound=BaseModel)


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


class _RunInfo(BaseModel, defer_build=True):
    exit: int | str | None = None


@dataclass(frozen=True, slots=True)
class Ending:
    answer: str
    state: SiteState | None = None

    @classmethod
    def of(cls, submission: Submission) -> "Ending":
        return cls(submission.final_message, _read(submission.state, SiteState))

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
        """With the addresses of the run or, for a record made by other tools, those in the variables."""
        named = {site: (variable_for(site, os.environ) or "").rstrip("/") for site in sites_in(text)}
        return filled(text, named | (self.state.sites if self.state else {}))

    def all_filled(self, texts: str | Iterable[str]) -> list[str]:
        return [self.filled(one) for one in ([texts] if isinstance(texts, str) else texts)]

    @property
    def _state(self) -> SiteState:
        if self.state is None:
            raise BrokenDeliverable("There is no state.json with the state of the browser.")
        return self.state


def early_exit(submission: Submission) -> str | None:
    """What ended the agent, unless it stopped of its own accord."""
    info = _read(submission.run_info, _RunInfo)
    return str(info.exit) if info and info.exit not in (None, 0, "0", "") else None


def _read(path: Path | None, kind: type[Record]) -> Record | None:
    from_disk = path.read_bytes().removeprefix(b"\xef\xbb\xbf") if path else b""
    try:
        return kind.model_validate_json(from_disk) if from_disk else None
    except ValidationError as error:
        first = error.errors()[0]
        raise CannotGrade(": ".join(map(str, (path and path.name, *first["loc"], first["msg"])))) from None
