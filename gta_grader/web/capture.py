"""Reads from the live sites all that a task's checks need, so that it can be graded without them."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from gta_grader.checks import parse_check
from gta_grader.checks.webarena.base import SiteCheck
from gta_grader.model import DEFAULT_THRESHOLD, FULL_MARKS, CannotGrade, Task, roll_up
from gta_grader.model.webarena.addresses import filled
from gta_grader.model.webarena.state import Ending, Reading, SiteState
from gta_grader.model.webarena.targets import LAST, LAST_URL, MEMBER_ROLE, POST_URL, SHOP, SHOP_ADMIN, Call, Target
from gta_grader.model.webarena.tasks import PROGRAM_HTML, URL_MATCH, checks_of, targets_of
from gta_grader.suites.webarena.sites import Site
from gta_grader.web.browsing.addresses import may_write
from gta_grader.web.browsing.browser import Browser, Session
from gta_grader.web.browsing.terms import Request, StorageState
from gta_grader.web.capture_page import read_page
from gta_grader.web.capture_shop import ask_shop
from gta_grader.web.login import inspect, require_login, rules_of, session_on, site_of, visit

if TYPE_CHECKING:
    from playwright.async_api import Page, Route


class Capture:
    """`sites` are the agent's, and `consulted` those that only the checks name. Each method raises CannotGrade."""

    def __init__(self, browser: Browser, task: Task, sites: Sequence[Site], consulted: Sequence[Site]) -> None:
        self._browser, self._task, self._sites = browser, task, sites
        self._by_name = {site.name: site for site in (*sites, *consulted)}
        self.addresses = {name: site.url for name, site in self._by_name.items()}

    async def is_solved(self, start_url: str, login: StorageState) -> bool:
        """Whether an agent would pass that stopped at once and said nothing. Also tests the other sites."""
        fixed = [one for one in targets_of(self._task) if not (_is_in_tab(one) or LAST_URL in one.url)]
        state = SiteState(url=start_url, sites=self.addresses)
        others = [site for site in self._sites if site != site_of(start_url, self._sites)]
        fixed = fixed if self._passes(state, granted=fixed) else []
        if fixed or others:
            async with session_on(self._browser, self._sites, login) as session:
                await inspect(session, others)
                state.readings = await self._read_afresh(session, fixed, start_url, is_patient=False)
        return self._passes(state)

    async def take(self, page: "Page", logged_out: Collection[str]) -> SiteState:
        """`page` is the agent's active tab. It stays as it is: other pages are loaded elsewhere, with its cookies.

        `logged_out` names the sites that the agent itself logged out of. That is no lapse: they are read as they are.
        """
        self._sites = [
            replace(one, password=None, state=None) if one.name in logged_out else one for one in self._sites
        ]
        url, targets = page.url, targets_of(self._task)
        in_tab = list(filter(_is_in_tab, targets))
        if any(one.prep_actions for one in in_tab):
            await page.route("**", self._hold_writes)
        readings = [await self._read(page, one, is_patient=True) for one in in_tab]
        login = await page.context.storage_state(indexed_db=True)
        async with session_on(self._browser, self._sites, login) as session:
            others = [one for one in targets if one not in in_tab]
            afresh = await self._read_afresh(session, others, url, is_patient=True)
            seen = [site_of(one.page, self._sites) for one in afresh]
            await inspect(session, [site for site in self._sites if site not in seen])
        return SiteState(url=url, sites=self.addresses, readings=readings + afresh)

    async def _hold_writes(self, route: "Route") -> None:
        asked = route.request
        body = (asked.post_data_buffer or b"").decode(errors="replace")
        is_write = may_write(rules_of(self._sites), Request(asked.method, asked.url), body)
        await (route.abort("aborted") if is_write else route.fallback())

    async def _read_afresh(
        self, session: Session, targets: Sequence[Target], last_url: str, *, is_patient: bool
    ) -> list[Reading]:
        """Each page is loaded once, and again only after `prep_actions` have changed it."""
        readings, loaded = [], None
        for target in sorted(targets, key=lambda one: (one.url, one.prep_actions)):
            if (call := target.locator_call) and call.name != MEMBER_ROLE:
                readings.append(_for(target, Reading(text=await self._ask_shop(call))))
                continue
            url = await self._url_of(target, last_url)
            if url != loaded and not await self._open(session, url, is_agents_choice=LAST_URL in target.url):
                readings.append(_for(target, Reading(text="", is_missing=True)))
                loaded = None
                continue
            readings.append(await self._read(session.page, target, is_patient=is_patient))
            loaded = None if target.prep_actions else url
        return readings

    async def _open(self, session: Session, url: str, *, is_agents_choice: bool) -> bool:
        """False if the agent ended off the sites or on a page that cannot be loaded again, or if there is no order."""
        if not (site := site_of(url, self._sites)):
            return False
        try:
            await visit(session, url)
        except CannotGrade:
            if is_agents_choice:  # The site itself is inspected afterwards.
                return False
            raise
        await require_login(session, site)
        return True

    async def _url_of(self, target: Target, last_url: str) -> str:
        if not (call := target.url_call):
            return filled(target.url, self.addresses)
        if call.name != POST_URL:
            return await self._ask_shop(call)
        return post_url(filled(call.arguments[0], self.addresses).replace(LAST_URL, last_url))

    async def _ask_shop(self, call: Call) -> str:
        return await asyncio.to_thread(ask_shop, self._by_name[SHOP], self._by_name[SHOP_ADMIN], call)

    async def _read(self, page: "Page", target: Target, *, is_patient: bool) -> Reading:
        def is_final(reading: Reading) -> bool:
            state = SiteState(sites=self.addresses, readings=[_for(target, reading)])
            checks = (check for _, check in checks_of(self._task, PROGRAM_HTML) if Target.of(check) == target)
            return not is_patient or all(self._is_met(check, state) for check in checks)

        fill = partial(filled, addresses=self.addresses)
        whole = Target(target.url, fill(target.locator), tuple(map(fill, target.prep_actions)))
        return _for(target, await read_page(page, whole, is_final))

    def _passes(self, state: SiteState, granted: Sequence[Target] = ()) -> bool:
        scores = {leaf.id: 0.0 for leaf, _ in self._task.walk()}
        for leaf, check in checks_of(self._task, URL_MATCH, PROGRAM_HTML):
            is_granted = check["type"] == PROGRAM_HTML and Target.of(check) in granted
            scores[leaf.id] = FULL_MARKS * (not leaf.is_penalty if is_granted else self._is_met(check, state))
        return roll_up(self._task, scores, DEFAULT_THRESHOLD).root.bounds.low == FULL_MARKS

    def _is_met(self, data: dict[str, object], state: SiteState) -> bool:
        check = parse_check(data, self._task.folder)
        assert isinstance(check, SiteCheck)
        try:
            return check.decide(Ending("", state)).passed
        except CannotGrade:
            return False


def post_url(url: str) -> str:
    """The address of the Postmill post that `url` lies in, or else `url`."""
    parts = urlsplit(url)
    match parts.path.split("/"):
        case ["", "f", forum, post, *_] if post:
            return f"{parts.scheme}://{parts.netloc}/f/{forum}/{post}/"
    return url


def _is_in_tab(target: Target) -> bool:
    return target.url == LAST and not target.asks_the_shop


def _for(target: Target, reading: Reading) -> Reading:
    return reading.model_copy(update=target._asdict())
