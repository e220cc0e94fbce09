"""A form open in the browser: its fields as they first were, the actions taken on it, and its state."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Self

from pydantic import BaseModel

from gta_grader.model import CannotGrade
from gta_grader.model.forms.scoring import NOT_FIELDS
from gta_grader.model.forms.state import Field, FormState, Value
from gta_grader.web import libraries
from gta_grader.web.actions import Fill, as_data, call
from gta_grader.web.log import Done, Log
from gta_grader.web.server import PageServer, localised, whole_page
from gta_grader.web.tabs import Tabs

if TYPE_CHECKING:
    from playwright.async_api import Page

PAGE_SECONDS = 60
# Scripts that no native field depends on: Amazon's own, a look-up of the visitor's address, and a live reloader.
_NOT_MISSED = ("crowd-html-elements", "externalHIT", "geobytes.com", "livejs.com")
# What Chromium says when code calls on a library that is not there.
_LACKS_LIBRARY = re.compile(r"is not (defined|a function|a constructor)")


class Control(BaseModel, frozen=True, defer_build=True):
    """A field as it is now."""

    name: str
    kind: str
    value: Value
    shown: bool
    first_shown: bool
    usable: bool
    options: list[str]
    # A slider's least value, greatest value and step.
    limits: tuple[float, float, float] | None


class Reading(BaseModel, frozen=True, defer_build=True):
    # From the top of the page down.
    fields: list[Control]
    errors: list[str]
    blocked: list[str]
    pictures: list[str]


def _missed(reading: Reading) -> list[str]:
    return [url for url in reading.blocked if not any(word in url for word in _NOT_MISSED)]


class Form:
    def __init__(self, page: "Page", fragment: str, untouched: Reading) -> None:
        self.page = page
        # The template with its inputs, as it is served.
        self.fragment = fragment
        self.names = [one.name for one in untouched.fields if one.kind not in NOT_FIELDS]
        self.log = Log()
        self.now = self._untouched = untouched
        self._offered: set[str] = set()

    async def next_fields(self, most: int | None = None) -> list[Control]:
        """Those that can be used and were not given before. If there are none, it opens panels and turns pages."""
        # A hidden field that starts with a value is part of a worked example, or of the page's bookkeeping.
        empty = [one.name for one in self._untouched.fields if one.name in self.names and not one.value]
        if (waiting := [name for name in empty if name not in self._offered]) and not self._usable():
            pressed = await self._then_read("gtaPage.reveal(given.data)", waiting)
            self.log.step([Done("click", {"caption": str(caption)}) for caption in pressed])
        found = self._usable()[:most]
        self._offered.update(one.name for one in found)
        return found

    async def fill(self, fills: Sequence[Fill]) -> list[Done]:
        """In order, in one call to the browser. One that fails leaves the others to go on."""
        causes = await self._then_read("given.data.map(gtaPage.act)", as_data(fills)) if fills else []
        return [
            Done(action, {"name": name, "value": value}, cause)
            for (action, name, value), cause in zip(fills, causes, strict=True)
        ]

    async def read(self) -> Reading:
        await self._then_read("[]", None)
        return self.now

    def state(self, end: Reading) -> FormState:
        first, blocked = self._untouched, _missed(end)
        at_load = first.errors if first.fields else [*first.errors, "the page has none of its fields"]
        # An agent's values can make a handler throw, which must not excuse the fields that it did not reach.
        faults = [*at_load, *filter(_LACKS_LIBRARY.search, end.errors)]
        return FormState(
            url=self.page.url,
            fields={one.name: one.value for one in end.fields},
            untouched={
                one.name: Field(one.kind, one.value, one.shown, one.first_shown) for one in self._untouched.fields
            },
            shown_at_end=[one.name for one in end.fields if one.first_shown],
            missing_scripts=_missed(first),
            broken_at_load=bool(_missed(first) and at_load),
            impaired=f"{blocked[0]} did not load, then: {faults[0]}" if blocked and faults else None,
            missing_pictures=sorted({*self._untouched.pictures, *end.pictures}),
        )

    def _usable(self) -> list[Control]:
        return [one for one in self.now.fields if one.usable and one.name not in self._offered]

    async def _then_read(self, expression: str, data: object) -> list[str | None]:
        async with asyncio.timeout(PAGE_SECONDS):
            given = {"data": data, "names": self.names}
            results, reading = await call(self.page, f"[await {expression}, gtaPage.read(given.names)]", given)
        self.now = Reading.model_validate(reading)
        return list(results)


class FormSite:
    """The server and the browser of a job. `allowed` are outside hosts that pages may load from."""

    def __init__(self, allowed: Sequence[str] = ()) -> None:
        self._allowed = allowed
        self._stack = AsyncExitStack()
        self._fetched: dict[str, str | None] = {}
        self._fetching = asyncio.Lock()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self.server = stack.enter_context(PageServer(self._allowed))
            self.reach = [self.server.host, *self._allowed]
            self._tabs = await stack.enter_async_context(Tabs(self.reach))
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @asynccontextmanager
    async def open(self, fragment: str, names: Sequence[str]) -> AsyncIterator[Form]:
        """`names` are the fields to look for. Raises CannotGrade if the page does not work."""
        from playwright.async_api import Error

        fragment, files = localised(fragment)
        for file in sorted(files):
            await self._fetch(file)
        with self.server.serving(whole_page(fragment)) as served:
            try:
                async with self._tabs.open() as page:
                    async with asyncio.timeout(PAGE_SECONDS):
                        await page.goto(served.url, timeout=0)
                        untouched = await call(page, "gtaPage.settle().then(() => gtaPage.read(given))", names)
                    yield Form(page, fragment, Reading.model_validate(untouched))
            except TimeoutError:
                raise CannotGrade(f"the page passed the limit of {PAGE_SECONDS} s to answer") from None
            except Error as error:
                raise CannotGrade(f"Chromium: {error.message.splitlines()[0]}") from None

    async def _fetch(self, file: str) -> None:
        """One try in a job, so that a registry which is down does not hold up each page."""
        if file not in self._fetched:
            async with self._fetching:
                try:
                    if file not in self._fetched:
                        await asyncio.to_thread(libraries.read, file)
                        self._fetched[file] = None
                except CannotGrade as fault:
                    self._fetched[file] = str(fault)
        if cause := self._fetched[file]:
            raise CannotGrade(cause)
