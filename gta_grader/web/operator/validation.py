"""Judges an action from the page alone. Nothing is fetched, since loading a link may itself change the site."""

from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from gta_grader.web.browsing.addresses import is_within
from gta_grader.web.browsing.terms import Action, Element, Sight, Sites
from gta_grader.web.operator.actions import is_on_element, quoted
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Candidate, Node, Proposal

_OPTIONS_SHOWN = 30


def repaired(action: Action, sight: Sight) -> Action:
    """Mends what can have only one meaning."""
    element = sight.elements.get(action.target or 0)
    if action.name == "fill" and element and "multiline" in element.properties:
        return replace(action, press_enter=False)
    if action.name == "scroll":
        return replace(action, text=action.text.strip().lower())
    if action.name in ("goto", "new_tab") and action.text.startswith("/") and _scheme(action.text) is not None:
        return replace(action, text=urljoin(sight.url, action.text))
    return action


def objection(action: Action, node: Node, sites: Sites, settings: SearchSettings) -> str | None:
    """Why it cannot work, in words for the model."""
    sight = node.sight
    if node.run_of(action) >= settings.repeats:
        return f"you have done exactly this {settings.repeats} times in a row; do something else"
    if is_on_element(action):
        element = sight.elements.get(action.target or 0)
        return _element_objection(action, element, sites) if element else "no element on this page has that id"
    if action.name == "scroll" and action.text not in sight.room:
        return f"the page can scroll only {' or '.join(sight.room)}" if sight.room else "the page cannot scroll"
    if action.name == "tab_focus" and not 0 <= (action.target or 0) < len(sight.tabs):
        return f"the tabs are numbered from 0 to {len(sight.tabs) - 1}"
    if action.name in ("goto", "new_tab") and not is_within(sites, action.text):
        return f"the URL must be a whole address on {' or '.join(sites.addresses)}"
    return None


def _element_objection(action: Action, element: Element, sites: Sites) -> str | None:
    if action.name != "hover" and "disabled" in element.properties:
        return "that element is disabled"
    if action.name == "fill" and "readonly" in element.properties:
        return "that field is read-only; click it, or look for another control that sets it"
    if action.name == "select_option" and action.text not in element.options:
        listed = ", ".join(map(quoted, element.options[:_OPTIONS_SHOWN]))
        return f"that element's options include {listed}, but not this" if listed else "that element has no options"
    if action.name == "click" and _scheme(element.url) in ("http", "https") and not is_within(sites, element.url):
        return "that link leads outside the task's sites"
    return None


def _scheme(url: str) -> str | None:
    try:
        return urlsplit(url).scheme
    except ValueError:
        return None


def hint(taken: Candidate, error: str, settings: SearchSettings) -> str:
    """What the model is told of an action that has run."""
    action, origin = taken.action, taken.origin
    element = origin.sight.elements.get(action.target or 0)
    if origin.run_of(action) + 1 >= settings.repeats > 1:
        return f"That was the same action {settings.repeats} times in a row. Try another way. {error}".strip()
    if error and action.name == "click" and element and element.role == "option":
        return "An option cannot be clicked. Use select_option on the list that holds it."
    return error


def recovery(node: Node, sites: Sites) -> Proposal | None:
    """The way out of an error page or another site, which needs no model."""
    sight = node.sight
    if not node.came_by or not (sight.is_error_page or not is_within(sites, sight.url)):
        return None
    summary = f"{sight.url} is an error page, or outside the task's sites."
    if len(sight.tabs) > len(node.came_by.origin.sight.tabs):
        return Proposal(Action("tab_close"), "Close the tab that led nowhere.", summary)
    return Proposal(Action("go_back"), "Leave the page that led nowhere.", summary) if sight.can_go_back else None
