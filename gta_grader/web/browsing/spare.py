"""The second window of a session, in which pages are brought back."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from gta_grader.model import CannotGrade
from gta_grader.web.browsing.terms import StorageState
from gta_grader.web.browsing.window import ACTION_SECONDS, BLANK, Window

_PARKING_SECONDS = 5


class Spare:
    def __init__(self, open_window: Callable[[StorageState], Awaitable[Window]]) -> None:
        self._open_window = open_window
        # A blank window with a warm process and cache, and what its sites have stored in it.
        self._parked: tuple[Window, object] | None = None

    async def close(self) -> None:
        if self._parked:
            await self._parked[0].close()

    async def take(self, state: StorageState) -> Window:
        parked, self._parked = self._parked, None
        if parked is None:
            return await self._open_window(state)
        window, stored = parked
        if stored != _stored(state):
            await window.close()
            return await self._open_window(state)
        await window.context.clear_cookies()
        await window.context.add_cookies(state["cookies"])
        window.gate.blocked = 0
        return window

    async def park(self, window: Window, state: StorageState | None = None) -> None:
        """Keeps it for the next restore, if it can be made as good as new: that costs a fraction of a new one."""
        from playwright.async_api import Error

        tab = window.active
        # Session storage can be cleared only for the origin on show.
        has_one_origin = len(tab.origins) == 1 and tab.page.url.startswith("http")
        if has_one_origin and window.context.pages == [tab.page] and not window.gate.openings:
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(_PARKING_SECONDS):
                    state = state or await state_of(window)
                    await tab.evaluate("addEventListener('pagehide', () => { sessionStorage.clear(); name = '' })")
                    await tab.page.goto(BLANK, wait_until="commit")
                    tab.origins.clear()
                    tab.notices.clear()
                    self._parked = window, _stored(state)
                    return
        await window.close()


async def state_of(window: Window) -> StorageState:
    try:
        return await asyncio.wait_for(window.context.storage_state(indexed_db=True), ACTION_SECONDS)
    except TimeoutError:
        raise CannotGrade(f"The browser did not give its cookies and storage in {ACTION_SECONDS} s") from None


def _stored(state: StorageState) -> list[Any]:
    return [origin for origin in state["origins"] if origin["localStorage"] or origin.get("indexedDB")]
