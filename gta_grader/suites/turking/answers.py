"""Reads a form's values: from a submission's `state.json`, or from one file with the answers to many tasks."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from gta_grader.evidence import limits
from gta_grader.model import InputError, Submission, Task
from gta_grader.model.forms.fields import checks_of
from gta_grader.model.forms.state import FormState
from gta_grader.suites.data_file import DataFile


def read_state(path: Path) -> FormState | None:
    """None if it holds no form, which only a form's checks mind."""
    try:
        data = DataFile(path).data if path.stat().st_size <= limits.TEXT_BYTES else None
        return _form(data) if isinstance(data, dict) and "fields" in data else None
    except (InputError, ValidationError):
        return None


def read_answers(path: Path, tasks: Mapping[str, Task], warnings: list[str]) -> dict[str, Submission]:
    """`{task id: {field: value}}`."""
    file = DataFile(path)
    if not isinstance(file.data, dict):
        raise InputError(f'{path}: a file of answers maps task ids to values, as in {{"Task-0": {{"q1": "yes"}}}}')
    found = {}
    for name in filter(tasks.__contains__, file.data):
        try:
            found[name] = Submission(state=path, form=_form({"fields": file.data[name]}))
        except ValidationError:
            raise InputError(f"{file.where((name,))}: each field's value must be text, a number or a list") from None
    if found and (strays := len(file.data) - len(found)):
        warnings.append(f"{path}: {strays} of its records match no task")
    for name in found:
        if unknown := file.data[name].keys() - {check["name"] for _, check in checks_of(tasks[name])}:
            warnings.append(f"{path}: some values are for no field, such as {min(unknown)!r} in {name}")
            break
    return found


def _form(data: dict[str, Any]) -> FormState:
    if isinstance(fields := data["fields"], dict):
        data = data | {"fields": {name: _as_typed(value) for name, value in fields.items()}}
    return _adapter().validate_python(data)


def _as_typed(value: object) -> object:
    if isinstance(value, list):
        return [_as_typed(one) for one in value]
    return "" if value is None else str(value) if isinstance(value, int | float) else value


@cache
def _adapter() -> TypeAdapter[FormState]:
    return TypeAdapter(FormState)
