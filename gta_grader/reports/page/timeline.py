"""A trace, cut to a size that a page can hold many of."""

from dataclasses import asdict
from typing import Any

from gta_grader.model.trace import Call, Trace
from gta_grader.runtime.secrets import redact

_MOST_CALLS = 2_000
# Shared among the arguments, results and remarks of the calls.
_CHARACTERS = 300_000
_SHORTEST_FIELD, _LONGEST_FIELD = 120, 2_000


def timeline_of(trace: Trace) -> dict[str, Any]:
    """Of a very long one, the calls in the middle are left out."""
    count = len(trace.calls)
    half = _MOST_CALLS // 2
    shown = range(count) if count <= _MOST_CALLS else [*range(half), *range(count - half, count)]
    size = min(max(_CHARACTERS // (3 * len(shown) or 1), _SHORTEST_FIELD), _LONGEST_FIELD)
    return {
        "count": count,
        "calls": [_call(index + 1, trace.calls[index], size) for index in shown],
        "search": trace.search and _cleaned(asdict(trace.search)),
    }


def clipped(text: str, size: int) -> str:
    """Its start and its end. Keys go first, since one that was cut in two would not be recognised."""
    text = redact(text)
    if len(text) <= size:
        return text
    return f"{text[: size - size // 4]} […{len(text) - size:,} characters left out…] {text[len(text) - size // 4 :]}"


def _call(number: int, call: Call, size: int) -> dict[str, Any]:
    texts = {
        "tool": call.tool,
        "arguments": "" if call.arguments_json == "null" else call.arguments_json,
        "cause": call.cause,
        "result": call.result,
        "remark": call.remark,
    }
    notes = {"placeholder": call.dummy, "reads like an error": call.reads_as_error, "subagent": call.subagent}
    return {
        "number": number,
        "outcome": call.outcome,
        "seconds": call.seconds,
        "notes": [note for note, holds in notes.items() if holds],
        **{name: clipped(text, size) for name, text in texts.items() if text},
    }


def _cleaned(value: object) -> object:
    if isinstance(value, dict):
        return {name: _cleaned(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_cleaned(part) for part in value]
    return clipped(value, _LONGEST_FIELD) if isinstance(value, str) else value
