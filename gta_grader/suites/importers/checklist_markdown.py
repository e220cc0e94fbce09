"""A checklist kept as Markdown: boxes, bullets or tables, under headings and nested."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from gta_grader.checks.language.numerals import Numerals
from gta_grader.evidence.readers.markdown import pipe_tables
from gta_grader.suites.importers.checklist import UNITS, Checklist, Item, is_total, names_the_goal, points_of, walk
from gta_grader.suites.importers.checklist_columns import find_header
from gta_grader.suites.importers.checklist_table import read_table
from gta_grader.suites.importers.markdown_lines import BULLET, Line, lines_of, text_of

_NUMBER = r"[-+−–]?\d[\d.,]{0,15}"
_MINUS = re.compile(r"(?:minus|deduct|lose) ", re.IGNORECASE)
_AT_MOST = re.compile(r"(?:up to|max(?:imum|\.)?|worth) |(?<![\d.,])0 ?(?:[-–]|to) ?", re.IGNORECASE)
_AMOUNT = (
    rf"(?:(?:weight|{UNITS})\s?[:=]?\s?{_NUMBER}\s?%?|(?:{_MINUS.pattern}|{_AT_MOST.pattern})?{_NUMBER}\s?{UNITS})"
)
# "(3 points)" and "[+2]" leave no doubt, while "(3)" and "(12%)" may be part of the sentence.
_PLAIN, _BARE = (
    re.compile(
        rf"^[*_]{{0,2}}[(\[]({inside})[)\]][*_]{{0,2}}:?|[*_]{{0,2}}[(\[]({inside})[)\]][*_]{{0,2}}[.:]?${more}", re.I
    )
    for inside, more in (
        (
            rf"{_AMOUNT}|[-+−–]\d[\d.,]{{0,15}}",
            rf"|(?:\s[-–—|]|:)\s[*_]{{0,2}}({_AMOUNT})[*_]{{0,2}}\.?$|^({_AMOUNT})(?::|\s[-–—]\s)",
        ),
        (r"\d{1,3}(?:[.,]\d+)?\s?%?", ""),
    )
)
_TASK_HEADING = re.compile(r"task(?: ?: ?| (?=\S*\d))(?P<name>[^:]+)(?::.*)?", re.IGNORECASE)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_BOLD_LINE = re.compile(r"(\*\*|__)([^*_]+)\1:?((?: ?\(.*\))?)")
_BELOW_HEADINGS = 7


def read_markdown(text: str, path: Path) -> list[Checklist]:
    """Raises InputError."""
    lines = list(lines_of(_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)))
    starts = [index for index, line in enumerate(lines) if line.level and _TASK_HEADING.fullmatch(line.text)]
    if len(starts) < 2:
        return _Outline(lines, path).checklists()
    shared = text_of([line for line in lines[: starts[0]] if not line.level])
    checklists = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        heading = _TASK_HEADING.fullmatch(lines[start].text)
        assert heading
        for checklist in _Outline(lines[start:end], path).checklists():
            checklist.name = checklist.name or heading["name"].strip()
            checklist.omitted += ["the text above the first task"] if shared else []
            checklists.append(checklist)
    return checklists


def has_boxes(text: str) -> bool:
    return any(_is_box(line) for line in lines_of(text))


def _is_box(line: Line) -> bool:
    bullet = None if line.is_code or line.level else BULLET.match(line.text)
    return bool(bullet and (bullet["box"] or bullet["bare"] is not None))


@dataclass(slots=True)
class _Open:
    """An item that later lines may belong to. `depth` is a heading's level, or past that by a bullet's indent."""

    depth: int
    item: Item


class _Outline:
    def __init__(self, lines: list[Line], path: Path) -> None:
        self._path = path
        self._whole = Checklist(f"{path}:{lines[0].number if lines else 1}")
        self._of_tables: list[Checklist] = []
        self._open: list[_Open] = []
        self._stated, self._lines = _part_goal(lines)
        self._boxes_only = any(map(_is_box, self._lines))
        self._position = {line.number: index for index, line in enumerate(self._lines)}
        self._preface: list[Line] = []
        self._has_begun = False

    def checklists(self) -> list[Checklist]:
        for is_table, group in groupby(self._lines, lambda line: "|" in line.text and _is_prose(line)):
            lines = list(group)
            if not (is_table and self._add_table(lines)):
                for line in lines:
                    self._add_line(line)
        whole = self._whole
        whole.items = list(_without_empty_headings(whole.items))
        _take_points(whole.items)
        title = ""
        if len(whole.items) == 1 and whole.items[0].is_heading:
            title = whole.items[0].text
        while len(whole.items) == 1 and whole.items[0].is_heading:
            whole.items = whole.items[0].items
        title = next((line.text for line in self._lines if line.level == 1), title)
        whole.goal = text_of(self._stated) or text_of(self._preface) or title
        for checklist in self._of_tables:
            checklist.goal = checklist.goal or whole.goal
        return [whole, *self._of_tables] if whole.items else self._of_tables

    def _add_table(self, lines: list[Line]) -> bool:
        table = next(pipe_tables("\n" + "\n".join(line.text for line in lines)), None)
        if not table or not (header := find_header(table.rows[:1])):
            return False
        if not header.names_criteria and "points" not in header.columns:
            return False
        self._has_begun = True
        self._close(_BELOW_HEADINGS + 1)
        for checklist in read_table(table.rows, header, lambda row: f"{self._path}:{lines[0].number + row + 1}"):
            if checklist.name:
                self._of_tables.append(checklist)
            else:
                (self._open[-1].item if self._open else self._whole).items += checklist.items
                self._whole.omitted += checklist.omitted
        return True

    def _add_line(self, line: Line) -> None:
        text = line.text.strip()
        bullet = None if line.is_code or line.level else BULLET.match(line.text.expandtabs(4))
        if line.level:
            self._begin(line, text, line.level, is_heading=True)
        elif bullet:
            indent = len(bullet["indent"] or bullet["bare"] or "")
            self._add_bullet(line, line.text.expandtabs(4)[bullet.end() :].strip(), _BELOW_HEADINGS + 1 + indent)
        elif not line.is_code and is_total(text):
            return
        elif not line.is_code and (bold := _BOLD_LINE.fullmatch(line.text.rstrip())):
            self._begin(line, bold[2].rstrip(":") + bold[3], _BELOW_HEADINGS, is_heading=True)
        else:
            self._add_prose(line)

    def _add_bullet(self, line: Line, text: str, depth: int) -> None:
        if not text or (is_total(text) and not _is_box(line)):
            return
        if not self._boxes_only or _is_box(line) or self._lacks_only_its_box(line, text, depth):
            self._has_begun = True
            self._begin(line, text, depth)
        elif self._has_box_below(line, depth):
            self._begin(line, text, depth, is_heading=True)
        else:
            self._close(depth)
            self._add_prose(line)

    def _lacks_only_its_box(self, line: Line, text: str, depth: int) -> bool:
        """It states points, or stands next to a box in one list."""
        if self._has_box_below(line, depth):
            return False
        index = self._position[line.number]
        beside = self._lines[max(index - 1, 0) : index + 2]
        return bool(_PLAIN.search(text)) or any(_is_box(one) and _indent(one) == _indent(line) for one in beside)

    def _has_box_below(self, line: Line, depth: int) -> bool:
        for below in self._lines[self._position[line.number] + 1 : self._position[line.number] + 50]:
            if below.text.strip():
                if below.level or _indent(below) + _BELOW_HEADINGS + 1 <= depth:
                    return False
                if _is_box(below):
                    return True
        return False

    def _add_prose(self, line: Line) -> None:
        last = self._open[-1] if self._open and self._open[-1].depth > _BELOW_HEADINGS else None
        index = self._position[line.number]
        is_wrapped = index > 0 and self._lines[index - 1].text.strip() and not BULLET.match(line.text)
        if last and line.text.strip() and (_indent(line) or is_wrapped):
            last.item.keys.setdefault("details", []).append(line.text.strip())
        elif not self._has_begun:
            self._preface.append(line)
        elif line.text.strip():
            self._close(_BELOW_HEADINGS + 1)
            if not is_wrapped:
                self._whole.omitted.append(f"the text at line {line.number}, {line.text.strip()[:60]!r}")

    def _begin(self, line: Line, text: str, depth: int, *, is_heading: bool = False) -> None:
        self._close(depth)
        item = Item(text, f"{self._path}:{line.number}", is_heading=is_heading, keys={"details": []})
        (self._open[-1].item if self._open else self._whole).items.append(item)
        self._open.append(_Open(depth, item))

    def _close(self, depth: int) -> None:
        while self._open and self._open[-1].depth >= depth:
            self._open.pop()


def _is_prose(line: Line) -> bool:
    return not (line.is_code or line.level or BULLET.match(line.text))


def _indent(line: Line) -> int:
    return len(line.text.expandtabs(4)) - len(line.text.expandtabs(4).lstrip())


def _part_goal(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """What stands under a heading such as Goal, up to the next heading or criterion, and all the rest."""
    goal, rest = _part_at(lines, _is_box)
    has_criteria = any(BULLET.match(line.text) or "|" in line.text for line in rest)
    return (goal, rest) if has_criteria else _part_at(lines, lambda line: bool(BULLET.match(line.text)))


def _part_at(lines: list[Line], ends_goal: Callable[[Line], bool]) -> tuple[list[Line], list[Line]]:
    goal: list[Line] = []
    rest: list[Line] = []
    is_goal = False
    for line in lines:
        is_goal = names_the_goal(line.text) if line.level else is_goal and not ends_goal(line)
        (goal if is_goal and not line.level else rest).append(line)
    return goal, rest


def _without_empty_headings(items: list[Item]) -> Iterator[Item]:
    for item in items:
        item.items = list(_without_empty_headings(item.items))
        if item.items or not item.is_heading:
            yield item


def _take_points(items: list[Item]) -> None:
    """Moves points out of the text. A bare number counts only if every criterion, or every section, has one."""
    lines = {id(item): [item.text, *item.keys.pop("details")] for item in walk(items) if "details" in item.keys}
    for is_section in (False, True):
        alike = [item for item in walk(items) if id(item) in lines and bool(item.items) == is_section]
        marks = [_mark(lines[id(item)], _PLAIN) for item in alike]
        either = [mark or _mark(lines[id(item)], _BARE) for item, mark in zip(alike, marks, strict=True)]
        marks = either if is_section or (all(either) and len(alike) > 1) else marks
        numerals = Numerals("\n".join(mark[1] for mark in marks if mark))
        for item, mark in zip(alike, marks, strict=True):
            item.text = mark[0] if mark else " ".join(lines[id(item)])
            item.points = points_of(mark[1], item.place, numerals) if mark else None


def _mark(lines: list[str], pattern: re.Pattern[str]) -> tuple[str, str] | None:
    """The text without its points, and their number. They stand at its start, or end its first or last line."""
    for index in (0, len(lines) - 1):
        if found := pattern.search(lines[index]):
            rest = (lines[index][: found.start()] + lines[index][found.end() :]).strip()
            number = re.findall(_NUMBER, _MINUS.sub("-", _AT_MOST.sub("", found[found.lastindex or 0])))[0]
            return " ".join([*lines[:index], rest, *lines[index + 1 :]]).strip(), number
    return None
