"""Validates typed-in data, forgiving how a value was spelled and naming every fault that remains."""

from collections.abc import Callable, Collection
from contextlib import suppress
from copy import copy
from difflib import get_close_matches
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from gta_grader.suites.data_file import Route

Valid = TypeVar("Valid")
_READ_FROM_TEXT: dict[str, type] = {"bool_type": bool, "int_type": int, "float_type": float}
_WORDING = {
    "missing": "is missing",
    "string_pattern_mismatch": "is blank",
    "too_short": "is empty",
    "tuple_type": "must be a list",
    "dict_type": "must be a mapping of keys to values",
    "string_type": "must be text",
}


class Fault(NamedTuple):
    route: Route
    message: str


class Invalid(Exception):
    def __init__(self, faults: list[Fault]) -> None:
        self.faults = faults


def validated(
    validate: Callable[[dict[str, Any]], Valid],
    data: dict[str, Any],
    keys: Collection[str],
    spelling: Callable[[Route], str | None],
) -> tuple[Valid, dict[str, Any]]:
    """The result, and the data as it was understood. Raises Invalid.

    `id: 1.10` is the text "1.10", a weight filled in from a CSV cell is a number, and one tag needs no brackets.
    """
    for rounds_left in (2, 1, 0):
        try:
            return validate(data), data
        except ValidationError as error:
            errors = [(_route_in(data, one), one) for one in error.errors(include_url=False)]
        mended = data
        for route, one in errors if rounds_left else ():
            if (value := _respelled(one, route, spelling)) is not None:
                mended = _with_value(mended, route, value)
        if mended is data:
            break
        data = mended
    # A union reports once for each of its members; the first will do.
    faults = {route: Fault(route, _message(route, one, keys)) for route, one in reversed(errors)}
    raise Invalid(list(reversed(faults.values())))


def _respelled(error: ErrorDetails, route: Route, spelling: Callable[[Route], str | None]) -> object:
    kind, value = error["type"], error["input"]
    if kind == "string_type" and isinstance(value, int | float):
        return str(value) if type(value) is int and value >= 0 else spelling(route)
    if kind in _READ_FROM_TEXT and isinstance(value, str):
        with suppress(ValidationError):
            return TypeAdapter(_READ_FROM_TEXT[kind]).validate_python(value.strip())
    if kind in ("tuple_type", "list_type") and isinstance(value, str | int | float):
        return [value if isinstance(value, str) else spelling(route)]
    return None


def _route_in(data: Any, error: ErrorDetails) -> Route:
    """pydantic's location, without the names of union members."""
    route: list[str | int] = []
    for step in error["loc"]:
        if (isinstance(data, dict) and step in data) or (isinstance(data, list) and step in range(len(data))):
            data = data[step]  # type: ignore[index]
            route.append(step)
    return (*route, error["loc"][-1]) if error["type"] == "missing" else tuple(route)


def _with_value(data: Any, route: Route, value: object) -> Any:
    """A copy, since YAML aliases share their data."""
    if not route:
        return value
    data = copy(data)
    data[route[0]] = _with_value(data[route[0]], route[1:], value)
    return data


def _message(route: Route, error: ErrorDetails, keys: Collection[str]) -> str:
    name = ".".join(map(str, route))
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument", "invalid_key"):
        is_split_number = str(route[-1]).isdigit()
        return f"{unknown_key(name, keys)}{'; put a number with a comma in quotes' if is_split_number else ''}"
    if error["type"] in _WORDING and error["input"] is None:
        return f"{name} has no value (text that starts with # must be in quotes)"
    if error["type"] in _WORDING:
        return f"{name} {_WORDING[error['type']]}"
    said = error["msg"].removeprefix("Value error, ")
    if error["type"] != "value_error" and isinstance(error["input"], str | int | float):
        said += f", not {error['input']!r:.60}"
    return f"{name}: {said}" if name else said


def unknown_key(name: str, keys: Collection[str]) -> str:
    near = get_close_matches(name.lower(), keys, n=1)
    return f"unknown key {name!r}" + (f"; did you mean {near[0]!r}?" if near and near[0] != name else "")
