"""Finds the header of a checklist's table, and what each column is for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gta_grader.evidence.records import column_key

_ROWS_ABOVE_A_HEADER = 50
# The names of each column, the likeliest first.
_NAMES = {
    "criterion": "criterion, criteria, requirement, checkpoint, rubric item, checklist item, check, rubric, checklist, "
    "kriterium, kriterien, anforderung, critère, criterio, 评分标准",
    "item": "item, question, statement, expectation",
    "description": "description, criterion description, criteria description, requirement description, "
    "item description, detail, text, beschreibung",
    "points": "weight, weighting, max point, maximum point, point possible, possible point, max pt, max score, "
    "maximum score, max mark, max, out of, point, pt, mark, point value, gewicht, gewichtung, punkte, poids, peso, "
    "punto, 权重, 分值, score, value",
    "task": "task id, task, task name, assignment",
    "goal": "goal, prompt, task description, instruction",
    "section": "section, category, group, area, dimension, part, kategorie",
    "subsection": "subsection, sub section, subcategory, sub category",
    "id": "id, criterion id, requirement id, item id, checkpoint id, #, no, nr, number, item #, item no, ref",
    "critical": "critical, must pass, gate",
    "reference": "reference, expected, expected answer, expected result, answer",
}
_ASIDES = re.compile(r"\(.*\)|\[.*\]|[%*:.]")
# Columns that show a table to be the record of a grading.
_OF_RESULTS = frozenset({"run", "model", "agent", "verdict", "label", "judge", "reason", "rater", "submission"})


def _key(name: str) -> str:
    return " ".join(word.removesuffix("s") for word in column_key(_ASIDES.sub(" ", name[:100])).split())


_KEYS = {role: [_key(name) for name in names.split(", ")] for role, names in _NAMES.items()}


class Header(NamedTuple):
    row: int
    names: Sequence[str]
    # A column's position by what it is for.
    columns: dict[str, int]

    @property
    def names_criteria(self) -> bool:
        """`item` and `description` also head lists of goods."""
        return "criterion" in self.columns

    @property
    def is_of_results(self) -> bool:
        return any(_key(name) in _OF_RESULTS for name in self.names)


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The row that names the most columns, since a title such as `Checklist` may name one."""
    headers = [_header(index, row) for index, row in enumerate(rows[:_ROWS_ABOVE_A_HEADER])]
    usable = [header for header in headers if header.columns.keys() & {"criterion", "item", "description"}]
    return max(usable, key=lambda header: (len(header.columns), sum(map(bool, header.names))), default=None)


def _header(index: int, row: Sequence[str]) -> Header:
    keys = [_key(cell) for cell in row]
    found = {role: next((keys.index(name) for name in names if name in keys), None) for role, names in _KEYS.items()}
    columns = {role: position for role, position in found.items() if position is not None}
    if columns.keys() - {"id", "section"} == {"task", "points"}:  # Then each task is a criterion.
        columns["item"] = columns.pop("task")
    return Header(index, [cell.strip() for cell in row], columns)
