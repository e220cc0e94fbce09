"""Evaluates one locator on an open page."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from gta_grader.model.webarena.state import Reading
from gta_grader.model.webarena.targets import Target

if TYPE_CHECKING:
    from playwright.async_api import Page

# A text that does not pass is read again until the page has stood still for the first of these, or the second is over.
_QUIET_MILLISECONDS = 1_000
_POLL_SECONDS = 5
_HUNG_SECONDS = 30
_LONGEST_TEXT = 20_000_000
_CHANGES = """(quiet) => new Promise((done) => {
  const end = (changed) => { observer.disconnect(); done(changed); };
  const observer = new MutationObserver(() => setTimeout(end, 50, true));
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  setTimeout(end, quiet, false);
})"""
_MEMBER_ROLE = """(name) => {
  const all = (selector) => [...document.querySelectorAll(selector)].map((one) => one.outerText);
  const row = all("td[data-label='Account'] span.gl-avatar-labeled-sublabel").indexOf(`@${name}`);
  return all("td.col-max-role span")[row] ?? "";
}"""
# What a sound locator throws where its element is absent, as against a slip in its spelling.
_ABSENCE = re.compile(r"TypeError: (?!.* is not a function$)")


class _Probe:
    def __init__(self, page: "Page", target: Target) -> None:
        self._page, self._target = page, target
        self._actions = list(target.prep_actions)

    async def read(self) -> dict[str, Any]:
        """Some fields of a Reading."""
        from playwright.async_api import Error

        try:
            return await self._evaluate()
        except Error as error:
            cause = error.message.splitlines()[0].removeprefix("Page.evaluate: ")
            if _ABSENCE.match(cause):
                return {"text": "", "is_missing": True}
            if re.match(r"\w*Error\b", cause):
                return {"text": "", "fault": f"the locator is broken: {cause}"}
            return {"fault": f"the page could not be read: {cause}"}

    async def _evaluate(self) -> dict[str, Any]:
        from playwright.async_api import Error

        page, target = self._page, self._target
        if not target.locator:
            return {"text": await page.content(), "visible": await page.evaluate("document.body?.innerText ?? ''")}
        if call := target.locator_call:
            return {"text": await page.evaluate(_MEMBER_ROLE, call.arguments[0])}
        try:
            while self._actions:  # One whose element has yet to appear is tried again at the next reading.
                await page.evaluate(f"() => {self._actions[0]}")
                del self._actions[0]
        except Error as error:
            if not _ABSENCE.search(error.message.splitlines()[0]):
                raise
        value = await page.evaluate(f"() => {target.locator}")
        return {"text": str(value), "is_missing": value is None}


async def read_page(page: "Page", target: Target, is_final: Callable[[Reading], bool]) -> Reading:
    """`target` has its placeholders filled in. The Reading says what was found, and not for which target."""
    from playwright.async_api import Error

    probe, until, is_changing = _Probe(page, target), monotonic() + _POLL_SECONDS, True
    try:
        async with asyncio.timeout(_HUNG_SECONDS):
            while True:
                reading = Reading(**await probe.read(), page=page.url)
                if len(reading.text or "") > _LONGEST_TEXT:
                    return Reading(fault=f"the text is past the limit of {_LONGEST_TEXT:,} characters")
                if is_final(reading) or not is_changing or monotonic() > until or page.is_closed():
                    return reading
                with suppress(Error):  # The page has moved on.
                    is_changing = await page.evaluate(_CHANGES, _QUIET_MILLISECONDS)
    except TimeoutError:
        return Reading(fault=f"the page did not answer in {_HUNG_SECONDS} s")
