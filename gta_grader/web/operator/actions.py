"""The actions: how each is written, when it is offered, and which are suspected of changing the site."""

import json
import re
from typing import NamedTuple

from gta_grader.web.browsing.terms import Action, Sight
from gta_grader.web.operator.settings import SearchSettings

STOP, NOTE = "stop", "note"
_IMPOSSIBLE = re.compile(r"\s*N/A\b", re.IGNORECASE)
_HARMLESS_BUTTONS = frozenset({"search", "back", "refresh", "export"})


class Signature(NamedTuple):
    """The names of the arguments that fill `Action.target` and `Action.text`."""

    target: str | None = None
    text: str | None = None


SIGNATURES = {
    "click": Signature("id"),
    "fill": Signature("id", "text"),
    "select_option": Signature("id", "option"),
    "hover": Signature("id"),
    "press": Signature("id", "key"),
    "scroll": Signature(text="direction"),
    "goto": Signature(text="url"),
    "new_tab": Signature(text="url"),
    "go_back": Signature(),
    "go_forward": Signature(),
    "tab_focus": Signature("index"),
    "tab_close": Signature(),
    NOTE: Signature(text="text"),
    STOP: Signature(text="answer"),
}


def offered(sight: Sight, settings: SearchSettings) -> list[str]:
    applies = {name: name in settings.extra_actions for name in ("go_forward", NOTE)}
    if settings.dynamic_actions:
        applies |= {
            "select_option": any(element.options for element in sight.elements.values()),
            "scroll": sight.is_too_long,
            "go_back": sight.can_go_back,
            "tab_focus": len(sight.tabs) > 1,
            "tab_close": len(sight.tabs) > 1,
        }
    return [name for name in SIGNATURES if applies.get(name, True)]


def is_on_element(action: Action) -> bool:
    return SIGNATURES[action.name].target == "id"


def arguments_of(action: Action) -> dict[str, object]:
    named = zip(SIGNATURES[action.name], (action.target, action.text), strict=True)
    arguments: dict[str, object] = {name: value for name, value in named if name}
    return arguments | {"press_enter": action.press_enter} if action.name == "fill" else arguments


def as_call(action: Action) -> str:
    """One line, which the parser reads back as the same action."""
    values = (quoted(one) if isinstance(one, str) else str(one) for one in arguments_of(action).values())
    return f"{action.name}({', '.join(values)})"


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def element_of(action: Action, sight: Sight) -> str:
    """Such as `link 'Timeline'`, since an id means nothing on another page."""
    element = sight.elements.get(action.target or 0) if is_on_element(action) else None
    return f"{element.role} {element.name[:200]!r}" if element else ""


def is_suspect(action: Action, sight: Sight) -> bool:
    """A guess before it runs. What it really sends is seen by the request gate."""
    if action.name != "click":
        return action.press_enter or (action.name == "press" and action.text.casefold().endswith("enter"))
    element = sight.elements.get(action.target or 0)
    if element is None or element.role != "button" or element.properties.keys() & {"disabled", "hasPopup"}:
        return False
    return element.name.strip().casefold() not in _HARMLESS_BUTTONS


def is_impossible(answer: str) -> bool:
    return bool(_IMPOSSIBLE.match(answer))
