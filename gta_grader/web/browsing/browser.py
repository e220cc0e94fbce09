"""One Chromium, and in it a session for each task."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from gta_grader.model import CannotGrade, InputError
from gta_grader.web.browsing.addresses import is_within
from gta_grader.web.browsing.gate import FLAGS, Gates, proxy_for
from gta_grader.web.browsing.live_tab import ActionFailed
from gta_grader.web.browsing.matching import Mismatch
from gta_grader.web.browsing.replay import Replay, checkpoints_in
from gta_grader.web.browsing.spare import Spare, state_of
from gta_grader.web.browsing.stragglers import Stragglers
from gta_grader.web.browsing.terms import Action, Effect, Gating, Restoration, Sight, Sites, Step, StorageState
from gta_grader.web.browsing.window import BLANK, Window
from gta_grader.web.tabs import Chromium

if TYPE_CHECKING:
    from playwright import async_api
    from playwright.async_api import BrowserContext, Page, ViewportSize

VIEWPORT: "ViewportSize" = {"width": 1280, "height": 720}
# A tab's frames then share its process, and one connection reads them all.
_ONE_PROCESS_A_TAB = "--disable-site-isolation-trials"
# With no toolbar to update, a page load takes less CPU time.
_NO_TOOLBAR = ("--kiosk", "--animation-duration-scale=0")


class Browser(Chromium):
    """An async context manager. Several sessions may run in it at once, each on its own sites."""

    def __init__(self) -> None:
        super().__init__([*FLAGS, _ONE_PROCESS_A_TAB, *_NO_TOOLBAR])
        self._gates: Gates

    @asynccontextmanager
    async def session(
        self, sites: Sites, start_urls: Sequence[str], storage_state: Path | None = None
    ) -> AsyncIterator["Session"]:
        """One tab for each start URL, the first active. A site that is down, or a crash, raises CannotGrade."""
        if foreign := [url for url in start_urls if not is_within(sites, url)]:
            raise InputError(f"The start URL {foreign[0]} is not on the task's sites: {', '.join(sites.addresses)}")
        with _as_our_failure():
            window = await self._window(sites, _read_state(storage_state) if storage_state else None)
        session = Session(window, partial(self._window, sites))
        try:
            with _as_our_failure():
                await window.load(start_urls or [BLANK])
            yield session
        finally:
            await session.close()

    async def _window(self, sites: Sites, state: StorageState | None) -> Window:
        context = await self.new_context(VIEWPORT, "browsing/watch.js", storage_state=state, proxy=proxy_for(sites))
        window = Window(context, sites, self._gates)
        await self._gates.guard(sites)
        await context.route_web_socket("**", window.gate.relay)
        return window

    async def _launch(self) -> "async_api.Browser":
        browser = await super()._launch()
        self._gates = Gates(await browser.new_browser_cdp_session())
        return browser


class Session:
    """The tabs of one task.

    Between actions, no request that may change the site is sent. To drive `page` with Playwright, posts included, do so
    inside `with session.sending():`. A tab that you open in `context` between actions is not shown to the agent, and is
    yours to close. No tab can leave the sites. A restore replaces both `page` and `context`, so keep neither.
    """

    def __init__(self, window: Window, open_window: Callable[[StorageState], Awaitable[Window]]) -> None:
        self.sites = window.gate.sites
        self._window = window
        self._spare = Spare(open_window)
        self._stragglers = Stragglers()
        window.report_to(self._stragglers)

    @property
    def page(self) -> "Page":
        return self._window.active.page

    @property
    def context(self) -> "BrowserContext":
        return self._window.context

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Lets every request to the sites through, unreported."""
        gate = self._window.gate
        gate.openings += 1
        try:
            yield
        finally:
            gate.openings -= 1

    async def observe(self) -> Sight:
        with _as_our_failure():
            return await self._window.observe()

    async def act(self, action: Action, gating: Gating) -> Effect:
        """On the ids of the latest Sight. Returns when the page has settled."""
        with _as_our_failure():
            return await self._window.act(action, gating)

    async def restore(
        self,
        path: Sequence[Step],
        sight: Sight,
        action: Action,
        *,
        checkpoints: bool = True,
        compare: bool = True,
        gate: bool = True,
    ) -> Restoration:
        """Moves to the page that showed `sight`, where `action` is to follow, or else changes nothing.

        `path` leads there from the root. Without `checkpoints` all of it is replayed, without `compare` the replay is
        trusted, and without `gate` its writes are sent again.
        """
        steps = [*path, Step(sight, action)]
        starts = checkpoints_in(steps) if checkpoints else [0]
        if checkpoints and action.name == "goto" and len(sight.tabs) == 1:
            starts, compare = [len(path)], False  # It leaves the page, whatever its state.
        replay, blocked, cause = Replay(compare, gate), 0, ""
        with _as_our_failure():
            state = await state_of(self._window)
            for start in starts:
                window = await self._spare.take(state)
                try:
                    live, carried = await replay.run(window, steps[start:])
                except (Mismatch, ActionFailed) as mismatch:
                    blocked, cause = blocked + window.gate.blocked, str(mismatch)
                    await self._spare.park(window)
                except BaseException:
                    await window.close()
                    raise
                else:
                    window, self._window = self._window, window
                    window.report_to(Stragglers())
                    self._window.report_to(self._stragglers)
                    blocked += self._window.gate.blocked
                    await self._spare.park(window, state)
                    return Restoration(
                        sight=live, action=carried, start=start, replayed=replay.replayed, blocked=blocked
                    )
        return Restoration(sight=None, replayed=replay.replayed, blocked=blocked, cause=cause)

    async def close(self) -> None:
        await self._window.close()
        await self._spare.close()


def _read_state(path: Path) -> StorageState:
    try:
        state = json.loads(path.read_bytes())
    except (OSError, ValueError) as fault:
        raise InputError(f"{path}: the login state cannot be read: {fault}") from None
    if not isinstance(state, dict):
        raise InputError(f"{path}: a login state is a JSON object with cookies and origins, as Playwright saves it")
    return state


@contextmanager
def _as_our_failure() -> Iterator[None]:
    from playwright.async_api import Error

    try:
        yield
    except Error as error:
        raise CannotGrade(f"The browser failed: {error.message.splitlines()[0]}") from error
    except ActionFailed as failure:
        raise CannotGrade(str(failure)) from None
