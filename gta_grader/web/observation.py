"""What an agent can see of a page."""

from typing import TYPE_CHECKING

from gta_grader.web.tabs import script

if TYPE_CHECKING:
    from playwright.async_api import Page

# Characters. A question stands before its field, and only a label after it.
_BEFORE, _AFTER = 2_000, 200


async def full_html(page: "Page") -> str:
    """The live document, with its scripts, styles and hidden parts."""
    return await page.content()


async def visible_html(page: "Page") -> str:
    """What is displayed, with the fields' present values."""
    return str(await page.evaluate(script("outline.js"), [None, 0, 0]))


async def relevant_html(page: "Page", name: str) -> str:
    """The part of `visible_html` around a field."""
    return str(await page.evaluate(script("outline.js"), [name, _BEFORE, _AFTER]))


async def accessibility_tree(page: "Page") -> str:
    return await page.locator("body").aria_snapshot()


async def screenshot(page: "Page", *, whole: bool = False) -> bytes:
    """A PNG of the window, or of the whole page."""
    return await page.screenshot(full_page=whole, animations="disabled")
