"""Opens a site's pages without changing it, logs in, and tells when a login has lapsed."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gta_grader.model import CannotGrade, InputError
from gta_grader.suites.webarena.sites import Site
from gta_grader.web.browsing.addresses import is_within
from gta_grader.web.browsing.browser import Browser, Session
from gta_grader.web.browsing.terms import Action, Sites, StorageState

_LOAD = "[performance.timeOrigin, performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0]"
# A way in and no way out. The links of a closed menu count too.
_IS_LOGGED_OUT = """() => {
  const paths = [...document.querySelectorAll("a[href], form[action]")]
    .map((one) => URL.parse(one.getAttribute("href") ?? one.getAttribute("action"), location.href))
    .filter((url) => url?.origin === location.origin)
    .map((url) => url.pathname);
  const has = (way) => paths.some((path) => new RegExp(`/(log|sign)[-_]?${way}([/.]|$)`, "i").test(path));
  const asks = [...document.querySelectorAll("input[type=password]")].some((one) => one.checkVisibility());
  const isRefused = performance.getEntriesByType("navigation")[0]?.responseStatus === 401;
  return (has("in") || asks || isRefused) && !has("(out|off)");
}"""
_PASSWORD = "input[type=password]:visible"
_USER = f"form:has({_PASSWORD}) input:is([type=text], [type=email], :not([type])):visible"
_FORM_MILLISECONDS = 10_000


def rules_of(sites: Sequence[Site]) -> Sites:
    return Sites(
        addresses=tuple(url for site in sites for url in (site.url, *site.also)),
        harmless=tuple(pattern for site in sites for pattern in site.harmless),
        writing=tuple(pattern for site in sites for pattern in site.writing),
    )


@asynccontextmanager
async def session_on(
    browser: Browser, sites: Sequence[Site], state: StorageState, urls: Sequence[str] = ()
) -> AsyncIterator[Session]:
    with TemporaryDirectory(prefix="gta-grader-") as folder:
        (path := Path(folder, "state.json")).write_text(json.dumps(state), encoding="utf-8")
        async with browser.session(rules_of(sites), urls, path) as session:
            path.unlink()
            yield session


async def visit(session: Session, url: str) -> None:
    """Loads a page, with every request that may write held back. Raises CannotGrade."""
    began, _ = await session.page.evaluate(_LOAD)
    cause = (await session.act(Action("goto", text=url), "hold")).error
    now, status = await session.page.evaluate(_LOAD)
    if not cause and (not session.page.url.startswith("http") or (now == began and "#" not in url)):
        cause = "it gave no page"
    if cause or status >= 500:
        raise CannotGrade(f"{url} could not be loaded: {cause or f'status {status}'}")


async def require_login(session: Session, site: Site) -> None:
    """Raises CannotGrade if the site has a login, and the open page, which is one of its own, shows none."""
    if site.has_login and await _is_logged_out(session, site):
        raise CannotGrade(f"the browser is logged out of {site.name}; renew its state file, or give a password")


async def inspect(session: Session, sites: Sequence[Site]) -> None:
    """Raises CannotGrade unless each site is up and logged in."""
    for site in sites:
        await visit(session, site.url)
        await require_login(session, site)


def site_of(url: str, sites: Sequence[Site]) -> Site | None:
    """Of several on one host, such as a shop and its `/admin`, that with the longest address that fits."""
    near = (site for site in sites if is_within(rules_of([site]), url))
    return max(near, key=lambda site: len(site.url) * url.startswith(site.url), default=None)


async def log_in(browser: Browser, sites: Sequence[Site]) -> StorageState:
    """The sites' state files as one, and a fresh login wherever there is a password."""
    given = [site.state for site in sites if site.state]
    state: dict[str, Any] = {
        key: [one for part in given for one in part.get(key, ())] for key in ("cookies", "origins")
    }
    if not any(site.password for site in sites):
        return state
    async with session_on(browser, sites, state) as session:
        for site in sites:
            if site.password:
                await _submit_form(session, site)
        return await session.context.storage_state(indexed_db=True)


async def _submit_form(session: Session, site: Site) -> None:
    from playwright.async_api import Error

    url = f"{site.url}/{site.login_path.lstrip('/')}"
    await visit(session, url)
    if site.state and not await _is_logged_out(session, site):
        return
    try:
        for selector, text in ((_USER, site.username), (_PASSWORD, site.password)):
            await session.page.locator(selector).first.fill(text or "", timeout=_FORM_MILLISECONDS)
    except Error:  # Its message may quote what was typed.
        raise InputError(f"{site.name}: {url} has no login form; set `login_path`, or give a state file") from None
    await session.act(Action("press", text="Enter"), "send")
    await visit(session, site.url)
    if await _is_logged_out(session, site):  # Trying again for each task could lock the account.
        raise InputError(f"{site.name}: the site refused the password of {site.username}")


async def _is_logged_out(session: Session, site: Site) -> bool:
    if site.logged_out:
        return bool(await session.page.locator(site.logged_out).count())
    return bool(await session.page.evaluate(_IS_LOGGED_OUT))
