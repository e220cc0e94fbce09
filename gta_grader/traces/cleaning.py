"""Makes a trace's text safe to keep: no keys, no broken characters, and no more of it than is useful."""

import json
import math
import re
import zlib
from functools import lru_cache
from typing import Any

from gta_grader.runtime.secrets import REDACTED, redact
from gta_grader.traces.values import LISTS, OBJECTS, Record, mapping, word

CLIPPED = "[… clipped"
# Above anything that a tool takes, and far below what would overflow the stack.
_DEEPEST = 64
_LONGEST_NAME = 40
_SECRET_NAME = (
    r"(?:api[_-]?key|(?:secret|private|access|subscription)[_-]?key|secret|passw(?:or)?d|passphrase|authorization"
    r"|(?:access|auth|api|bearer|refresh|session)[_-]?token)"
)
_TOKEN = r"(?<!page)(?<!page_)(?<!next)(?<!next_)token"
_SHORTEST_TOKEN = 16
_SECRET_KEY = re.compile(rf"(?:{_SECRET_NAME}|credentials?|cookie)$", re.IGNORECASE)
# Within text, as in `API_KEY=…`, `"password": "…"` or `--token …`. Each pattern opens with a plain word and runs on
# lower-case text, so that it is found many times faster than the names above would be.
_VALUE_CHARACTER = r"[\w.~+/=!@#%^*-]"
# The value is only looked at, because one that is no key may hold another name.
_VALUE = rf"""(?=(?:\\?["']? ?[=:] ?| )\\?(["']?)(?:(?:basic|bearer|token) )?({_VALUE_CHARACTER}{{6,60}}+)(?![(\[]))"""
_WHOLE_VALUE = re.compile(rf"{_VALUE_CHARACTER}+")
_ASSIGNED = {
    cue: re.compile(rf"({cue}){_VALUE}")
    for cue in ("key", "secret", "password", "passwd", "passphrase", "authorization", "token")
}
_NAME_BEFORE = re.compile(r"[\w-]*\Z")
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{1,200}:)[^\s/@]{1,200}(?=@)")
# Kept beyond each cut until keys are removed, so that the cut leaves no half of one.
_MARGIN = 4_000


def clean(text: str, limit: int | None = None) -> str:
    """Past `limit`, the start and the end remain. The mark between them tells different texts apart."""
    if limit is None or len(text) <= limit:
        return _without_keys(text)
    tail = limit // 4
    head = limit - tail
    mark = f"{CLIPPED} from {len(text):,} characters, {zlib.crc32(text.encode(errors='replace')):08x} …]"
    if len(text) <= limit + 2 * _MARGIN:
        start = end = _without_keys(text)
    else:
        start, end = _without_keys(text[: head + _MARGIN]), _without_keys(text[-tail - _MARGIN :])
    return start[:head] + mark + end[len(end) - tail :]


def clean_value(value: object, limit: int | None = None, altered: list[int] | None = None, depth: int = 0) -> Any:
    """The same for every text within a JSON value. What stands under a name such as `api_key` is removed.

    `altered` gains the fingerprint of each value that is changed.
    """
    altered = [] if altered is None else altered
    if isinstance(value, str):
        if (text := clean(value, limit)) != value:
            altered.append(fingerprint(value))
        return text
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if depth == _DEEPEST:
        return f"{CLIPPED}: nested too deeply …]"
    if isinstance(value, LISTS):
        return [clean_value(item, limit, altered, depth + 1) for item in value]
    if not isinstance(value, OBJECTS):
        return value
    cleaned = {}
    for key, item in value.items():
        if item and item is not True and _is_secret(key, item):
            cleaned[clean(key)] = REDACTED
            altered.append(fingerprint(item))
        else:
            cleaned[clean(key)] = clean_value(item, limit, altered, depth + 1)
    return cleaned


def fingerprint(value: object) -> int:
    """Tells values apart without keeping them. Python salts it, so it means nothing outside this process."""
    return hash(value if isinstance(value, str) else (json.dumps(value, sort_keys=True, default=repr),))


def text_of(content: object) -> str:
    """A message or a result, which may be text, a list of parts or any JSON value."""
    if isinstance(content, LISTS) and all(isinstance(part, OBJECTS) and "type" in part for part in content):
        return "\n".join(_part_text(part) for part in content)
    if content is None or isinstance(content, str):
        return content or ""
    return json.dumps(clean_value(content), ensure_ascii=False)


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


def _is_secret(name: str, value: object) -> bool:
    shortest = _shortest_secret(name[-_LONGEST_NAME:])
    return shortest == 0 or (shortest is not None and isinstance(value, str) and len(value) >= shortest)


@lru_cache(maxsize=1024)
def _shortest_secret(name: str) -> int | None:
    """A bare `token` is a key if it is long, and otherwise a word or a coin."""
    if _SECRET_KEY.search(name):
        return 0
    return _SHORTEST_TOKEN if re.search(rf"{_TOKEN}$", name.lower()) else None


def _without_keys(text: str) -> str:
    if not text.isascii():
        # JSON can spell half of a character, which no file or terminal takes.
        text = text.encode(errors="replace").decode()
    text = redact(text)
    if "@" in text and "://" in text:
        text = _URL_PASSWORD.sub(rf"\1{REDACTED}", text)
    # "İ" is the one letter whose lower case is longer, which would shift every position after it.
    lower = text.replace("İ", "I").lower()
    found = (match for cue, pattern in _ASSIGNED.items() if cue in lower for match in pattern.finditer(lower))
    pieces, done = [], 0
    for start in sorted(match.start(3) for match in found if _assigns_secret(match)):
        if start >= done and (value := _WHOLE_VALUE.match(lower, start)):
            pieces += [text[done:start], REDACTED]
            done = value.end()
    return "".join([*pieces, text[done:]])


def _assigns_secret(match: re.Match[str]) -> bool:
    text, quote, value = match.string, match[2], match[3]
    before = _NAME_BEFORE.search(text[max(match.start() - _LONGEST_NAME, 0) : match.start()])
    name = (before[0] if before else "") + match[1]
    is_prose = text[match.end(1)] == " " and text[match.end(1) + 1] not in "=:" and not name.startswith("--")
    # A bare word is a variable or a type, as in `password=self.password` or `secret: string`.
    is_code = not quote and re.fullmatch(r"([a-z]{1,15}[._])*[a-z]{1,15}", value)
    return not (is_prose or is_code) and _is_secret(name, value)
