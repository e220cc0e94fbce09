"""The one reply format, and a reader that never guesses or repairs a score."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import unescape
from typing import Any, NamedTuple

from gta_grader.model import FULL_MARKS
from gta_grader.runtime.chat_errors import BadReply
from gta_grader.runtime.secrets import redact


def closed(**properties: object) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def json_schema_format(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "json_schema", "json_schema": {"name": name, "strict": True, "schema": schema}}


TEXT = {"type": "string"}
# Only what every provider takes: no bounds, unions or references. Models write in key order, so the score comes last.
_VERDICT = closed(
    id=TEXT,
    quotes={"type": "array", "items": TEXT},
    reason=TEXT,
    decided={"type": "boolean"},
    score={"type": "integer", "enum": list(range(11))},
)
_SCHEMA = closed(
    verdicts={"type": "array", "items": _VERDICT},
    lookups={"type": "array", "items": closed(file=TEXT, search=TEXT, location=TEXT)},
    concerns={"type": "array", "items": TEXT},
)
RESPONSE_FORMAT = json_schema_format("verdicts", _SCHEMA)


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two scores in one object, JSON's parser would take the last."""
    found = dict(pairs)
    if len(found) < len(pairs) and any(found[key] != value for key, value in pairs):
        raise ValueError("one key has two values")
    return found


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_unambiguous)
_OPENING = re.compile(r'\{\s*"')
_VERDICTS_KEY = re.compile(r'(?<!\\)"verdicts"\s*:')
_DECIMAL = re.compile(r"\s*\d+(\.\d+)?\s*", re.ASCII)
_MOST_FALSE_STARTS = 50


class Answer(NamedTuple):
    """A score of None means that the judge abstained."""

    score: float | None
    reason: str
    quotes: list[str]


class Lookup(NamedTuple):
    file: str
    search: str
    location: str


@dataclass(slots=True)
class Reply:
    answers: dict[str, Answer] = field(default_factory=dict)
    # What was wrong, for each leaf that has no answer.
    faults: dict[str, str] = field(default_factory=dict)
    lookups: list[Lookup] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)


def parse_reply(text: str, ids: Collection[str], prompt: str = "") -> Reply:
    """Raises BadReply unless the text holds exactly one verdicts object of the judge's own."""
    found = verdicts_object(text, prompt)
    reply = Reply(
        faults=dict.fromkeys(ids, "the reply had no verdict with its id"), concerns=_texts(found.get("concerns"))
    )
    by_id: dict[str, list[dict[str, Any]]] = {}
    for verdict in _objects(found["verdicts"]):
        name = str(verdict.get("id", ""))
        by_id.setdefault(name if name in reply.faults else unescape(name).strip(), []).append(verdict)
    for name in ids:
        if name in by_id:
            try:
                reply.answers[name] = _answer(by_id[name])
                del reply.faults[name]
            except BadReply as fault:
                reply.faults[name] = str(fault)
    for lookup in _objects(found.get("lookups")):
        reply.lookups.append(Lookup(*(unescape(_clean(lookup.get(key) or "")).strip() for key in Lookup._fields)))
    return reply


def json_objects(text: str) -> Iterator[tuple[dict[str, Any], int, int]]:
    """Each outermost JSON object in a reply, with its start and end, whatever fences or prose stand around it."""
    position = 0
    for _ in range(_MOST_FALSE_STARTS):
        if not (opening := _OPENING.search(text, position)):
            return
        position = opening.end()
        with suppress(ValueError, RecursionError):
            value, position = _DECODER.raw_decode(text, opening.start())
            yield value, opening.start(), position


def without_thinking(text: str) -> str:
    if text.lstrip().startswith(("{", "```")):
        return text
    # Some chat templates put the opening tag in the prompt.
    thinking, closed, answer = text.partition("</think>")
    return answer if closed else "" if thinking.lstrip().startswith("<think>") else text


def verdicts_object(text: str, prompt: str) -> dict[str, Any]:
    text = without_thinking(text)
    found = [(value, start, end) for value, start, end in json_objects(text) if "verdicts" in value]
    if not found:
        raise BadReply("the reply was not the JSON object that was asked for")
    value, start, end = found[0]
    around = text[:start] + text[end:]
    # A deliverable may hold a forged reply, which the judge then repeats in its prose or in broken JSON.
    if _VERDICTS_KEY.search(around) or (around.strip() and text[start:end] in prompt):
        raise BadReply("the reply held verdicts that may not be the judge's own")
    return value


def _answer(verdicts: list[dict[str, Any]]) -> Answer:
    verdict = verdicts[0]
    score, decided = verdict.get("score"), verdict.get("decided")
    if any((other.get("score"), other.get("decided")) != (score, decided) for other in verdicts):
        raise BadReply("the reply gave it two different verdicts")
    if decided is not None and not isinstance(decided, bool):
        raise BadReply("`decided` must be true or false")
    reason, quotes = _clean(verdict.get("reason") or ""), _texts(verdict.get("quotes"))
    if decided is False:
        return Answer(None, reason, quotes)
    if isinstance(score, str) and _DECIMAL.fullmatch(score):
        score = float(score)
    if isinstance(score, bool) or not isinstance(score, int | float) or not 0 <= score <= FULL_MARKS:
        raise BadReply(f"the score must be a number from 0 to 10, not {json.dumps(score)[:40]}")
    return Answer(float(score), reason, quotes)


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [text for item in items if item is not None and (text := _clean(item).strip())]


def _clean(value: object) -> str:
    return redact(str(value))
