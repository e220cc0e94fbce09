"""Takes values of the expected kind out of parsed JSON, where any field may hold anything."""

import json
from datetime import UTC, datetime
from typing import Any

Record = dict[str, Any]
_LARGEST_FIGURE = 1e20


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def word(value: object) -> str:
    """A name, a kind or an id."""
    return value if isinstance(value, str) else str(value) if isinstance(value, int) else ""


def amount(value: object) -> float | None:
    """A time, a price or a count: never negative, and sometimes written as text."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if 0 <= number < _LARGEST_FIGURE else None


def count(value: object) -> int:
    return int(amount(value) or 0)


def moment(value: object) -> float | None:
    """An ISO time, in seconds since 1970."""
    try:
        time = datetime.fromisoformat(value) if isinstance(value, str) else None
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else None


def parsed(value: object) -> Any:
    """The object or list that a text spells in JSON. Any other value is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            pass
    return value


def exit_cause(code: object) -> str:
    """Why a command failed; empty if it did not, or if there is no code."""
    return f"exit code {code}" if word(code) not in ("", "0") else ""
