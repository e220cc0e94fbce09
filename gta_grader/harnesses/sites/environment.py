"""One turn on live sites, from waiting for them to the capture of their state."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from contextvars import ContextVar
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

from gta_grader.harnesses.agent import Agent, Attempt, CannotRun, Environment, Turn
from gta_grader.harnesses.job import TaskEnvironment
from gta_grader.harnesses.sites.cookies import secrets_in
from gta_grader.harnesses.sites.outside import play_outside
from gta_grader.harnesses.sites.reset import Resetter
from gta_grader.harnesses.sites.rota import Rota
from gta_grader.model import CannotGrade, InputError, Task
from gta_grader.model.webarena.addresses import filled, filled_where_known
from gta_grader.model.webarena.state import Ending, SiteState
from gta_grader.model.webarena.targets import CAPTURED, Target
from gta_grader.model.webarena.tasks import PROGRAM_HTML, checks_of, may_change_sites, start_urls, targets_of
from gta_grader.runtime.browser import missing_browser
from gta_grader.runtime.scratch import remove_tree, unlock_tree
from gta_grader.suites.webarena.sites import SITES_FILE, Site, SiteBook
from gta_grader.web.browsing.addresses import is_within, may_write
from gta_grader.web.browsing.browser import Browser
from gta_grader.web.browsing.terms import Request
from gta_grader.web.capture import Capture
from gta_grader.web.login import log_in, require_login, rules_of, session_on, site_of

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Response

Play = Callable[[str], Awaitable[Turn]]
_LOGOUT = re.compile(r"/(log|sign)[-_]?(out|off)([/.]|$)", re.IGNORECASE)
_LISTENER: ContextVar[Callable[["Response"], None] | None] = ContextVar("listener", default=None)


class _WatchedBrowser(Browser):
    """An agent that backtracks moves to a new context, so the listener of its turn is put on each."""

    async def new_context(self, *arguments: Any, **options: Any) -> "BrowserContext":
        context = await super().new_context(*arguments, **options)
        if listener := _LISTENER.get():
            context.on("response", listener)
        return context


class _Watch:
    """What the agent's requests did to the sites. A task that was only meant to read may write all the same."""

    def __init__(self, sites: Sequence[Site], rota: Rota) -> None:
        self._sites, self._rota = sites, rota
        self.logged_out: set[str] = set()

    def note(self, response: "Response") -> None:
        asked = response.request
        if response.status == 204 and asked.is_navigation_request():  # It was held back.
            return
        body = (asked.post_data_buffer or b"").decode(errors="replace")
        logs_out = bool(_LOGOUT.search(urlsplit(asked.url).path)) and response.status < 400
        for site in self._sites:
            rules = rules_of([site])
            if is_within(rules, asked.url) and (logs_out or may_write(rules, Request(asked.method, asked.url), body)):
                self._rota.note_change(site)
                self.logged_out |= {site.name} if logs_out else set()


class LiveSites(TaskEnvironment):
    def __init__(self) -> None:
        self._book = SiteBook()
        self._browser = _WatchedBrowser()
        self._rota = Rota(Resetter().reset)
        self._is_outside = False

    def prepare(self, task: Task) -> str:
        sites = [*self._book.sites_for(task), *self._book.consulted_for(task)]
        return repr(([site.url for site in sites], start_urls(task), targets_of(task), _to_save(task)))

    def around(self, agent: Agent) -> Environment:
        mine = copy(self)
        mine._is_outside = bool(agent.programs() or agent.files()) or not agent.is_confined
        return mine

    async def __aenter__(self) -> Self:
        if cause := missing_browser("Running an agent on a live site"):
            raise InputError(cause)
        await self._browser.__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._browser.__aexit__()

    async def host(self, attempt: Attempt, message: str, play: Play) -> Turn:
        sites = self._book.sites_for(attempt.task)
        try:
            async with self._rota.hold(sites, alone=may_change_sites(attempt.task)) as not_reset:
                turn, state, secrets = await self._play_on(sites, attempt, message, play)
        except CannotGrade as fault:
            raise CannotRun(str(fault)) from fault
        state.not_reset = not_reset
        _save_texts(attempt.task, state, attempt.workspace)
        record = state.model_dump_json(exclude_defaults=True, indent=1).encode()
        return replace(turn, records={**turn.records, "state.json": record}, secrets=secrets)

    async def _play_on(
        self, sites: list[Site], attempt: Attempt, message: str, play: Play
    ) -> tuple[Turn, SiteState, set[str]]:
        """The turn, how it left the sites, and the secrets of its login."""
        task = attempt.task
        capture = Capture(self._browser, task, sites, self._book.consulted_for(task))
        urls = [filled(url, capture.addresses) for url in start_urls(task)] or [sites[0].url]
        message = filled_where_known(message, capture.addresses)
        login = await log_in(self._browser, sites)
        was_solved = await capture.is_solved(urls[0], login) and attempt.round == 1
        if was_solved and targets_of(task) and not any(site.reset for site in sites):
            raise CannotRun(
                f"the task was solved before the agent began, perhaps by earlier work; give {sites[0].name} a `reset` "
                f"in the file that {SITES_FILE} names"
            )
        watch = _Watch(sites, self._rota)
        async with AsyncExitStack() as stack:
            stack.callback(_LISTENER.reset, _LISTENER.set(watch.note))
            session = attempt.setting = await stack.enter_async_context(session_on(self._browser, sites, login, urls))
            await require_login(session, site_of(urls[0], sites) or sites[0])
            cookies = await session.context.cookies()
            if self._is_outside:
                turn, page = await stack.enter_async_context(play_outside(attempt, urls, message, play, watch.note))
            else:
                turn, page = await play(message), session.page
            state = await capture.take(page, watch.logged_out)
            cookies += await page.context.cookies()
        state.was_solved = was_solved
        return turn, state, secrets_in(cookies, repr(task))


def _to_save(task: Task) -> dict[str, Target]:
    return {check["save_as"]: Target.of(check) for _, check in checks_of(task, PROGRAM_HTML) if check.get("save_as")}


def _save_texts(task: Task, state: SiteState, workspace: Path) -> None:
    """In the place of whatever the agent has put there."""
    if not (targets := _to_save(task)):
        return
    folder = workspace / CAPTURED
    unlock_tree(workspace)
    with suppress(OSError):
        folder.unlink()
    remove_tree(folder)
    folder.mkdir()
    for name, target in targets.items():
        reading = Ending("", state).reading(target)
        if reading.fault:  # A judge would take the lack of a text for the agent's.
            raise CannotRun(reading.fault)
        (folder / name).write_text("" if reading.is_missing else reading.visible or reading.text or "", "utf-8")
