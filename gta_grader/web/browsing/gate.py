"""Decides which requests leave the browser.

Requests are paused for the whole browser, over the DevTools protocol. Playwright's own routing would miss the targets
of redirects, and turns the cache off. Behind the gate, each context has a proxy that does not exist for every host but
its sites, so that what is never paused cannot leave them either.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gta_grader.runtime.browser import NO_WEBRTC
from gta_grader.web.browsing.addresses import endpoints, is_within, may_write
from gta_grader.web.browsing.terms import Gating, Request, Sites

if TYPE_CHECKING:
    from playwright.async_api import CDPSession, ProxySettings, WebSocketRoute

_NOWHERE = "nowhere.invalid"
FLAGS = (f"--proxy-server=http://{_NOWHERE}", f"--host-resolver-rules=MAP {_NOWHERE} ~NOTFOUND", *NO_WEBRTC)
_BEACONS = ("Ping", "CSPViolationReport")
# Scripts, styles and fonts are left alone: they come by GET, and a pause would cost more than most of them do.
_PAUSED = ("Document", "XHR", "Fetch", "EventSource", "Other", *_BEACONS)
_FRAME_SECONDS = 1


def proxy_for(sites: Sites) -> "ProxySettings":
    # Without the first rule, Chromium lets all of loopback bypass a proxy.
    return {"server": f"http://{_NOWHERE}", "bypass": ",".join(["<-loopback>", *sorted(endpoints(sites))])}


@dataclass(slots=True)
class Passage:
    """What one action asked of the gate."""

    gating: Gating
    # The tabs in which it did not happen.
    bystanders: frozenset[str]
    writes: list[Request] = field(default_factory=list)
    # Where it would have taken a tab, off the sites.
    refused: list[str] = field(default_factory=list)
    # Whether a reload or a step through history would have sent a form again.
    has_resent: bool = False
    has_written: asyncio.Event = field(default_factory=asyncio.Event)


class Gate:
    """One context's rules. A request that may write passes only for an action that sends, or while `openings` last."""

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self.passage: Passage | None = None
        self.openings = 0
        self.blocked = 0
        # Is told of each write that is stopped and blamed on no action, beacons aside.
        self.on_stray: Callable[[Request], None] = lambda _: None
        # The frames that are being reloaded, or moved through their history.
        self._returning: set[str] = set()

    def note_navigation(self, event: dict[str, Any]) -> None:
        self._returning.discard(event["frameId"])
        if event["navigationType"].startswith(("reload", "restore", "history")):
            self._returning.add(event["frameId"])

    def admits(self, request: Request, kind: str, tab: str = "", frame: str = "", body: str = "") -> bool:
        passage = self.passage if self.passage and tab not in self.passage.bystanders else None
        if kind != "WebSocket" and not is_within(self.sites, request.url):
            if passage and frame == tab and kind == "Document":
                passage.refused.append(request.url)
            return False
        if self.openings or not may_write(self.sites, request, body):
            return True
        # A person would be asked first. Headless, Chromium just posts the form again.
        if kind == "Document" and frame in self._returning and request.method == "POST":
            if passage and frame == tab:
                passage.has_resent = True
        elif kind not in _BEACONS:
            if passage is None:
                self.on_stray(request)
            else:
                passage.writes.append(request)
                passage.has_written.set()
                if passage.gating == "send":
                    return True
        self.blocked += 1
        return False

    def relay(self, socket: "WebSocketRoute") -> None:
        """A message to the site counts as a request with the method SEND. The proxy keeps sockets on the sites."""
        server = socket.connect_to_server()

        def forward(message: str | bytes) -> None:
            if self.admits(Request("SEND", socket.url), "WebSocket"):
                server.send(message)

        socket.on_message(forward)


class Gates:
    """Takes each paused request of one browser to the gate of its context."""

    def __init__(self, session: "CDPSession") -> None:
        self._session = session
        self._by_context: dict[str, Gate] = {}
        # For each frame, its gate and its tab.
        self._frames: dict[str, tuple[Gate, str]] = {}
        self._awaited: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._kinds: set[str] = set()
        session.on("Fetch.requestPaused", self._decide)

    async def guard(self, sites: Sites) -> None:
        """To be called before a context for these sites is made."""
        self._kinds |= {*_PAUSED, *(["Image"] if sites.writing else [])}
        await self._session.send("Fetch.enable", {"patterns": [{"resourceType": kind} for kind in self._kinds]})

    def add_context(self, context: str, gate: Gate) -> None:
        self._by_context[context] = gate

    def add_frame(self, frame: str, gate: Gate, tab: str) -> None:
        self._frames[frame] = gate, tab
        if event := self._awaited.pop(frame, None):
            event.set()

    def forget(self, gate: Gate) -> None:
        self._by_context = {key: one for key, one in self._by_context.items() if one is not gate}
        self._frames = {key: one for key, one in self._frames.items() if one[0] is not gate}

    async def _decide(self, paused: dict[str, Any]) -> None:
        from playwright.async_api import Error

        asked, kind, frame = paused["request"], paused["resourceType"], paused.get("frameId", "")
        request, which = Request(asked["method"], asked["url"]), {"requestId": paused["requestId"]}
        with suppress(Error):  # The tab may close at any moment.
            gate, tab = await self._owner(frame)
            if gate:
                is_admitted = gate.admits(request, kind, tab, frame, asked.get("postData", ""))
            else:
                is_admitted = not any(may_write(one.sites, request) for one in self._by_context.values())
            if is_admitted:
                await self._session.send("Fetch.continueRequest", which)
            elif kind != "Document":  # A script might take a 204 for success.
                await self._session.send("Fetch.failRequest", {**which, "errorReason": "Aborted"})
            else:  # The page stays, with all that was typed into it.
                await self._session.send("Fetch.fulfillRequest", {**which, "responseCode": 204})
                if frame == tab and frame not in self._frames:
                    await self._close_if_popup(tab)

    async def _owner(self, frame: str) -> tuple[Gate | None, str]:
        from playwright.async_api import Error

        if frame and frame not in self._frames:
            with suppress(Error):  # A pop-up asks for its page before anyone is told of it.
                target = (await self._session.send("Target.getTargetInfo", {"targetId": frame}))["targetInfo"]
                return self._by_context.get(target["browserContextId"]), frame
        if frame and frame not in self._frames:
            try:  # So may a frame.
                await asyncio.wait_for(self._awaited[frame].wait(), _FRAME_SECONDS)
            except TimeoutError:
                self._awaited.pop(frame, None)
        return self._frames.get(frame, (None, ""))

    async def _close_if_popup(self, tab: str) -> None:
        if "openerId" in (await self._session.send("Target.getTargetInfo", {"targetId": tab}))["targetInfo"]:
            await self._session.send("Target.closeTarget", {"targetId": tab})
