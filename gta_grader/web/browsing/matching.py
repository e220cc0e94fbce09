"""Tells whether a page is the one that was seen before, and finds an element on it again."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from gta_grader.web.browsing.terms import INPUTS, Action, Mark, Sight
from gta_grader.web.browsing.tree import FIELDS, TEXT, Node, below, name_of

_ITEMS = ("row", "listitem", "article")
_CLOCK = re.compile(r"\b\d\d?:\d\d(?::\d\d)?\b|\b(?:\d+|an?) (?:second|minute|hour)s?\b")
_INCIDENTAL = re.compile(r"^\t*(?:\[\d+\] )?|, focused$|, (?:dialog|download|unsent)=['\"].*")
_ESSENTIAL = re.compile(r"heading |dialog\b|.*, (?:value=|checked|selected|pressed|expanded)")
# Such as a notice that shows only once.
_SHARE_THAT_MAY_GO = 0.1


class Mismatch(Exception):
    """Says how the live page differs."""


def marks(nodes: Sequence[Node]) -> tuple[Mark, ...]:
    """For each node with an id."""
    # For each node: the hash of its line of ancestors, its nearest item and its form.
    around: dict[Node | None, tuple[int, Node | None, Node | None]] = {None: (0, None, None)}
    fields: dict[Node | None, int] = {}
    found = []
    text_before = ""
    for node in nodes:
        if node.role == TEXT:
            text_before = node.name
            continue
        line, item, form = around[node.parent]
        # A title often counts unread messages, and a bare wrapper comes and goes with its listeners.
        if node.role != "RootWebArea" and (node.role != "generic" or node.id):
            line = hash((line, node.role, _timeless(name_of(nodes, node) if node.id else node.name)))
        around[node] = line, node if node.role in _ITEMS else item, node if node.role == "form" else form
        if node.role in FIELDS and (node.role != "option" or "selected" in node.properties):
            fields[form] = hash((fields.get(form), _state(node)))
        if node.id:
            found.append((node, text_before))
        elif node.name:
            text_before = node.name

    @cache
    def text_of(item: Node) -> int:
        return hash(tuple(_timeless(one.name) for one in below(nodes, item)))

    likes = Counter(around[node][0] for node, _ in found)
    result = []
    for node, before in found:
        place, item, form = around[node]
        beside = text_of(item) if item else hash(_timeless(before)) if likes[place] > 1 else 0
        # A field that belongs to no form has no bearing on a link.
        others = fields.get(form) if form or not node.url else None
        result.append(Mark(place, beside, hash((others, *map(_state, nodes[node.position : node.end])))))
    return tuple(result)


def _state(node: Node) -> int:
    properties = tuple(one for one in node.properties.items() if one[0] != "focused")
    return hash((node.role, _timeless(node.name), node.value, node.url, properties))


def _timeless(text: str) -> str:
    return _CLOCK.sub("", text)


def carry_over(action: Action, stored: Sight, live: Sight, *, compare: bool) -> Action:
    """The action with its element's id on the live page. Raises Mismatch."""
    if compare:
        _compare_tabs(stored, live)
    if action.name in INPUTS and action.target is not None:
        return replace(action, target=_find(action.target, stored, live, compare=compare))
    if compare and action.name in ("stop", "press"):
        _compare_text(stored, live)
    return action


def _compare_tabs(stored: Sight, live: Sight) -> None:
    if live.url != stored.url:
        raise Mismatch(f"the page is {live.url}, not {stored.url}")
    if (live.active, [tab.url for tab in live.tabs]) != (stored.active, [tab.url for tab in stored.tabs]):
        raise Mismatch("the open tabs differ")
    if live.snapshot.edits != stored.snapshot.edits:
        raise Mismatch("a field has another value")


def _find(target: int, stored: Sight, live: Sight, *, compare: bool) -> int:
    if target not in stored.elements:
        raise Mismatch(f"there was no element {target}")
    wanted, element = stored.snapshot.marks[target - 1], stored.elements[target]
    what = f"{element.role} {element.name!r}"

    def likes(sight: Sight) -> list[int]:
        same_place = (one for one in enumerate(sight.snapshot.marks, start=1) if one[1].place == wanted.place)
        return [number for number, mark in same_place if not compare or mark.beside == wanted.beside]

    before, now = likes(stored), likes(live)
    if before.index(target) >= len(now) or (compare and len(now) != len(before)):
        raise Mismatch(f"{what} is not where it was")
    found = now[before.index(target)]
    if compare and live.snapshot.marks[found - 1].state != wanted.state:
        raise Mismatch(f"{what}, or a field of its form, has changed")
    return found


def _compare_text(stored: Sight, live: Sight) -> None:
    """With no element to go by, the page must still say what it said. It may say more."""
    before = Counter(_plain_lines(stored))
    gone = before - Counter(_plain_lines(live))
    essential = next((line for line in gone if _ESSENTIAL.match(line)), None)
    if essential or gone.total() > _SHARE_THAT_MAY_GO * before.total():
        raise Mismatch(f"the page no longer shows {(essential or next(iter(gone)))[:200]}")


def _plain_lines(sight: Sight) -> Iterable[str]:
    return (_timeless(_INCIDENTAL.sub("", line)) for line in sight.text.split("\n"))
