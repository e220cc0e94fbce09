"""Our own rubric format: one task or a list, each perhaps a template for the rows of a CSV file."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from gta_grader.evidence.records import Record, read_records
from gta_grader.model import InputError
from gta_grader.suites.data_file import DataFile, Route
from gta_grader.suites.suite import Suite

_PLACEHOLDER = re.compile(r"\{\{\s*([^{}]+?)\s*\}\}")


def recognises(data: object) -> bool:
    tasks = data if isinstance(data, list) else [data]
    return any(isinstance(task, dict) and ("checkpoints" in task or "goal" in task) for task in tasks)


def read(file: DataFile, suite: Suite) -> None:
    if not isinstance(file.data, list):
        return _read_task(file, file.data, (), suite)
    for index, task in enumerate(file.data):
        _read_task(file, task, (index,), suite)
        file.data[index] = None  # Its memory then serves the next task.
    return None


def _read_task(file: DataFile, data: object, start: Route, suite: Suite) -> None:
    def add(task: object, row: str = "") -> None:
        suite.add(
            task,
            file.path.parent,
            lambda route: file.where(start + route) + row,
            lambda route: file.spelling(start + route),
        )

    if not isinstance(data, dict) or "cases" not in data:
        return add(data)
    template = {key: value for key, value in data.items() if key != "cases"}
    try:
        for row, task in _cases(template, file, data["cases"]):
            add(task, f" ({data['cases']} row {row})")
    except InputError as error:
        suite.problems += [f"{file.where((*start, 'cases'))}: {problem}" for problem in error.problems]
    return None


def _cases(template: dict[str, Any], file: DataFile, name: object) -> Iterator[tuple[int, object]]:
    if not isinstance(name, str):
        raise InputError("cases must name a CSV file")
    columns: list[str] = []
    _map_texts(template, lambda text: columns.extend(_PLACEHOLDER.findall(text)))
    for number, record in enumerate(read_records(file.path.parent / name, columns), start=1):
        task = _filled(template, record)
        if "id" in template and task["id"] == template["id"]:
            task["id"] = f"{task['id']}-{number}"
        yield record.row, task


def _filled(template: dict[str, Any], record: Record) -> Any:
    return _map_texts(template, lambda text: _PLACEHOLDER.sub(lambda found: record.get(found[1]), text))


def _map_texts(data: object, change: Callable[[str], object]) -> Any:
    if isinstance(data, dict):
        return {_map_texts(key, change): _map_texts(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [_map_texts(item, change) for item in data]
    return change(data) if isinstance(data, str) else data
