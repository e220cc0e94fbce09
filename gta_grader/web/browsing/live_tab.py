"""One open tab: its history, what it is waiting for, and when it has settled."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from gta_grader.model import CannotGrade

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, Dialog, Page, Request, Response

# How long a page gets for each thing, before it is taken as it is.
_LOAD_SECONDS = 10
_READ_SECONDS = 5
_POST_SECONDS = 20
_BODY_SECONDS = 1
_POPUP_SECONDS = 10
_BUSY_SECONDS = 5
_FOR_EVER = 3600
_UNAWAITED = ("eventsource", "websocket", "media", "image", "font", "ping", "other")
_NOTICE_LENGTH = 1000
_MOST_NOTICES = 5


class ActionFailed(Exception):
    """The agent's own failure, in words that it can act on."""


class LiveTab:
    def __init__(self, page: "Page", session: "CDPSession", target: dict[str, Any]) -> None:
        self.page = page
        self.session = session
        # Also the id of its top frame.
        self.id: str = target["targetId"]
        # The id of the tab that opened it, if its scripts can work in that one.
        self.opener: str | None = target.get("openerId") if target["canAccessOpener"] else None
        # History from before a restore, which the browser does not have.
        self.earlier: list[str] = []
        # Dialogs and downloads since the last observation.
        self.notices: list[tuple[str, str]] = []
        # The URLs of requests that got no answer, or a server's error.
        self.unanswered: list[str] = []
        self.origins: set[str] = set()
        self.has_crashed = False
        # Whether another document has come since the latest action began.
        self.has_moved = False
        self._deadlines: dict[object, float] = {}
        # Requests that start after this are not waited for, or a page that polls would never settle.
        self._patience = 0.0
        self._posts: set[Request] = set()
        self._news = asyncio.Event()

        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self.stop_waiting)
        page.on("requestfailed", self._on_failure)
        page.on("download", lambda download: self.notice("download", download.suggested_filename))
        page.on("crash", self._on_crash)
        page.on("close", lambda _: self._news.set())
        session.on("Page.frameRequestedNavigation", lambda _: self._news.set())
        session.on("Page.frameStartedLoading", self._on_loading)
        session.on("Page.frameNavigated", self._on_navigated)
        session.on("Page.frameStoppedLoading", lambda event: self.stop_waiting(event["frameId"]))
        session.on("Page.windowOpen", lambda _: self._wait_for("popup", _POPUP_SECONDS))

    async def evaluate(self, expression: str) -> Any:
        asked = {"expression": expression, "returnByValue": True, "awaitPromise": True}
        return (await self.session.send("Runtime.evaluate", asked))["result"].get("value")

    async def history(self) -> tuple[list[dict[str, Any]], int]:
        """Its entries, and the position of the present one."""
        found = await self.session.send("Page.getNavigationHistory")
        return found["entries"], found["currentIndex"]

    async def go_to(self, url: str) -> None:
        await self.session.send("Page.navigate", {"url": url})

    async def start_at(self, url: str, earlier: list[str]) -> None:
        await self.go_to(url)
        await self.settle()
        await self.session.send("Page.resetNavigationHistory")
        self.earlier = earlier

    async def go_by(self, steps: int, would_resend: Callable[[], bool]) -> None:
        """The answer to a form is loaded anew by its URL."""
        entries, position = await self.history()
        if 0 <= (goal := position + steps) < len(entries):
            await self.session.send("Page.navigateToHistoryEntry", {"entryId": entries[goal]["id"]})
            await self.settle()
            if would_resend():
                await self.start_at(entries[goal]["url"], [*self.earlier, *(one["url"] for one in entries[:goal])])
        elif steps < 0 and self.earlier:
            await self.start_at(self.earlier[-1], self.earlier[:-1])
        else:
            raise ActionFailed(f"there is no {'earlier' if steps < 0 else 'later'} page")

    async def begin_action(self, *, is_patient: bool) -> None:
        """Holds the page's timers, and lets the posts that they have already made meet the closed gate."""
        self._patience = 0
        await self._watch(f"begin({json.dumps(is_patient)})")
        self._deadlines = dict.fromkeys(self._posts, monotonic() + _BODY_SECONDS)
        await self._wait()
        self._posts.clear()
        self.unanswered.clear()
        self.has_moved = False
        self._patience = monotonic() + _LOAD_SECONDS

    async def end_action(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._watch("end()"), _BUSY_SECONDS)

    async def settle_as_new(self) -> None:
        """For a pop-up, which began to load before anyone listened."""
        from playwright.async_api import Error

        self._patience = monotonic() + _LOAD_SECONDS
        with suppress(Error):
            await self.page.wait_for_load_state(timeout=_LOAD_SECONDS * 1000)
        await self.settle()

    async def settle(self) -> None:
        """Until loading and requests are over, and the page then stays as it is for two frames."""
        await self._wait()
        until = monotonic() + _BUSY_SECONDS
        while True:
            self._news.clear()
            # News ends the spell at once. In a navigation, it would be kept in the new page before that has loaded.
            spell = [asyncio.create_task(one) for one in (self._watch("quiet()"), self._news.wait())]
            try:
                await asyncio.wait(spell, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for one in spell:
                    one.cancel()
            if not self._news.is_set() or self.page.is_closed():
                return
            await self._wait()
            if monotonic() > until:
                return

    async def _watch(self, call: str) -> None:
        from playwright.async_api import Error

        try:
            await self.evaluate(f"window.gtaWatch?.{call}")
        except Error:  # The document has gone.
            self._news.set()

    async def _wait(self) -> None:
        while not self.page.is_closed():
            if (left := max(self._deadlines.values(), default=0) - monotonic()) <= 0:
                break
            self._news.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), left)
        if self.has_crashed:
            raise CannotGrade("The browser's tab crashed")

    def _wait_for(self, what: object, seconds: float) -> None:
        self._deadlines[what] = monotonic() + seconds
        self._news.set()

    def stop_waiting(self, what: object) -> None:
        self._posts.discard(what)
        if self._deadlines.pop(what, None):
            self._news.set()

    def _on_request(self, request: "Request") -> None:
        if request.resource_type in _UNAWAITED:
            return
        if request.method != "GET":
            self._posts.add(request)
        if (left := self._patience - monotonic()) > 0:
            self._wait_for(request, _POST_SECONDS if request in self._posts else min(_READ_SECONDS, left))

    def _on_response(self, response: "Response") -> None:
        if response.status >= 500:
            self.unanswered.append(response.url)
        # A body that no script reads, or a stream, never finishes.
        if response.request in self._deadlines and response.request.resource_type in ("fetch", "xhr", "document"):
            self._wait_for(response.request, _BODY_SECONDS)

    def _on_failure(self, request: "Request") -> None:
        if request.failure != "net::ERR_ABORTED":
            self.unanswered.append(request.url)
        self.stop_waiting(request)

    def _on_loading(self, event: dict[str, Any]) -> None:
        if event["frameId"] == self.id:
            self._wait_for(self.id, _FOR_EVER)

    def _on_navigated(self, event: dict[str, Any]) -> None:
        if (origin := event["frame"]["securityOrigin"]).startswith("http"):
            self.origins.add(origin)
        if event["frame"]["id"] == self.id:
            self.has_moved = True
            # The last document's requests end unannounced.
            self._deadlines.clear()
            self._posts.clear()
            self._patience = monotonic() + _LOAD_SECONDS
            self._wait_for(self.id, _LOAD_SECONDS)

    async def _on_crash(self, page: "Page") -> None:
        from playwright.async_api import Error

        self.has_crashed = True
        with suppress(Error):
            await page.close()  # Whatever was asked of it would wait for ever.

    def note_dialog(self, dialog: "Dialog") -> None:
        if dialog.type != "beforeunload":
            self.notice("dialog", dialog.message)

    def notice(self, kind: str, text: str) -> None:
        if len(self.notices) < _MOST_NOTICES:
            self.notices.append((kind, text[:_NOTICE_LENGTH]))

    async def follow_frames(self, found: Callable[[str], None]) -> None:
        """Calls `found` with the id of each frame, now and later."""
        self.session.on("Page.frameAttached", lambda event: found(event["frameId"]))
        await self.session.send("Page.enable")
        for frame in [self.id, *await self.inner_frames()]:
            found(frame)

    async def inner_frames(self) -> list[str]:
        trees = [(await self.session.send("Page.getFrameTree"))["frameTree"]]
        for tree in trees:
            trees += tree.get("childFrames", ())
        return [tree["frame"]["id"] for tree in trees[1:]]
