"""One browser, whose tabs are cleaned and used again: a new one costs several times the CPU of a page load."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Self

from gta_grader.runtime.browser import launch, offline_flags, require_browser, start_playwright

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, CDPSession, Page, Playwright, ViewportSize

VIEWPORT: "ViewportSize" = {"width": 1920, "height": 1080}
# Chromium and Playwright both keep a little of every page that a context has shown.
_USES = 100
_PURPOSE = "Running an agent on a web page"
_FORGET = "localStorage.clear(); sessionStorage.clear(); window.name = ''"
_CLEANING_SECONDS = 5
# Some pages choose their layout by it, and `narrow` would give it away.
_OUTER_SIZE = "window.outerWidth = {width}; window.outerHeight = {height};\n"


@cache
def script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


class Chromium:
    """One Chromium, launched on first use and again after a crash."""

    def __init__(self, flags: Sequence[str]) -> None:
        self._flags = flags
        self._playwright: Playwright
        self._browser: Browser | None = None
        self._launching = asyncio.Lock()

    async def __aenter__(self) -> Self:
        require_browser(_PURPOSE)
        self._playwright = await start_playwright()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._playwright.stop()

    async def new_context(self, viewport: "ViewportSize", init_script: str, **options: Any) -> "BrowserContext":
        async with self._launching:
            if self._browser is None or not self._browser.is_connected():
                self._browser = await self._launch()
        context = await self._browser.new_context(
            viewport=viewport,
            service_workers="block",
            accept_downloads=False,
            locale="en-US",
            timezone_id="UTC",
            **options,
        )
        await context.add_init_script(_OUTER_SIZE.format_map(viewport) + script(init_script))
        return context

    async def _launch(self) -> "Browser":
        return await launch(self._playwright, _PURPOSE, offline=False, flags=self._flags)


async def narrow(session: "CDPSession") -> None:
    """Even headless, Chromium draws its window. A sliver of one saves a quarter of the CPU, and keeps the viewport.

    A page of which nothing is drawn, as in a minimized window, would get only one animation frame a second.
    """
    window = (await session.send("Browser.getWindowForTarget"))["windowId"]
    await session.send("Browser.setWindowBounds", {"windowId": window, "bounds": {"width": 8, "height": 300}})


class Tabs(Chromium):
    """`reach` lists all that its pages can connect to, each as `host`, `*.host` or `host:port`."""

    def __init__(self, reach: Sequence[str]) -> None:
        super().__init__(offline_flags(reach))
        self._idle: list[tuple[Page, int]] = []

    @asynccontextmanager
    async def open(self) -> AsyncIterator["Page"]:
        """A tab in a context of its own, with `page.js` in each of its documents. After a fault it is not reused."""
        from playwright.async_api import Error

        page, uses = self._idle.pop() if self._idle else (None, 0)
        if page is None or page.is_closed():
            page, uses = await self._new(), 0
        is_clean = False
        try:
            yield page
            if uses + 1 < _USES and page.context.pages == [page] and page.viewport_size == VIEWPORT:
                with suppress(Error, TimeoutError):
                    async with asyncio.timeout(_CLEANING_SECONDS):
                        await page.evaluate(_FORGET)
                        await page.context.clear_cookies()
                    is_clean = True
        finally:
            if is_clean:
                self._idle.append((page, uses + 1))
            else:
                with suppress(Error):
                    await page.context.close()

    async def _new(self) -> "Page":
        context = await self.new_context(VIEWPORT, "page.js")
        page = await context.new_page()
        await narrow(await context.new_cdp_session(page))
        return page
