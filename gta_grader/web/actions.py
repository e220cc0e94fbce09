"""TurkingBench's action library, under its own names. Names and values reach the page as data, never as code."""

import asyncio
import json
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gta_grader.web import libraries, observation
from gta_grader.web.tabs import VIEWPORT

if TYPE_CHECKING:
    from playwright.async_api import Locator, Page

# What a model is offered.
FILLS = ("modify_text", "modify_radio", "modify_checkbox", "modify_select", "modify_range")
_WAIT_MS = 10_000


class Fill(NamedTuple):
    action: str
    name: str
    # Checkbox values are joined by `|`.
    value: str


class ActionFailed(Exception):
    """The agent's failure, such as a value that is not on offer."""


def action_for(kind: str) -> str:
    return name if (name := f"modify_{kind}") in FILLS else "modify_text"


async def call(page: "Page", expression: str, given: object = None) -> Any:
    """Runs our own `expression` on `given`. As JSON text both ways, which costs far less than Playwright's own form."""
    wrapped = f"async text => {{ const given = JSON.parse(text); return JSON.stringify(await ({expression}), %s) }}"
    # Half a surrogate pair could be neither stored nor sent.
    mend = "(_, value) => typeof value === 'string' ? value.toWellFormed() : value"
    return json.loads(await page.evaluate(wrapped.replace("%s", mend), json.dumps(given)))


def as_data(fills: Sequence[Fill]) -> list[tuple[str, str, str]]:
    return [(action.removeprefix("modify_"), name, value) for action, name, value in fills]


class Actions:
    def __init__(self, page: "Page") -> None:
        self._page = page

    async def modify_text(self, name: str, value: str) -> None:
        await self._fill(Fill("modify_text", name, value))

    async def modify_radio(self, name: str, value: str) -> None:
        await self._fill(Fill("modify_radio", name, value))

    async def modify_checkbox(self, name: str, value: str) -> None:
        await self._fill(Fill("modify_checkbox", name, value))

    async def modify_select(self, name: str, value: str) -> None:
        await self._fill(Fill("modify_select", name, value))

    async def modify_range(self, name: str, value: str) -> None:
        await self._fill(Fill("modify_range", name, value))

    async def scroll_to_element(self, name: str) -> None:
        centre = (
            "element => (gtaPage.handleOf(element) ?? element).scrollIntoView({block: 'center', behavior: 'instant'})"
        )
        await self._element(name).evaluate(centre, timeout=_WAIT_MS)

    async def wait_for_element(self, name: str) -> None:
        await self._element(name).wait_for(state="attached", timeout=_WAIT_MS)

    async def maximize_window(self) -> None:
        await self._page.set_viewport_size(VIEWPORT)

    async def get_html(self) -> str:
        return await observation.full_html(self._page)

    async def take_screenshot(self) -> bytes:
        return await observation.screenshot(self._page)

    async def take_full_screenshot(self) -> bytes:
        return await observation.screenshot(self._page, whole=True)

    async def take_page_screenshots(self) -> list[bytes]:
        """One for each screen of the page."""
        width, step, height = await call(self._page, "[innerWidth, innerHeight, document.documentElement.scrollHeight]")
        return [
            await self._page.screenshot(full_page=True, clip={"x": 0, "y": n * step, "width": width, "height": step})
            for n in range(ceil(height / step))
        ]

    async def take_element_screenshot(self, name: str) -> bytes:
        return await self._element(name).screenshot(timeout=_WAIT_MS)

    async def take_element_screenshot_with_border(self, name: str) -> bytes:
        """The window, with the field centred and boxed in red."""
        await self.scroll_to_element(name)
        boxed = f"{_selector(name)}, label:has({_selector(name)})"  # A styled button shows only its label.
        return await self._page.screenshot(style=f"{boxed} {{ outline: 3px solid red !important }}")

    async def capture_screen(self, file: Path) -> None:
        file.write_bytes(await self.take_screenshot())

    async def execute_js_command(self, code: str) -> Any:
        """For an agent's own code. No model's reply can reach it."""
        return await self._page.evaluate(code)

    async def load_jquery(self) -> None:
        if not await self._page.evaluate("'jQuery' in window"):
            await self._page.add_script_tag(
                content=(await asyncio.to_thread(libraries.read, libraries.JQUERY)).decode()
            )

    async def click_percentage(self, x: float, y: float) -> None:
        """From 0 to 100, of the window's width and height."""
        size = self._page.viewport_size or VIEWPORT
        await self._page.mouse.click(size["width"] * x / 100, size["height"] * y / 100)

    async def keyboard_type(self, text: str) -> None:
        await self._page.keyboard.type(text)

    async def _fill(self, fill: Fill) -> None:
        if cause := await call(self._page, "gtaPage.act(given)", as_data([fill])[0]):
            raise ActionFailed(f"{fill.name}: {cause}")

    def _element(self, name: str) -> "Locator":
        return self._page.locator(f"css={_selector(name)}").first


def _selector(name: str) -> str:
    escaped = "".join(letter if letter.isalnum() else f"\\{ord(letter):06x}" for letter in name)
    return f'[name="{escaped}"]'
