"""Other people's rubric formats. Recognising one is cheap; its module is imported only to read it."""

from collections.abc import Callable, Iterator
from pkgutil import resolve_name
from typing import Any, NamedTuple

from gta_grader.suites.data_file import DataFile, Route
from gta_grader.suites.suite import Suite


class _Importer(NamedTuple):
    module: str
    keys: set[str]
    # Some benchmarks record verdicts in a copy of the rubric.
    is_result: Callable[[dict[str, Any]], bool] = lambda _: False


def _has_verdicts(task: dict[str, Any]) -> bool:
    items = task["requirements"] if isinstance(task["requirements"], list) else []
    return any(isinstance(item, dict) and item.get("satisfied") is not None for item in items)


_IMPORTERS = (
    _Importer("gdpval", {"task_id", "rubric_json"}),
    _Importer("healthbench", {"prompt_id", "rubrics"}),
    _Importer("paperbench", {"requirements", "sub_tasks"}, lambda root: "score" in root),
    _Importer("devai", {"query", "requirements"}, _has_verdicts),
    _Importer("clawbench", {"tier", "family", "surface"}),
)


def recognises(data: object) -> bool:
    """Whether this is a benchmark's task, or a list of them."""
    return any(_importer_of(task) for _, task in _tasks(data))


def is_result(data: object) -> bool:
    return any((importer := _importer_of(task)) and importer.is_result(task) for _, task in _tasks(data))


def read(file: DataFile, suite: Suite) -> None:
    from gta_grader.suites.importers.entry import Entry

    for route, task in _tasks(file.data):
        if importer := _importer_of(task):
            Entry(file, route, task, suite).read_with(resolve_name(f"{__name__}.{importer.module}:read"))
        else:
            suite.problems.append(f"{file.where(route)}: lacks keys that the other tasks of this file have")


def _tasks(data: object) -> Iterator[tuple[Route, Any]]:
    return (((index,), task) for index, task in enumerate(data)) if isinstance(data, list) else iter([((), data)])


def _importer_of(task: object) -> _Importer | None:
    return next((one for one in _IMPORTERS if one.keys <= task.keys()), None) if isinstance(task, dict) else None
