"""Makes a trace's text safe to keep: no keys, no broken characters, and no more of it than is useful."""

import json
import math
import re
import zlib
from functools import lru_cache
from typing import Any

from gta_grader.runtime.secrets import REDACTED, redact

# Above anything that a tool takes, and far below what would overflow the stack.
_DEEPEST = 64
_SECRET_NAME = (
    r"(?:api[_-]?key|(?:secret|private|access|subscription)[_-]?key|secret|passw(?:or)?d|passphrase|authorization"
    r"|(?:access|auth|api|bearer|bot|github|gh|gitlab|hf|npm|private|refresh|secret|security|session|slack)[_-]?token)"
)
_SECRET_KEY = re.compile(rf"(?:{_SECRET_NAME}|credentials?|cookie)$", re.IGNORECASE)
# Within text, as in `API_KEY=…` or `"password": "…"`. It runs on lower-case text, which is several times faster.
_ASSIGNED = re.compile(
    rf"{_SECRET_NAME}\\?[\"']? ?[=:] ?\\?([\"']?)(?:(?:basic|bearer|token) )?([\w.~+/=!@#%^*-]{{6,}})(?![\w(\[])"
)
_ASSIGNED_CUES = ("key", "secret", "passw", "passphrase", "authorization", "token")
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{1,200}:)[^\s/@]{1,200}(?=@)")
# Kept beyond each cut until keys are removed, so that the cut leaves no half of one.
_MARGIN = 4_000


def clean(text: str, limit: int | None = None) -> str:
    """Past `limit`, the start and the end remain. The mark between them tells different texts apart."""
    if limit is None or len(text) <= limit:
        return _without_keys(text)
    tail = limit // 4
    head = limit - tail
    mark = f"[… clipped from {len(text):,} characters, {zlib.crc32(text.encode(errors='replace')):08x} …]"
    if not limit:
        return mark
    if len(text) <= limit + 2 * _MARGIN:
        start = end = _without_keys(text)
    else:
        start, end = _without_keys(text[: head + _MARGIN]), _without_keys(text[-tail - _MARGIN :])
    return start[:head] + mark + end[len(end) - tail :]


def clean_value(value: object, limit: int | None = None, depth: int = 0) -> Any:
    """The same for every text within a JSON value. What stands under a name such as `api_key` is removed."""
    if isinstance(value, str):
        return clean(value, limit)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if not isinstance(value, dict | list):
        return value
    if depth == _DEEPEST:
        return "[… nested too deeply …]"
    if isinstance(value, list):
        return [clean_value(item, limit, depth + 1) for item in value]
    cleaned = {}
    for key, item in value.items():
        name, is_secret = _key(key)
        hide = is_secret and item and item is not True
        cleaned[name] = REDACTED if hide else clean_value(item, limit, depth + 1)
    return cleaned


def text_of(content: object) -> str:
    """A message or a result, which may be text, a list of parts or any JSON value."""
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        return "\n".join(_part_text(part) for part in content)
    if content is None or isinstance(content, str):
        return content or ""
    return json.dumps(clean_value(content), ensure_ascii=False)


def _part_text(part: dict[str, Any]) -> str:
    for key in ("text", "content"):
        if isinstance(part.get(key), str):
            return str(part[key])
    kind = str(part["type"])
    return f"[{kind}]" if kind.endswith(("image", "image_url", "audio", "file", "document")) else text_of(part)


@lru_cache(maxsize=1024)
def _key(key: object) -> tuple[str, bool]:
    return clean(str(key)), bool(_SECRET_KEY.search(str(key)))


def _without_keys(text: str) -> str:
    if not text.isascii():
        # JSON can spell half of a character, which no file or terminal takes.
        text = text.encode(errors="replace").decode()
    text = redact(text)
    if "@" in text and "://" in text:
        text = _URL_PASSWORD.sub(rf"\1{REDACTED}", text)
    # "İ" is the one letter whose lower case is longer, which would shift every position after it.
    lower = text.replace("İ", "I").lower()
    if not any(cue in lower for cue in _ASSIGNED_CUES):
        return text
    pieces, done = [], 0
    for found in _ASSIGNED.finditer(lower):
        # A bare word is a variable or a type, as in `password=password` or `secret: string`.
        if found[1] or not found[2].replace("_", "").replace(".", "").isalpha():
            pieces += [text[done : found.start(2)], REDACTED]
            done = found.end(2)
    return "".join([*pieces, text[done:]])
