"""A check of a native rubric may be pasted from a WebArena config, which nests some keys and adds notes."""

from typing import Any

from gta_grader.model.webarena.tasks import PROGRAM_HTML, STRING_MATCH, URL_MATCH
from gta_grader.suites.data_file import Route
from gta_grader.suites.validation import Fault, Invalid

# By check: the keys whose content is the check's own, outermost first, and those that decide nothing.
WRAPPERS = {STRING_MATCH: ("reference_answers",), PROGRAM_HTML: (PROGRAM_HTML, "required_contents")}
NOTES = {STRING_MATCH: ("string_note", "reference_answer_raw_annotation"), URL_MATCH: ("url_note",)}
URL_RULE = "GOLD in PRED"


def unwrapped(check: dict[str, Any]) -> tuple[dict[str, Any], dict[str | int, Route]]:
    """The check's own keys, and the way to the mapping in which each stood. Raises Invalid."""
    kind = check["type"]
    if kind == URL_MATCH and check.get("url_note") not in (None, "", URL_RULE):
        raise Invalid([Fault(("url_note",), f"url_note can only be {URL_RULE!r}")])
    flat = {key: value for key, value in check.items() if key not in NOTES.get(kind, ())}
    homes: dict[str | int, Route] = {}
    for wrapper in filter(flat.__contains__, WRAPPERS.get(kind, ())):
        route, inner = (*homes.get(wrapper, ()), wrapper), flat.pop(wrapper)
        if isinstance(inner, list) and len(inner) == 1:
            route, inner = (*route, 0), inner[0]
        if not isinstance(inner, dict):
            raise Invalid([Fault(route, f"{wrapper} must be one mapping; give each target a leaf of its own")])
        if twice := next(filter(flat.__contains__, inner), None):
            raise Invalid([Fault((*route, twice), f"{twice} is given both beside {wrapper} and inside it")])
        flat |= inner
        homes |= dict.fromkeys(inner, route)
    if kind in WRAPPERS and "fuzzy_match" in flat:
        problem = "fuzzy_match needs a judge: write each item as the `reference` of a leaf with no check"
        raise Invalid([Fault((*homes.get("fuzzy_match", ()), "fuzzy_match"), problem)])
    return flat, homes
