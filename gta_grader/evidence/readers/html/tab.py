"""A deliverable open in Chromium, which can load its neighbours and nothing else."""

import asyncio
import json
import mimetypes
import posixpath
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, unquote, urlsplit

from playwright.async_api import Browser, Error, Locator, Page, Route

from gta_grader.evidence import limits
from gta_grader.evidence.decoding import decode
from gta_grader.evidence.document import Picture, Source, spread
from gta_grader.evidence.imaging import LONGEST_SIDE, to_picture
from gta_grader.evidence.mishaps import mishap, require_room
from gta_grader.model import BrokenDeliverable, CannotGrade
from gta_grader.runtime.browser import launch, start_playwright

if TYPE_CHECKING:
    from gta_grader.evidence.steps import Step

Result = TypeVar("Result")

# No such host can exist, and https gives scripts what they would have when opened from disk.
_HOST = "deliverable.invalid"
_WIDTH, _HEIGHT = 1280, 800
_LOAD_PATIENCE_MS, _STEP_PATIENCE_MS = 3_000, 1_000
_POLL_SECONDS = 0.1
_ORDINARY_BYTES = 2 * limits.MEGABYTE
_HAS_SCRIPT = re.compile(rb"<script|\son\w+=", re.IGNORECASE)
_DECLARES_ENCODING = re.compile(rb"<meta[^>]+charset=[\"']?(?!utf)\w", re.IGNORECASE)

_runner = asyncio.Runner()
_browser: Browser | None = None


def visit(source: Source, media_type: str, action: Callable[["Tab"], Awaitable[Result]]) -> Result:
    """Opens the file in a fresh profile of this process's one browser, which ends when its pipe to us closes."""
    require_room(Path(gettempdir()))
    return _runner.run(_visit(source, media_type, action))


async def _visit(source: Source, media_type: str, action: Callable[["Tab"], Awaitable[Result]]) -> Result:
    global _browser
    if _browser is None or not _browser.is_connected():
        try:
            _browser = await launch(await start_playwright(), "Drawing a web page", offline=True)
        except Error as error:
            raise mishap(f"Chromium: {_first_line(error)}") from None
    context = await _browser.new_context(
        viewport={"width": _WIDTH, "height": _HEIGHT},
        service_workers="block",
        accept_downloads=False,
        locale="en-US",
        timezone_id="UTC",
    )
    try:
        await context.add_init_script(_script("prepare.js"))
        tab = Tab(await context.new_page(), source, media_type)
        await tab.load()
        return await action(tab)
    except TimeoutError:
        raise mishap(f"drawing the page passed the limit of {limits.PAGE_LOAD_SECONDS} s") from None
    except Error as error:
        raise mishap(f"Chromium: {_first_line(error)}") from None
    finally:
        with suppress(Error):
            await context.close()


