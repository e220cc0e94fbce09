"""Reads the open tabs into a Sight."""

import asyncio
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from gta_grader.web.browsing import tree
from gta_grader.web.browsing.live_tab import LiveTab
from gta_grader.web.browsing.matching import marks
from gta_grader.web.browsing.terms import Sight, Snapshot, Tab
from gta_grader.web.browsing.tree import Node, RawNode
from gta_grader.web.tabs import script

LONGEST_TEXT = 80_000
_MOST_ELEMENTS = 60_000
_LONGEST_IN_WINDOW = 2_000
_LONGEST_ERROR_PAGE = 3_000
# For sites that report an error with the status 200.
_ERROR_TITLE = re.compile(
    r"^\t*(?:RootWebArea|heading) '(?:error )?(?:40[0134]|50[0234])\W+"
    r"(?:(?:page )?not found|forbidden|unauthorized|bad request|internal server|bad gateway|service|gateway)",
    re.IGNORECASE | re.MULTILINE,
)
_CLICKS = frozenset({"click", "mousedown", "mouseup", "pointerdown", "mouseover", "mouseenter"})


async def look(tabs: Sequence[LiveTab], active: LiveTab) -> tuple[Sight, list[Node]]:
    """With all nodes of the active tab, in the window or not."""
    page, document, histories = await asyncio.gather(
        view(active), _document_handle(active), asyncio.gather(*(tab.history() for tab in tabs))
    )
    if page["size"] > _MOST_ELEMENTS:
        page["failed"] = True
        nodes = [Node("RootWebArea", f"This page has over {_MOST_ELEMENTS:,} elements, too many to read", None, 0, 0)]
    else:
        nodes = tree.flatten(*await asyncio.gather(_documents(active), _listening(active, document)))
    shown = nodes
    text = tree.render(nodes, active.notices)
    if is_too_long := len(text) >= LONGEST_TEXT:
        shown = await _in_window(active, nodes)
        text = tree.render(shown, active.notices)
        if len(text) > LONGEST_TEXT:
            text = text[:LONGEST_TEXT].rpartition("\n")[0]
            last = max(map(int, re.findall(r"^\t*\[(\d+)\]", text, re.MULTILINE)), default=0)
            shown = [node for node in shown if node.id <= last]
    earlier = tuple(
        (*tab.earlier, *(entry["url"] for entry in entries[:position]))
        for tab, (entries, position) in zip(tabs, histories, strict=True)
    )
    is_short = len(text) <= _LONGEST_ERROR_PAGE and not is_too_long
    sight = Sight(
        tabs=tuple(Tab(" ".join(entries[at]["title"].split()), entries[at]["url"]) for entries, at in histories),
        active=tabs.index(active),
        text=text,
        elements={node.id: tree.element(nodes, node) for node in shown if node.id},
        is_too_long=is_too_long,
        room=tuple(page["room"]),
        can_go_back=bool(earlier[tabs.index(active)]),
        is_error_page=page["failed"] or (is_short and (page["status"] >= 400 or bool(_ERROR_TITLE.search(text)))),
        snapshot=Snapshot(
            marks=marks(nodes),
            edits=hash(page["edits"]),
            scroll=page["scroll"],
            loaded_at=page["loadedAt"],
            earlier=earlier,
        ),
    )
    active.notices.clear()
    return sight, nodes


async def view(tab: LiveTab, **scroll: int) -> dict[str, Any]:
    """Scrolls `by` some windows or `to` a position, if asked. A page that breaks the script has the defaults."""
    found = await tab.evaluate(f"({script('browsing/view.js')})({json.dumps(scroll)})")
    return {"scroll": 0, "room": (), "edits": "", "loadedAt": 0, "size": 0, "status": 0, "failed": False} | (
        found or {}
    )


async def _documents(tab: LiveTab) -> dict[int, list[RawNode]]:
    from playwright.async_api import Error

    documents = {0: (await tab.session.send("Accessibility.getFullAXTree"))["nodes"]}

    async def add(frame: dict[str, str]) -> None:
        with suppress(Error):  # It has just been removed.
            holder = (await tab.session.send("DOM.getFrameOwner", frame))["backendNodeId"]
            documents[holder] = (await tab.session.send("Accessibility.getFullAXTree", frame))["nodes"]

    if len(tab.page.frames) > 1:
        await asyncio.gather(*(add({"frameId": frame}) for frame in await tab.inner_frames()))
    return documents


async def _document_handle(tab: LiveTab) -> str:
    # With no group, Chromium does not describe each listener's function.
    return str((await tab.session.send("Runtime.evaluate", {"expression": "document"}))["result"]["objectId"])


async def _listening(tab: LiveTab, document: str) -> set[int]:
    """The DOM nodes that listen to the mouse. Many pages make a button of a plain `span` that way."""
    found = await tab.session.send("DOMDebugger.getEventListeners", {"objectId": document, "depth": -1, "pierce": True})
    return {one.get("backendNodeId") for one in found["listeners"] if one["type"] in _CLICKS}


async def _in_window(tab: LiveTab, nodes: Sequence[Node]) -> list[Node]:
    """The nodes in the window, with their ancestors. Of a long text, only the lines in the window."""
    snapshot = await tab.session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
    document = snapshot["documents"][0]
    layout, boxes, backends = document["layout"], document["textBoxes"], document["nodes"]["backendNodeId"]
    top: float = document["scrollOffsetY"]
    bottom: float = top + await tab.evaluate("innerHeight")

    def is_seen(bounds: Sequence[float]) -> bool:
        return bounds[1] < bottom and bounds[1] + bounds[3] > top

    @cache
    def units(text: int) -> bytes:
        """Positions in a text count UTF-16 units."""
        return str(snapshot["strings"][text]).encode("utf-16-le", "surrogatepass")

    seen = {backends[at]: is_seen(bounds) for at, bounds in zip(layout["nodeIndex"], layout["bounds"], strict=True)}
    lines: dict[int, list[str]] = {}
    for at, bounds, start, length in zip(*map(boxes.get, ("layoutIndex", "bounds", "start", "length")), strict=True):
        if is_seen(bounds) and layout["text"][at] >= 0:
            line = units(layout["text"][at])[2 * start : 2 * (start + length)].decode("utf-16-le", "replace")
            lines.setdefault(backends[layout["nodeIndex"][at]], []).append(line.rstrip())

    kept = {nodes[0]}
    is_inside: dict[Node | None, bool] = {}
    for node in nodes:
        # What has no box of its own here, such as an option or a frame's content, goes with its parent.
        is_inside[node] = seen.get(node.backend, is_inside.get(node.parent, False) and node.depth > 1)
        above: Node | None = node
        while is_inside[node] and above and above not in kept:
            kept.add(above)
            above = above.parent

    def shortened(node: Node) -> Node:
        if max(len(node.name), len(node.value)) <= _LONGEST_IN_WINDOW:
            return node
        name = (
            "\n".join(filter(None, lines.get(node.backend, ())))[: LONGEST_TEXT // 4] or node.name[:_LONGEST_IN_WINDOW]
        )
        return replace(node, name=name, value=node.value[:_LONGEST_IN_WINDOW])

    return [shortened(node) for node in nodes if node in kept]
