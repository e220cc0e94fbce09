"""A web page's text, tables and pictures."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborHTMLParser

from gta_grader.evidence.document import Document, Passage, Picture, Rendering, Source, Table
from gta_grader.evidence.mishaps import mishap
from gta_grader.evidence.readers.html import static
from gta_grader.evidence.readers.html.flow import Flow
from gta_grader.evidence.readers.html.source import source_passages
from gta_grader.evidence.readers.text import text_of
from gta_grader.model import describe
from gta_grader.runtime.browser import has_browser, missing_browser, require_browser

if TYPE_CHECKING:
    from gta_grader.evidence.readers.html.tab import Tab
    from gta_grader.evidence.steps import Step

_SCREENSHOTS = 4
_SCRIPTS = "script:not([type*=json]), [onload], [onerror]"
# Without any of these, a browser would show just what the markup says.
_BEYOND_MARKUP = (
    f"{_SCRIPTS}, style, link, [style], iframe, svg, select, dialog, [popover], [text], meta[http-equiv=refresh]"
)
_FOREIGN_ENCODING = re.compile(r"<meta[^>]+charset=[\"']?(?!utf|windows-1252|iso-8859-1\b)\w", re.IGNORECASE)


def read(source: Source) -> Document:
    return _read(source)[0]


def tables(source: Source) -> list[Table]:
    return _read(source)[1]


def pictures(source: Source, limit: int) -> list[Picture]:
    require_browser("Drawing a web page")
    from gta_grader.evidence.readers.html.tab import visit

    return visit(source, "text/html", lambda tab: tab.screenshots(limit))


def render(source: Source, steps: Sequence["Step"], selector: str | None, screenshots: bool) -> Rendering:
    """The page just as it stands after the steps: unlike `read`, this opens nothing that is closed."""
    require_browser("Drawing a web page")
    from gta_grader.evidence.readers.html.tab import visit

    async def act(tab: "Tab") -> Rendering:
        for step in steps:
            await tab.do(step)
        seen = await tab.look(selector)
        document = _document(markup, Flow(seen["events"]), _observations(tab, seen), tab.gaps)
        alerts = tuple(Passage(message, "dialog") for message in dict.fromkeys(tab.dialogs) if message)
        return Rendering(
            replace(document, passages=alerts + document.passages),
            tuple(Flow(events).text for events in seen["matches"]),
            tuple(await tab.screenshots(_SCREENSHOTS)) if screenshots else (),
        )

    markup = text_of(source)
    return visit(source, "text/html", act)


def _read(source: Source) -> tuple[Document, list[Table]]:
    markup = text_of(source)
    tree = LexborHTMLParser(markup)
    if has_browser() and (tree.css_first(_BEYOND_MARKUP) or _FOREIGN_ENCODING.search(markup, 0, 2_048)):
        from gta_grader.evidence.readers.html.tab import visit

        async def act(tab: "Tab") -> tuple[Flow, dict[str, str], tuple[str, ...]]:
            seen = await tab.look()
            flow, on_load, gaps = Flow(seen["events"]), _observations(tab, seen), tab.gaps
            if flow.hidden:
                try:
                    flow = Flow((await tab.look(explores=True))["events"])
                except Exception as fault:  # A button that hangs or leaves the page must not cost what was seen.
                    mishap(describe(fault))
            return flow, on_load, gaps

        flow, observations, gaps = visit(source, "text/html", act)
        flow.hidden += _replaced(tree, flow)
        return _document(markup, flow, observations, gaps), flow.tables
    flow, title = Flow(static.walk(tree)), tree.css_first("head > title")
    gaps = (f"its scripts were not run: {missing_browser('Running them')}",) if tree.css_first(_SCRIPTS) else ()
    return _document(markup, flow, {"title": title.text(strip=True) if title else ""}, gaps), flow.tables


def _document(markup: str, flow: Flow, observations: dict[str, str], gaps: tuple[str, ...]) -> Document:
    flow.hidden += static.comments(LexborHTMLParser(markup))
    document = flow.document("html")
    return replace(
        document,
        passages=(*document.passages, *source_passages(markup, flow.hidden)),
        properties={name: value[:300] for name, value in observations.items() if value},
        gaps=gaps,
    )


def _observations(tab: "Tab", seen: dict[str, Any]) -> dict[str, str]:
    return {
        "title": seen.get("title", ""),
        "not loaded, as the grader has no network (no fault of the work)": _listing(tab.blocked),
        "files that the page asks for but that were not delivered": _listing(tab.missing),
        "script errors, perhaps for lack of a network" if tab.blocked else "script errors": _listing(tab.errors),
    }


def _listing(items: Iterable[str]) -> str:
    return "; ".join(sorted(set(items) - {"favicon.ico"}))


def _replaced(tree: LexborHTMLParser, flow: Flow) -> list[str]:
    """What the markup says and the finished page does not. Short placeholders, such as "Loading…", are ordinary."""
    if tree.css_first(_SCRIPTS) is None:
        return []
    tree.strip_tags(["option", "canvas", "video", "audio", "iframe", "noscript"])
    found = " ".join((flow.text, *flow.hidden)).split()
    present, unspaced = set(found), "".join(found)
    written = Flow(static.walk(tree))
    lines = (line.split() for line in (*written.text.split("\n"), *written.hidden))
    absent = (words for words in lines if len(words) > 2 and not present.issuperset(words))
    return [" ".join(words) for words in absent if "".join(words) not in unspaced]
