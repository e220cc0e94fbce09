"""A page's fields as far as its markup tells, for grading answers that came with no word from a browser."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gta_grader.evidence.readers.html.static import rule_styles
from gta_grader.evidence.styles import declarations
from gta_grader.model.forms.scoring import NOT_FIELDS
from gta_grader.model.forms.state import UNKNOWN, Field, Value

CONTROL = re.compile(
    r"(?:<|createElement\(.)(input|select|textarea)\b(?:[^<>]{0,300}?\btype\W{1,4}(\w+))?", re.IGNORECASE
)
# What Bootstrap and Tachyons hide.
_HIDDEN_BY_CLASS = "[hidden], .d-none, .hidden, .hide, .dn, .collapse:not(.show):not(.in), .tab-pane:not(.active)"


class Markup(NamedTuple):
    fields: dict[str, Field]
    # The kind of the controls that its scripts make: UNKNOWN if they make several, None if none.
    scripted: str | None
    has_scripts: bool


def read_markup(html: str) -> Markup:
    tree = LexborHTMLParser(html)
    styles = {node.mem_id: {"display": "none"} for node in tree.css(_HIDDEN_BY_CLASS)}
    for node_id, style in rule_styles(tree).items():
        styles[node_id] = styles.get(node_id, {}) | style

    def is_shown(node: LexborNode) -> bool:
        found = (styles.get(one.mem_id, {}) | declarations(one.attributes) for one in _with_ancestors(node))
        return not any(style.get("display") == "none" or style.get("visibility") == "hidden" for style in found)

    groups: dict[str, list[LexborNode]] = {}
    for node in tree.css("input[name], select[name], textarea[name]"):
        groups.setdefault(node.attributes["name"] or "", []).append(node)
    fields = {}
    for name, nodes in groups.items():
        first = nodes[0]
        kind = (first.attributes.get("type") or "text").lower() if first.tag == "input" else first.tag or ""
        fields[name] = Field(kind, _initial(kind, nodes), kind != "hidden" and any(map(is_shown, nodes)))
    made = {_kind_made(found) for script in tree.css("script") for found in CONTROL.finditer(script.text())}
    made -= set(NOT_FIELDS)
    return Markup(fields, UNKNOWN if len(made) > 1 else next(iter(made), None), bool(tree.css("script")))


def _kind_made(control: re.Match[str]) -> str:
    tag = control[1].lower()
    return (control[2] or UNKNOWN).lower() if tag == "input" else tag


def _with_ancestors(node: LexborNode | None) -> Iterator[LexborNode]:
    while node is not None and node.is_element_node:
        yield node
        node = node.parent


def _initial(kind: str, nodes: Sequence[LexborNode]) -> Value:
    first, given = nodes[0], nodes[0].attributes
    if kind in ("radio", "checkbox"):
        ticked = [node.attributes.get("value") or "on" for node in nodes if "checked" in node.attributes]
        return ticked if kind == "checkbox" else "".join(ticked[-1:])
    if kind == "select":
        options = first.css("option[selected]")[-1:] or first.css("option")[:1]
        return "".join(option.attributes.get("value", option.text().strip()) or "" for option in options)
    if kind == "range" and not given.get("value"):
        with suppress(ValueError):
            return f"{(float(given.get('min') or 0) + float(given.get('max') or 100)) / 2:g}"
    return first.text() if kind == "textarea" else given.get("value") or ""
