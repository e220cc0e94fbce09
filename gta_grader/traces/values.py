"""Takes values of the expected kind out of parsed JSON, where any field may hold anything."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from gta_grader.model.trace import Usage
from gta_grader.traces.long_json import LongList, LongObject

Record = Mapping[str, Any]
OBJECTS, LISTS = (dict, LongObject), (list, LongList)
_LARGEST_FIGURE = 1e20


def mapping(value: object) -> Record:
    return value if isinstance(value, OBJECTS) else {}


def mappings(value: object) -> Iterable[Record]:
    """The objects in a list. Those of a long list are read from the file as they are used."""
    if isinstance(value, LongList):
        return (item for item in value if isinstance(item, OBJECTS))
    return [item for item in value if isinstance(item, OBJECTS)] if isinstance(value, list) else []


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


def first(record: Record, *keys: str) -> Any:
    """The value under the first of these keys that has one."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


def said(content: object) -> str:
    """The words of a message, without its reasoning, calls and pictures."""
    if isinstance(content, str):
        return content
    parts = (part for part in mappings(content) if part.get("type") in ("text", "output_text", "refusal"))
    return "\n".join(word(first(part, "text", "content", "refusal")) for part in parts)


def usage_of(value: object) -> Usage | None:
    """Each harness has names of its own, and some count cached tokens apart from the input."""
    record = mapping(value)
    given = first(record, "input_tokens", "prompt_tokens", "input")
    output = first(record, "output_tokens", "completion_tokens", "output")
    if given is None and output is None:
        return None
    read = count(first(record, "cache_read_input_tokens", "input_tokens_cache_read", "cacheRead"))
    written = count(first(record, "cache_creation_input_tokens", "input_tokens_cache_write", "cacheWrite"))
    details = mapping(first(record, "input_tokens_details", "prompt_tokens_details")) or record
    cached = read or count(first(details, "cached_tokens", "cached_input_tokens"))
    return Usage(count(given) + read + written, count(output), cached)
