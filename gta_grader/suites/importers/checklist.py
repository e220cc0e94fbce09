"""A plain checklist as an outline of items with points, whichever kind of file it was kept in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import fsum, isclose
from pathlib import Path

from gta_grader.checks.language.numerals import Numerals
from gta_grader.checks.language.phrases import plain
from gta_grader.model import InputError
from gta_grader.suites.data_file import Route
from gta_grader.suites.importers.trees import Data, add_imported, yes_or_no
from gta_grader.suites.suite import Suite

UNITS = r"(?:points?|pts?\.?|marks?|punkte?|puntos?|分)"
_UNIT = re.compile(rf"(?:{UNITS}|%)\Z", re.IGNORECASE)
_TOTAL = re.compile(
    r"(?:(?:(?:grand|overall|section|sub)[ -]?)?totals?|sum|summe|gesamt|合计|总计|总分|max(?:imum|\.)?(?= ))"
    r"(?: (?:points?|score|marks?|weight|possible|available))*(?: ?\(.*\))?"
    rf"(?:\W+\d{{1,3}}(?:[.,]\d\d?)?(?: ?/ ?\d+)?\W*(?:{UNITS}(?: possible| available)?)?)?",
    re.IGNORECASE,
)
_PENALTY = re.compile(r"(?:point )?(?:penalt(?:y|ies)|deductions?|abzug|abzüge|扣分项?)", re.IGNORECASE)
_GOAL = re.compile(r"(?:goal|prompt|task|assignment|brief|instructions?|objective)\b", re.IGNORECASE)
_MOST_POINTS = 10**9
_MOST_NAMED = 20


@dataclass(slots=True)
class Item:
    """A section if it has `items`, otherwise a criterion."""

    text: str
    place: str
    points: float | None = None
    items: list["Item"] = field(default_factory=list)
    # Further keys of its checkpoint.
    keys: Data = field(default_factory=dict)
    is_heading: bool = False


@dataclass(slots=True)
class Checklist:
    place: str
    name: str = ""
    goal: str = ""
    items: list[Item] = field(default_factory=list)
    omitted: list[str] = field(default_factory=list)


def is_total(text: str, section: str = "") -> bool:
    """`Total`, `Subtotal: 10 points` or `Content total`, but not `Total: 412,900` or `Max 2 pages`."""
    words = " ".join(text.casefold().split())
    if section:
        words = re.sub(rf"(?:\b(?:for|of) )?(?<!\w){re.escape(section.casefold())}(?!\w)", "", words)
    return bool(_TOTAL.fullmatch(words.strip(" *_:=-–")))


def names_the_goal(label: str) -> bool:
    return bool(_GOAL.fullmatch(label.strip(" *_:")))


def require_sign(label: str, points: float | None, place: str) -> None:
    """Under `Deductions` people leave out the minus sign, but in a checklist on taxes they mean none."""
    if _PENALTY.fullmatch(label.strip(" *_:")) and (points is None or points > 0):
        raise InputError(
            f"{place}: is marked {label!r}, but would earn points; give a fault negative points, or use another word"
        )


def walk(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        yield from walk(item.items)


def points_of(text: str, place: str, numerals: Numerals) -> float:
    found = numerals.whole(_UNIT.sub("", plain(text).strip()).rstrip())
    if not found:
        raise InputError(f"{place}: the points must be a number, not {text[:60]!r}")
    if found[0].doubt:
        raise InputError(
            f"{place}: the points {text!r} may have a decimal or a thousands mark; write them without doubt"
        )
    if abs(found[0].values[0]) > _MOST_POINTS:
        raise InputError(f"{place}: the points {text!r} are past the limit of {_MOST_POINTS:,}")
    return found[0].values[0]


def add_checklists(checklists: Sequence[Checklist], name: str, folder: Path, suite: Suite) -> None:
    for checklist in checklists:
        _add(checklist, checklist.name or name, folder, suite)


def _add(checklist: Checklist, name: str, folder: Path, suite: Suite) -> None:
    items = list(walk(checklist.items))
    unpriced = list(_unpriced(checklist.items)) if any(item.points is not None for item in items) else []
    for item in items:
        label, colon, _ = item.text.partition(":")
        for leaf in (one for one in walk([item]) if (colon or item.items) and not (one.items or one.is_heading)):
            require_sign(label, leaf.points, leaf.place)
    parts = list(_checkpoints(checklist.items, "", checklist.omitted, {item.keys.get("id") for item in items}))
    places = dict(_take_places(parts, ()))

    def where(route: Route) -> str:
        return next((places[route[:end]] for end in range(len(route), 0, -1) if route[:end] in places), checklist.place)

    goal = checklist.goal or f"Deliver the work that the checklist {name!r} describes."
    task = {"id": name, "goal": goal, "scoring": "checklist", "checkpoints": parts}
    add_imported(suite, task, folder, where, checklist.omitted)
    for item in unpriced[:_MOST_NAMED]:
        suite.remark(name, f"{item.text[:60]!r} states no points, so it counts 1", lambda _: item.place)  # noqa: B023
    if more := unpriced[_MOST_NAMED:]:
        suite.remark(name, f"{len(more):,} more criteria state no points, so each counts 1", lambda _: more[0].place)


def _unpriced(items: Sequence[Item], *, share_points: bool = False) -> Iterator[Item]:
    """Criteria with no points, unless all of a section's share the points that it states."""
    share_points = share_points and all(item.points is None for item in items)
    for item in items:
        if item.items:
            yield from _unpriced(item.items, share_points=share_points or item.points is not None)
        elif item.points is None and not (item.is_heading or share_points):
            yield item


def _checkpoints(items: Sequence[Item], prefix: str, omitted: list[str], given_ids: set[str | None]) -> Iterator[Data]:
    for number, item in enumerate(items, start=1):
        name = f"{prefix}{number}"
        own = {"id": f"section-{name}" if item.items and name in given_ids else name, "place": item.place} | item.keys
        if not item.items and item.is_heading:
            omitted.append(f"the heading {item.text!r}, which has no criteria below it")
        elif not item.items:
            yield yes_or_no("", item.text, 1 if item.points is None else item.points) | own
        else:
            yield from _section(item, own, list(_checkpoints(item.items, f"{name}.", omitted, given_ids)))


def _section(item: Item, own: Data, parts: list[Data]) -> Iterator[Data]:
    """Points count alike in every section, unless a section states a weight that is not their sum."""
    total = fsum(part["weight"] for part in parts if part["weight"] > 0)
    group = {"requirement": item.text, **own, "weight": total}
    if total and item.points is not None and not isclose(item.points, total):
        yield group | {"weight": item.points, "checkpoints": parts}
        return
    # A group's score stops at 0, so a penalty moves out of it to cost its full points.
    if credits := [part for part in parts if part["weight"] >= 0]:
        yield group | {"checkpoints": credits}
    yield from (part for part in parts if part["weight"] < 0)


def _take_places(parts: list[Data], route: Route) -> Iterator[tuple[Route, str]]:
    for index, part in enumerate(parts):
        yield (*route, "checkpoints", index), part.pop("place")
        yield from _take_places(part.get("checkpoints", []), (*route, "checkpoints", index))
