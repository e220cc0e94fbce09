"""The mouse and the keyboard, aimed at an element."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gta_grader.web.browsing.live_tab import ActionFailed, LiveTab
from gta_grader.web.browsing.terms import Action
from gta_grader.web.browsing.tree import Node, options_of
from gta_grader.web.tabs import script

_KEYS = {"ctrl": "Control", "cmd": "Meta", "esc": "Escape", "return": "Enter", "del": "Delete"}
_KEYS |= {way.lower(): f"Arrow{way}" for way in ("Up", "Down", "Left", "Right")}
_KEYS |= {key.lower(): key for key in (*_KEYS.values(), "Alt", "Shift", "Tab", "Space", "Backspace", "Home", "End")}
_KEYS |= {"pageup": "PageUp", "pagedown": "PageDown"}


async def act_on(tab: LiveTab, nodes: Sequence[Node], action: Action) -> None:
    if action.name == "press" and action.target is None:
        await _press(tab, action.text)
        return
    node = next((one for one in nodes if one.id and one.id == action.target), None)
    if node is None:
        raise ActionFailed(f"there is no element {action.target} on the page")
    match action.name:
        case "click" if node.role == "option":
            await _choose(tab, node)
        case "click":
            await tab.page.mouse.click(*await _point(tab, node, await prepare(tab, node, "click")))
        case "hover":
            await tab.page.mouse.move(*await _point(tab, node, await prepare(tab, node, "hover")))
        case "fill":
            await _fill(tab, node, action)
        case "select_option":
            await _choose(tab, _option(options_of(nodes, node), action.text))
        case _:
            await prepare(tab, node, "focus")
            await _press(tab, action.text)


async def prepare(tab: LiveTab, node: Node, job: str, text: str = "") -> dict[str, Any]:
    from playwright.async_api import Error

    try:
        handle = (await tab.session.send("DOM.resolveNode", {"backendNodeId": node.backend}))["object"]["objectId"]
        call = {"functionDeclaration": script("browsing/element.js"), "arguments": [{"value": job}, {"value": text}]}
        reply = await tab.session.send("Runtime.callFunctionOn", {**call, "objectId": handle, "returnByValue": True})
    except Error:
        raise ActionFailed(f"element {node.id}: it is no longer on the page") from None
    result = "it cannot be reached" if "exceptionDetails" in reply else reply["result"].get("value")
    if not isinstance(result, dict):
        raise ActionFailed(f"element {node.id}: {result}")
    return result


async def _point(tab: LiveTab, node: Node, aim: dict[str, Any]) -> tuple[float, float]:
    left = top = 0
    if node.holder:
        box = await tab.session.send("DOM.getBoxModel", {"backendNodeId": node.holder})
        left, top = box["model"]["content"][:2]
    return left + aim["x"], top + aim["y"]


async def _fill(tab: LiveTab, node: Node, action: Action) -> None:
    keyboard, text = tab.page.keyboard, action.text
    if not (await prepare(tab, node, "fill", text)).get("done"):
        # The last character comes as a key, for pages that listen only to keys. A line break as a key would submit.
        pasted, typed = (text[:-1], text[-1:]) if text[-1:].isprintable() else (text, "")
        if pasted:
            await keyboard.insert_text(pasted)
        await (keyboard.type(typed) if text else keyboard.press("Delete"))
    if action.press_enter:
        await keyboard.press("Enter")


def _option(options: Sequence[Node], label: str) -> Node:
    for plain in (str, lambda text: " ".join(text.split()).casefold()):
        if found := next((one for one in options if plain(one.name) == plain(label)), None):
            return found
    raise ActionFailed(f"that element has no option {label!r}")


async def _choose(tab: LiveTab, option: Node) -> None:
    ready = await prepare(tab, option, "choose")
    if "x" in ready:
        await tab.page.mouse.click(*await _point(tab, option, ready))
    elif not ready.get("done"):
        await tab.page.keyboard.press("ArrowDown")
        with suppress(ActionFailed):  # The choice has replaced the page.
            await prepare(tab, option, "confirmChoice")


async def _press(tab: LiveTab, keys: str) -> None:
    from playwright.async_api import Error

    names = [_KEYS.get(key.lower(), key) for key in keys.split("+")]
    try:
        await tab.page.keyboard.press("+".join(names))
    except Error as error:
        if "Unknown key" not in error.message:
            raise
        for modifier in {"Control", "Alt", "Shift", "Meta"}.intersection(names):
            await tab.page.keyboard.up(modifier)
        raise ActionFailed(f"{keys!r} is no key, such as Enter, ArrowDown or Control+a") from None
