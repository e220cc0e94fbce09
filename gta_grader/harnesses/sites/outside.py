"""Live sites for an agent that is a program of its own: it drives a browser of ours, or brings one."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

from gta_grader.harnesses.agent import Attempt, Turn
from gta_grader.harnesses.web_browser import ENDPOINT, PAGE_URL, chromium_files, own_browser
from gta_grader.model.webarena.tasks import IMPOSSIBLE
from gta_grader.web.browsing.addresses import endpoint, endpoints, is_within
from gta_grader.web.browsing.browser import VIEWPORT, Session
from gta_grader.web.browsing.terms import Action
from gta_grader.web.browsing.window import BLANK

if TYPE_CHECKING:
    from playwright.async_api import Frame, Page, Response

_Listener = Callable[["Response"], None]
_STATE, _FINAL_URL = "GTA_STORAGE_STATE", "GTA_FINAL_URL_FILE"
_LONGEST_URL = 65_536


@asynccontextmanager
async def play_outside(
    attempt: Attempt, urls: Sequence[str], message: str, play: Callable[[str], Awaitable[Turn]], listener: _Listener
) -> AsyncIterator[tuple[Turn, "Page"]]:
    """The turn, and the tab that shows where it ended. `attempt.setting` is a session on the start pages."""
    session: Session = attempt.setting
    login, final = attempt.home / "storage_state.json", attempt.home / "final_url.txt"
    for path in (login, final):
        path.unlink(missing_ok=True)
    login.write_text(json.dumps(await session.context.storage_state(indexed_db=True)), encoding="utf-8")
    attempt.view = attempt.view._replace(readable=[*attempt.view.readable, *chromium_files()])
    attempt.variables |= {PAGE_URL: urls[0], _STATE: str(login), _FINAL_URL: str(final)}
    start = f"{message}\n\nStart at {' and '.join(urls)}"
    if len(session.sites.addresses) > 1:
        start += f"\nThe sites are {', '.join(session.sites.addresses)}"
    end = f"Your last message is your answer: give it alone, or {IMPOSSIBLE} if the task cannot be done."
    try:
        if ENDPOINT in attempt.variables:
            async with _driven(attempt, urls, listener) as visited:
                how = f"It is open, and logged in, in the browser at {attempt.variables[ENDPOINT]} (DevTools protocol)."
                turn = await play(f"{start}\n{how} Leave it on the page where you end. {end}")
                is_open = not visited[-1].is_closed()
                yield turn, visited[-1] if is_open else await _follow(session, visited[-1].url)
        else:
            how = f"Your login is the Playwright storage state {login}. Write the address where you end to {final}."
            turn = await play(f"{start}\n{how} {end}")
            said = b""
            if final.is_file() and not final.is_symlink():
                with suppress(OSError), final.open("rb") as file:
                    said = file.read(_LONGEST_URL)
            yield turn, await _follow(session, said.decode(errors="replace").strip())
    finally:
        with suppress(OSError):  # The home is kept for later rounds, and the login must not be.
            login.unlink()


async def _follow(session: Session, url: str) -> "Page":
    if is_within(session.sites, url):
        await session.act(Action("goto", text=url), "hold")
    elif url:
        await session.page.goto(BLANK)
    return session.page


@asynccontextmanager
async def _driven(attempt: Attempt, urls: Sequence[str], listener: _Listener) -> AsyncIterator[list["Page"]]:
    """A browser in the agent's sandbox. The list holds its tabs, the one that went somewhere most lately at the end."""
    session: Session = attempt.setting
    assert session.context.browser
    async with own_browser(attempt, BLANK, sorted(endpoints(session.sites)), VIEWPORT) as address:
        browser = await session.context.browser.browser_type.connect_over_cdp(address)
        try:
            context, visited = browser.contexts[0], list["Page"]()

            def note(frame: "Frame") -> None:
                if frame.parent_frame is None and endpoint(frame.url):
                    visited[:] = [*(page for page in visited if page is not frame.page), frame.page]

            def watch(page: "Page") -> None:
                note(page.main_frame)
                page.on("framenavigated", note)
                page.on("close", lambda _: visited.sort(key=lambda one: not one.is_closed()))

            # With no listener, Playwright would dismiss each dialog before the agent could answer it.
            context.on("dialog", lambda _: None)
            context.on("page", watch)
            context.on("response", listener)
            pages = context.pages[:1]
            for page in pages:
                watch(page)
            pages += [await context.new_page() for _ in urls[len(pages) :]]
            login = await session.context.storage_state(indexed_db=True)
            await (context.set_storage_state(login) if login["origins"] else context.add_cookies(login["cookies"]))  # type: ignore[arg-type]
            for page, url in reversed(list(zip(pages, urls, strict=True))):
                await page.goto(url)
            attempt.variables[ENDPOINT] = address
            yield visited
        finally:
            await browser.close()
