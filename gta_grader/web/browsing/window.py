"""One browser context: its tabs, its gate, and the actions that are carried out in it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from gta_grader.model import CannotGrade
from gta_grader.web.browsing.addresses import is_within
from gta_grader.web.browsing.gate import Gate, Gates, Passage
from gta_grader.web.browsing.inputs import act_on
from gta_grader.web.browsing.live_tab import ActionFailed, LiveTab
from gta_grader.web.browsing.looking import look, view
from gta_grader.web.browsing.outages import require_sites
from gta_grader.web.browsing.stragglers import LATEST_SECONDS, Deed, Stragglers
from gta_grader.web.browsing.terms import INPUTS, Action, Effect, Gating, Sight, Sites
from gta_grader.web.browsing.tree import Node, name_of
from gta_grader.web.tabs import narrow

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Dialog, Page

BLANK = "about:blank"
ACTION_SECONDS = 30
_LOOK_SECONDS = 60
_STOP_SECONDS = 10
_LOOKS = 3


class Window:
    def __init__(self, context: "BrowserContext", sites: Sites, gates: Gates) -> None:
        self.context = context
        self.gate = Gate(sites)
        self.tabs: list[LiveTab] = []
        self.active: LiveTab
        # Of the latest Sight.
        self.nodes: list[Node] = []
        self._url = ""
        self._stragglers = Stragglers()
        self._gates = gates
        self._attached: dict[Page, asyncio.Task[LiveTab]] = {}
        self._arrivals: set[asyncio.Task[None]] = set()
        context.on("page", self._on_page)
        context.on("dialog", self._accept)

    async def close(self) -> None:
        from playwright.async_api import Error

        with suppress(Error):
            await self.context.close()
        self._gates.forget(self.gate)

    def report_to(self, stragglers: Stragglers) -> None:
        self._stragglers, self.gate.on_stray = stragglers, stragglers.note
        stragglers.lose_track()

    async def load(self, urls: Sequence[str], earlier: Sequence[Sequence[str]] = (), active: int = 0) -> None:
        """One tab for each URL. A blank tab that is there already is used."""
        while len(self.tabs) < len(urls):
            await self._new_tab()
        self.active = self.tabs[active]
        for number, (tab, url) in enumerate(zip(self.tabs, urls, strict=True)):
            try:
                async with asyncio.timeout(ACTION_SECONDS):
                    await tab.start_at(
                        url if url == BLANK else self._allowed(url), [*earlier[number]] if earlier else []
                    )
            except TimeoutError:
                await require_sites(self.gate.sites, [url])
                raise ActionFailed(f"{url} did not load in {ACTION_SECONDS} s") from None
            await require_sites(self.gate.sites, tab.unanswered)

    async def observe(self) -> Sight:
        from playwright.async_api import Error

        try:
            async with asyncio.timeout(_LOOK_SECONDS):
                for _ in range(_LOOKS - 1):
                    with suppress(Error):  # The page has moved on by itself.
                        return await self._look()
                    await self.active.settle()
                return await self._look()
        except TimeoutError:
            raise CannotGrade(f"{self.active.page.url} could not be read in {_LOOK_SECONDS} s") from None

    async def _look(self) -> Sight:
        await self._tidy()
        for news in self._stragglers.news():
            self.active.notice("unsent", news)
        sight, self.nodes = await look(self.tabs, self.active)
        self._url = sight.url
        return sight

    async def act(self, action: Action, gating: Gating) -> Effect:
        await self._tidy()
        tab, error, deed = self.active, "", self._deed(action)
        is_patient = self._stragglers.is_awaited(deed)
        bystanders = frozenset(() if is_patient else (one.id for one in self.tabs)) - {tab.id, tab.opener}
        passage = Passage(gating, bystanders)
        try:
            async with asyncio.timeout(ACTION_SECONDS):
                await tab.begin_action(is_patient=is_patient)
                self.gate.passage = passage
                await self._perform(action, passage)
                if is_patient:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(passage.has_written.wait(), LATEST_SECONDS)
                await self._settle(tab)
        except ActionFailed as failure:
            error = str(failure)
        except TimeoutError:
            error = f"the page was still busy after {ACTION_SECONDS} s, and was stopped"
            await self._interrupt()
        finally:
            self.gate.passage = None
        self._stragglers.follow(deed, passage.writes, has_moved=tab.has_moved)
        await tab.end_action()
        await require_sites(self.gate.sites, [*tab.unanswered, *self.active.unanswered])
        if passage.refused:
            error = _outside(passage.refused[0])
        elif passage.has_resent and action.name in INPUTS and not passage.writes:
            error = "that would have sent a form a second time, and was stopped"
        writes = tuple(passage.writes)
        return Effect(error=error, held=writes) if gating == "hold" else Effect(error=error, sent=writes)

    def _deed(self, action: Action) -> Deed | None:
        if action.name not in INPUTS:
            return None
        element = next((name_of(self.nodes, one) or one.role for one in self.nodes if one.id == action.target), "")
        return Deed(self._url.partition("#")[0], replace(action, target=None), element)

    async def _perform(self, action: Action, passage: Passage) -> None:
        from playwright.async_api import Error

        tab = self.active
        match action.name:
            case name if name in INPUTS:
                self._refuse_foreign_link(action)
                try:
                    await act_on(tab, self.nodes, action)
                except Error:
                    if not tab.page.is_closed():  # As by its own Close button.
                        raise
            case "scroll":
                if action.text not in (await view(tab))["room"]:
                    raise ActionFailed(f"there is no room to scroll {action.text}")
                await view(tab, by=1 if action.text == "down" else -1)
            case "goto":
                await tab.go_to(self._allowed(action.text))
            case "go_back" | "go_forward":
                await tab.go_by(-1 if action.name == "go_back" else 1, lambda: passage.has_resent)
            case _:
                await self._change_tabs(action)

    async def _change_tabs(self, action: Action) -> None:
        match action.name:
            case "new_tab":
                url = BLANK if action.text in ("", BLANK) else self._allowed(action.text)
                before, tab = self.active, await self._new_tab()
                await tab.start_at(url, [])
                if url != BLANK and tab.page.url == BLANK:  # It was refused, or is a download.
                    before.notices += tab.notices
                    self.active = before
                    await tab.page.close()
            case "tab_focus":
                if action.target is None or not 0 <= action.target < len(self.tabs):
                    raise ActionFailed(f"there is no tab {action.target}")
                self.active = self.tabs[action.target]
            case "tab_close":
                if len(self.tabs) == 1:
                    raise ActionFailed("the only tab cannot be closed")
                await self.active.page.close()
            case _:
                raise ActionFailed(f"there is no action {action.name!r}")

    def _allowed(self, url: str) -> str:
        with suppress(ValueError):
            whole = urljoin(self._url, url.strip()) if url.strip().startswith("/") else url.strip()
            if is_within(self.gate.sites, whole):
                return whole
        raise ActionFailed(_outside(url))

    def _refuse_foreign_link(self, action: Action) -> None:
        """The gate would stop it too, but Chromium opens a connection as soon as a link is pressed."""
        url = next((node.url for node in self.nodes if node.id == action.target), "")
        if action.name == "click" and url and not url.startswith(("blob:", "about:")):
            self._allowed(url)

    async def _settle(self, tab: LiveTab) -> None:
        await tab.settle()
        await self._tidy()
        if self.active is not tab:
            await self.active.settle_as_new()
            await self._tidy()

    async def _interrupt(self) -> None:
        from playwright.async_api import Error

        tab = self.active
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                await tab.session.send("Page.stopLoading")
                await tab.session.send("Runtime.terminateExecution")
        await require_sites(self.gate.sites, self.gate.sites.addresses)

    async def _tidy(self) -> None:
        """Takes in the tabs that have opened, and drops those that have closed."""
        await asyncio.gather(*self._arrivals)
        if any(tab.has_crashed for tab in self.tabs):
            raise CannotGrade("The browser's tab crashed")
        position = self.tabs.index(self.active)
        self.tabs = [tab for tab in self.tabs if not tab.page.is_closed()]
        if not self.tabs:
            await self._new_tab()
        elif self.active not in self.tabs:
            self.active = self.tabs[min(max(position - 1, 0), len(self.tabs) - 1)]

    async def _new_tab(self) -> LiveTab:
        tab = await self._attached[await self.context.new_page()]
        self._adopt(tab)
        return tab

    def _adopt(self, tab: LiveTab) -> None:
        if tab not in self.tabs:
            self.tabs.append(tab)
            self.active = tab

    def _on_page(self, page: "Page") -> None:
        self._attached[page] = asyncio.create_task(self._attach(page))
        arrival = asyncio.create_task(self._receive(page, is_caused=self.gate.passage is not None))
        self._arrivals.add(arrival)
        arrival.add_done_callback(self._arrivals.discard)

    async def _receive(self, page: "Page", *, is_caused: bool) -> None:
        """A tab that the caller opens in the context, between actions, is not the agent's."""
        from playwright.async_api import Error

        with suppress(Error):  # It has closed already.
            tab = await self._attached[page]
            if is_caused or await page.opener() in [one.page for one in self.tabs]:
                self._adopt(tab)
        for one in self.tabs:
            one.stop_waiting("popup")

    async def _attach(self, page: "Page") -> LiveTab:
        session = await self.context.new_cdp_session(page)
        target = (await session.send("Target.getTargetInfo"))["targetInfo"]
        tab = LiveTab(page, session, target)
        self._gates.add_context(target["browserContextId"], self.gate)
        session.on("Page.frameStartedNavigating", self.gate.note_navigation)
        await tab.follow_frames(lambda frame: self._gates.add_frame(frame, self.gate, tab.id))
        await narrow(session)
        return tab

    async def _accept(self, dialog: "Dialog") -> None:
        from playwright.async_api import Error

        next((tab for tab in self.tabs if tab.page is dialog.page), self.active).note_dialog(dialog)
        with suppress(Error):
            await dialog.accept(dialog.default_value)


def _outside(url: str) -> str:
    return f"{url[:200]!r} is outside the task's sites"
