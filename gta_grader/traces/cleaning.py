"""Makes a trace's text safe to keep: no keys, no broken characters, and no more of it than is useful."""

import json
import math
import zlib
from collections.abc import Callable
from itertools import chain, pairwise
from typing import Any

from gta_grader.runtime.secrets import REDACTED
from gta_grader.traces.keys import Seen, is_secret, note, without_keys, without_seen
from gta_grader.traces.values import LISTS, OBJECTS, Record, first, mapping, word

CLIPPED = "[… clipped"
# Above anything that a tool takes, and far below what would overflow the stack.
_DEEPEST = 64
# Kept beyond each cut until keys are removed, so that the cut leaves no half of one.
_MARGIN = 4_000


def clean(text: str, limit: int | None = None, seen: Seen | None = None) -> str:
    """Past `limit`, the start and the end remain. The mark between them tells different texts apart."""
    if limit is None or len(text) <= limit:
        return without_keys(text, seen)
    tail = limit // 4
    head = limit - tail
    mark = f"{CLIPPED} from {len(text):,} characters, {zlib.crc32(text.encode(errors='replace')):08x} …]"
    if len(text) <= limit + 2 * _MARGIN:
        start = end = without_keys(text, seen)
    else:
        start, end = without_keys(text[: head + _MARGIN], seen), without_keys(text[-tail - _MARGIN :], seen)
    return start[:head] + mark + end[len(end) - tail :]


def clean_value(
    value: object, limit: int | None = None, altered: list[int] | None = None, seen: Seen | None = None
) -> Any:
    """The same for every text within a JSON value. What stands under a name such as `api_key` is removed.

    `altered` gains the fingerprint of each value that is changed.
    """
    return _cleaned(value, lambda text: clean(text, limit, seen), [] if altered is None else altered, seen)


def without_seen_keys(value: object, seen: Seen, altered: list[int]) -> Any:
    """A value that was cleaned before these keys were known."""
    return _cleaned(value, lambda text: without_seen(text, seen), altered, None)


def _cleaned(
    value: object, change: Callable[[str], str], altered: list[int], seen: Seen | None, name: str = "", depth: int = 0
) -> Any:
    if name and value and value is not True and value != REDACTED and is_secret(name, value):
        note(word(value), seen)
        altered.append(fingerprint(value))
        return REDACTED
    if isinstance(value, str):
        if (text := change(value)) != value:
            altered.append(fingerprint(value))
        return text
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if depth == _DEEPEST:
        return f"{CLIPPED}: nested too deeply …]"
    if isinstance(value, LISTS):
        pairs = pairwise(chain([None], value))
        return [_cleaned(item, change, altered, seen, _option(before), depth + 1) for before, item in pairs]
    if isinstance(value, OBJECTS):
        return {
            clean(key): _cleaned(item, change, altered, seen, _label(value, key), depth + 1)
            for key, item in value.items()
        }
    return value


def fingerprint(value: object) -> int:
    """Tells values apart without keeping them. Python salts it, so it means nothing outside this process."""
    return hash(value if isinstance(value, str) else (json.dumps(value, sort_keys=True, default=repr),))


def text_of(content: object, seen: Seen | None = None) -> str:
    """A message or a result, which may be text, a list of parts or any JSON value."""
    if isinstance(content, LISTS) and all(isinstance(part, OBJECTS) and "type" in part for part in content):
        return "\n".join(_part_text(part) for part in content)
    if content is None or isinstance(content, str):
        return content or ""
    return json.dumps(clean_value(content, seen=seen), ensure_ascii=False)


def error_of(holder: Record) -> str:
    """What stands under `error`, which may be text, a flag, or a type and a message."""
    if not (error := holder.get("error")):
        return ""
    named = (word(mapping(error).get(key)) for key in ("type", "msg", "message"))
    return ": ".join(filter(None, named)) or text_of(error)


def _part_text(part: Record) -> str:
    for key in ("text", "content"):
        if isinstance(part.get(key), str):
            return str(part[key])
    kind = str(part["type"])
    return f"[{kind}]" if kind.endswith(("image", "image_url", "audio", "file", "document")) else text_of(part)


def _label(record: Record, key: str) -> str:
    """The name of what stands under this key, as in `{"name": "API_KEY", "value": …}`."""
    return word(first(record, "name", "key")) if key == "value" else key


def _option(item: object) -> str:
    """The name that it gives to the next item, as in `["login", "--token", …]`."""
    return item if isinstance(item, str) and item.startswith("--") and "=" not in item else ""