class Tab:
    def __init__(self, page: Page, source: Source, media_type: str) -> None:
        self._page = page
        self._source = source
        self._media_type = media_type
        self.blocked: list[str] = []
        # What we could not give it that might have changed what it says or does, and why.
        self._lacking: list[str] = []
        self.missing: list[str] = []
        self.errors: list[str] = []
        self.dialogs: list[str] = []
        self._unstyled = False
        self._served_bytes = 0

    async def load(self) -> None:
        page = self._page
        page.set_default_timeout(0)
        page.on("pageerror", lambda error: self.errors.append(_first_line(error)))
        page.context.on("dialog", self._answer)
        await page.context.route("**/*", self._serve)
        await self._within_time(self._open())

    @property
    def gaps(self) -> tuple[str, ...]:
        return (f"the page may be incomplete: it loads {min(self._lacking)}",) if self._lacking else ()

    async def do(self, step: "Step") -> None:
        await self._within_time(self._do(step))

    async def _open(self) -> None:
        await self._page.goto(f"https://{_HOST}/{quote(self._source.name)}", wait_until="commit")
        await self._rest(_LOAD_PATIENCE_MS, scroll=True)

    async def _do(self, step: "Step") -> None:
        page, selector = self._page, step.click or step.fill or step.select
        visible = page.locator(f"css={selector}").filter(visible=True)
        try:
            if selector and (obstacle := await self._obstacle(step, visible)):
                raise self._failure(f"the step {{{step}}} cannot be done: {obstacle}")
            # Playwright's own waiting goes by the clock, and never ends for a button that pulses.
            if step.click:
                await visible.first.click(force=True)
            elif step.fill:
                await visible.first.fill(str(step.text), force=True)
            elif step.select:
                await visible.first.select_option(str(step.text), force=True)
            elif step.press:
                await page.keyboard.press(step.press)
            else:
                await page.reload()
        except Error as error:
            if not selector or re.search("parsing|not a valid selector|crashed|closed|destroyed", error.message):
                raise
            raise self._failure(f"the step {{{step}}} cannot be done: {_first_line(error)}") from None
        await self._rest(_STEP_PATIENCE_MS)

    async def _obstacle(self, step: "Step", visible: Locator) -> str | None:
        """Counts tries, not seconds: each waits for the page's answer, so a busy machine gives it longer."""
        action = step.model_dump(exclude={"text"}) | {"text": str(step.text)}
        for _ in range(round(limits.STEP_SECONDS / _POLL_SECONDS)):
            obstacle: str | None = await visible.evaluate_all(_script("obstacle.js"), action)
            if not obstacle:
                break
            await asyncio.sleep(_POLL_SECONDS)
        return obstacle

    def _failure(self, what: str) -> Exception:
        return CannotGrade(f"{what}; {self.gaps[0]}") if self.gaps else BrokenDeliverable(what)

    async def look(self, selector: str | None = None, *, explores: bool = False) -> dict[str, Any]:
        """The result of `look` in walk.js. It runs in a world of its own, where the page cannot alter built-ins."""
        options = json.dumps({"selector": selector, "explores": explores, "unstyled": self._unstyled})
        code = f"(() => {{{_script('sight.js')}\n{_script('walk.js')}\nreturn look({options})}})()"
        async with asyncio.timeout(limits.PAGE_LOAD_SECONDS):
            session = await self._page.context.new_cdp_session(self._page)
            frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
            world = (await session.send("Page.createIsolatedWorld", {"frameId": frame}))["executionContextId"]
            reply = await session.send(
                "Runtime.evaluate", {"expression": code, "contextId": world, "awaitPromise": True}
            )
        if failure := reply.get("exceptionDetails"):
            raise CannotGrade(failure["exception"].get("description", "").partition("\n")[0])
        seen: dict[str, Any] = json.loads(reply["result"]["value"])
        return seen

    async def screenshots(self, limit: int) -> list[Picture]:
        """The whole page, in parts that a judge can read."""
        async with asyncio.timeout(limits.PAGE_LOAD_SECONDS):
            if self._media_type != "text/html":
                return [await self._drawing()][:limit]
            width, height = await self._page.evaluate(
                "(({scrollWidth: w, scrollHeight: h}) => [w, h])(document.documentElement)"
            )
            width, height = min(max(width, _WIDTH), 2 * _WIDTH), max(height, _HEIGHT)
            count = -(-height // LONGEST_SIDE)
            part = height // count
            found = []
            for index in spread(count, limit):
                data = await self._page.screenshot(
                    full_page=True, clip={"x": 0, "y": index * part, "width": width, "height": part}
                )
                found.append(to_picture(data, f"screenshot {index + 1} of {count}" if count > 1 else "screenshot"))
            return found

    async def _drawing(self) -> Picture:
        size = await self._page.evaluate("document.documentElement.getBoundingClientRect().toJSON()")
        width, height = (min(max(round(size[side]), 16), 4 * _WIDTH) for side in ("width", "height"))
        await self._page.set_viewport_size({"width": width, "height": height})
        return to_picture(await self._page.screenshot(), "drawing")

    async def _within_time(self, work: Awaitable[None]) -> None:
        """Running out of time is the page's fault only if it had the processor for that long, and is not very large."""
        limit, before = limits.PAGE_LOAD_SECONDS, await self._processor_seconds()
        task = asyncio.ensure_future(work)
        try:
            for _ in range(limits.PAGE_TURNS):
                if (await asyncio.wait([task], timeout=limit))[0]:
                    return task.result()
                spent = [seconds - before.get(pid, 0) for pid, seconds in (await self._processor_seconds()).items()]
                if max(spent, default=0) < 0.9 * limit:
                    continue
                if self._served_bytes <= _ORDINARY_BYTES and _HAS_SCRIPT.search(self._source.path.read_bytes()):
                    raise self._failure(f"the page's script does not end within {limit} s")
                break
            raise TimeoutError
        finally:
            task.cancel()

    async def _processor_seconds(self) -> dict[int, float]:
        """Of each process that runs a page. The browser answers even while a script hangs."""
        assert _browser
        session = await _browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        await session.detach()
        return {process["id"]: process["cpuTime"] for process in processes if process["type"] == "renderer"}

    async def _rest(self, patience: int, *, scroll: bool = False) -> None:
        code = f"__grader.rest({patience})"
        if scroll:
            code = f"{code}.then(__grader.scrollThrough).then((scrolled) => scrolled && {code})"
        while True:
            await self._page.wait_for_load_state()
            try:
                await self._page.evaluate(code)
                return
            except Error as error:
                if "context was destroyed" not in error.message:  # Otherwise the page has gone on to another.
                    raise

    async def _answer(self, dialog: Any) -> None:
        self.dialogs.append(dialog.message)
        with suppress(Error):
            await dialog.accept(dialog.default_value)

    async def _serve(self, route: Route) -> None:
        request, address = route.request, urlsplit(route.request.url)
        name = self._neighbour(unquote(address.path)) if address.hostname == _HOST else None
        with suppress(Error):  # The page may have closed meanwhile.
            if name is not None:
                await route.fulfill(**self._response(name))
                return
            if address.hostname == _HOST or address.scheme not in ("http", "https"):
                self.missing.append(unquote(address.path[1:]))
            else:
                self.blocked.append(f"{address.netloc}{address.path}")
                if request.resource_type in ("script", "fetch", "xhr"):
                    self._lacking.append(f"{self.blocked[-1]}, and the grader has no network")
                self._unstyled |= request.resource_type in ("stylesheet", "script")
            # With "aborted", a page that tries to leave stays as it is.
            await route.abort("aborted" if request.is_navigation_request() else "failed")

    def _neighbour(self, path: str) -> str | None:
        """A site in a subfolder may give addresses from its own root."""
        source = self._source
        names = (folder + path for folder in ("", f"/{posixpath.dirname(source.name)}"))
        choices = (posixpath.normpath(name + index).lstrip("/") for name in names for index in ("", "/index.html"))
        return next((name for name in choices if name == source.name or name in source.neighbours), None)

    def _response(self, name: str) -> dict[str, Any]:
        is_page = name == self._source.name
        path = self._source.path if is_page else self._source.neighbours[name]
        media_type = self._media_type if is_page else mimetypes.guess_type(name)[0] or "application/octet-stream"
        try:
            body = path.read_bytes()
        except OSError as error:
            self._lacking.append(str(mishap(f"{name}, which cannot be opened: {error.strerror}")))
            return {"status": 404}
        self._served_bytes += len(body)
        if media_type.startswith("text/") and not _DECLARES_ENCODING.search(body[:2_048]):
            return {"body": decode(body), "content_type": f"{media_type}; charset=utf-8"}
        return {"body": body, "content_type": media_type}


@cache
def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _first_line(error: Error) -> str:
    return error.message.partition("\n")[0][:200]
