"""A checklist kept as a table: a CSV file, a sheet, or a table in Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gta_grader.checks.language.numerals import Numerals
from gta_grader.checks.language.phrases import fold
from gta_grader.model import InputError
from gta_grader.suites.importers.checklist import Checklist, Item, is_total, names_the_goal, points_of, require_sign
from gta_grader.suites.importers.checklist_columns import Header

_TEXTS = ("criterion", "item", "description")
_NUMBERING = re.compile(r"[A-Za-z]{0,3}[-_]?\d+(?:\.\d+)*[.)]?")
_MARKED_HEADING = re.compile(r".*:|(?:section|part) \w{1,3}\b.*", re.IGNORECASE | re.DOTALL)
_HEADING_WORDS = 3
_YES = frozenset({"yes", "y", "true", "1", "x", "✓", "✔", "ja", "wahr", "critical"})
_NO = frozenset({"", "no", "n", "false", "0", "-", "nein", "falsch"})


class _Row(NamedTuple):
    place: str
    cells: Sequence[str]
    # The filled cells by what their column is for; `text` joins those that word the criterion.
    values: dict[str, str]
    follows_a_gap: bool


def read_table(rows: Sequence[Sequence[str]], header: Header, place: Callable[[int], str]) -> list[Checklist]:
    """`place` names a row by its index. Raises InputError."""
    body = list(_rows(rows, header, place))
    reader = _Reader(body, _goal_above(rows[: header.row]))
    problems: list[str] = []
    for index, row in enumerate(body):
        try:
            if any(row.cells[len(header.names) :]):
                raise InputError(f"{row.place}: more cells than columns; put a value with the separator in quotes")
            reader.add(row, index)
        except InputError as error:
            problems += error.problems
    if problems or not reader.checklists:
        raise InputError(*problems or [f"{place(header.row)}: no criteria below the header"])
    filled = {position for row in body for position, cell in enumerate(row.cells) if cell}
    unused = [repr(header.names[one]) for one in sorted(filled - {*header.columns.values()}) if header.names[one]]
    for checklist in reader.checklists.values():
        checklist.omitted += [f"the column {name}" for name in unused]
    return list(reader.checklists.values())


def _rows(rows: Sequence[Sequence[str]], header: Header, place: Callable[[int], str]) -> Iterator[_Row]:
    below = {index: [cell.strip() for cell in rows[index]] for index in range(header.row + 1, len(rows))}
    below = {index: cells for index, cells in below.items() if any(cells) and cells != header.names}
    columns = dict(header.columns)
    if "item" in columns and "id" not in columns and len(columns.keys() & _TEXTS) > 1:
        items = [cell for cells in below.values() for cell in cells[columns["item"] :][:1] if cell]
        if sum(bool(_NUMBERING.fullmatch(cell)) for cell in items) > len(items) / 2:
            columns["id"] = columns.pop("item")
    for index, cells in below.items():
        values = {role: cells[position] for role, position in columns.items() if any(cells[position : position + 1])}
        if text := ": ".join(dict.fromkeys(values[role] for role in _TEXTS if role in values)):
            values["text"] = text
        yield _Row(place(index), cells, values, index - 1 not in below and index - 1 != header.row)


def _goal_above(rows: Sequence[Sequence[str]]) -> str:
    """A line labelled as the goal, or else all the title rows."""
    lines = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    for first, *rest in filter(None, lines):
        label, _, after = first.partition(":")
        if names_the_goal(label) and (goal := " ".join([after, *rest]).strip()):
            return goal
    return "\n".join(" ".join(line) for line in lines if line)


def _name_key(name: str) -> str:
    """A name that is typed again on each row is not always typed alike."""
    return fold(name).rstrip(".:")


class _Reader:
    """A blank task or section is that of the row above, as under a merged cell."""

    def __init__(self, rows: Sequence[_Row], goal: str) -> None:
        self.checklists: dict[str, Checklist] = {}
        self._rows, self._goal = rows, goal
        self._numerals = Numerals("\n".join(row.values.get("points", "") for row in rows))
        scored = [
            index
            for index, row in enumerate(rows)
            if {"points", "text"} <= row.values.keys() and not is_total(row.values["text"])
        ]
        self._last_scored = scored[-1] if scored else None
        self._task = ""
        self._path: list[str] = []
        self._sections: dict[tuple[str, ...], Item] = {}
        self._numbered: dict[tuple[str, str], Item] = {}
        self._is_below_the_table = False

    def add(self, row: _Row, index: int) -> None:
        values = row.values
        label = values.get("text") or next(cell for cell in row.cells if cell)
        if is_total(label, self._path[-1] if self._path else "") or self._is_bare_sum(row, index):
            self._pass_over_total(row, index, label)
            return
        if self._is_footnote(row, index):
            self._checklist(row).omitted.append(f"the note below the table, {label[:60]!r}")
            return
        if "task" in values and _name_key(values["task"]) != self._task:
            self._task, self._path = _name_key(values["task"]), []
        checklist = self._checklist(row)
        checklist.goal = values.get("goal", checklist.goal)
        if "section" in values and values["section"] not in self._path[:1]:
            self._path = [values["section"]]
        if "subsection" in values:
            self._path = [*self._path[:1], values["subsection"]]
        points = points_of(values["points"], row.place, self._numerals) if "points" in values else None
        if "text" in values and not self._is_heading(row, index):
            self._add_criterion(row, points, is_parent=self._is_parent(row, index))
        elif "text" in values or not values.keys() & {"task", "goal", "section", "subsection"}:
            if points is not None and "text" not in values:
                raise InputError(f"{row.place}: has points but no criterion")
            self._path = [label.rstrip(":")]
            self._section(row)
        elif section := self._section(row):
            section.points = points

    def _checklist(self, row: _Row) -> Checklist:
        return self.checklists.setdefault(self._task, Checklist(row.place, row.values.get("task", ""), self._goal))

    def _section(self, row: _Row) -> Item | None:
        section = None
        for depth, name in enumerate(self._path, start=1):
            key = (self._task, *map(_name_key, self._path[:depth]))
            if key not in self._sections:
                self._sections[key] = Item(name, row.place, is_heading=True)
                (section or self._checklist(row)).items.append(self._sections[key])
            section = self._sections[key]
        return section

    def _add_criterion(self, row: _Row, points: float | None, *, is_parent: bool) -> None:
        if points is None and self._last_scored is not None and not is_parent:
            raise InputError(f"{row.place}: has no points; give some, or end it with a colon if it is a heading")
        for cell in () if is_parent else row.cells:
            if cell not in row.values["text"]:  # As in a column `Type`.
                require_sign(cell, points, row.place)
        item = Item(row.values["text"], row.place, points)
        item.keys = {key: row.values[key] for key in ("id", "reference") if key in row.values}
        if (critical := row.values.get("critical", "").casefold()) not in _NO:
            if critical not in _YES:
                raise InputError(f"{row.place}: critical must be yes or no, not {critical!r}")
            item.keys["critical"] = True
        number = row.values.get("id", "").rstrip(".")
        parent = self._numbered.get((self._task, number.rpartition(".")[0]))
        (parent or self._section(row) or self._checklist(row)).items.append(item)
        if is_parent:
            self._numbered[self._task, number] = item

    def _is_parent(self, row: _Row, index: int) -> bool:
        """As 2 is of 2.1."""
        below = self._rows[index + 1].values.get("id", "") if index + 1 < len(self._rows) else ""
        return "id" in row.values and below.startswith(row.values["id"].rstrip(".") + ".")

    def _is_heading(self, row: _Row, index: int) -> bool:
        text = row.values["text"]
        if row.values.keys() - {"text", "task", *_TEXTS} or index + 1 == len(self._rows):
            return False
        if _MARKED_HEADING.fullmatch(text) and (text.endswith(":") or self._last_scored is not None):
            return True
        # A few words with no points, in a table that is parted so from its first row on.
        is_parted = bool(self._path) or not self._checklist(row).items
        is_short = len(text.split()) <= _HEADING_WORDS and not text.endswith((".", "?", "。"))
        return self._last_scored is not None and is_parted and is_short

    def _pass_over_total(self, row: _Row, index: int, label: str) -> None:
        """A total comes last, or before a new section or task. Anywhere else it may have been a criterion."""
        if self._last_scored is None or index > self._last_scored:
            self._is_below_the_table |= self._last_scored is not None
            return
        below = self._rows[index + 1].values
        is_new_section = below.get("section", "") not in ("", *self._path[:1]) or "points" not in below
        is_new_task = _name_key(below.get("task", "")) not in ("", self._task)
        if not (is_new_section or is_new_task or is_total(below.get("text", ""))):
            self._checklist(row).omitted.append(f"the row {label[:60]!r}, which reads as a total")

    def _is_bare_sum(self, row: _Row, index: int) -> bool:
        is_alone = "points" in row.values and sum(map(bool, row.cells)) == 1
        return is_alone and (self._last_scored is None or index > self._last_scored)

    def _is_footnote(self, row: _Row, index: int) -> bool:
        is_past = self._last_scored is not None and index > self._last_scored
        self._is_below_the_table |= is_past and row.follows_a_gap
        return is_past and self._is_below_the_table
