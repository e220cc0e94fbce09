"""The steps of one GTA-Atomic record, whether structured or written as ReAct text."""

import json
import re
from collections.abc import Iterator

from gta_grader.model import Task
from gta_grader.model.atomic.reference import OFFERED, checks_of, reference_calls
from gta_grader.model.atomic.steps import Prediction, Step, calls_in, normalised
from gta_grader.traces.cleaning import error_of, text_of
from gta_grader.traces.gta import read_steps
from gta_grader.traces.react import REPLY_LINE, RESULT_LINE, parse_step
from gta_grader.traces.values import Record, mapping, mappings

_REACT = re.compile(r"(Action|Tool) Input:|Final ?Answer:")
# In a transcript, a tool's result runs until the agent's next reply begins.
_RESULT = re.compile(rf"{RESULT_LINE.pattern}(.*?)(?={REPLY_LINE.pattern}|\Z)", re.DOTALL | re.MULTILINE)


def flattened(value: object) -> Iterator[object]:
    waiting = [value]
    while waiting:
        if isinstance(item := waiting.pop(), list):
            waiting += reversed(item)
        elif item is not None:
            yield item


def is_step_by_step(record: Record) -> bool | None:
    """None if the record does not show its mode."""
    prediction, gold = record.get("prediction"), record.get("gold")
    first, first_gold = (value[0] if value and isinstance(value, list) else None for value in (prediction, gold))
    if isinstance(first, list) or isinstance(first_gold, list):
        return False
    if first_gold:
        return True
    if isinstance(prediction, list) and len(prediction) > 1:
        return all(mapping(step).get("role", "assistant") == "assistant" for step in prediction)
    return False if prediction else None


def structured(prediction: object, task: Task, *, step_by_step: bool, is_text: bool) -> list[object]:
    """In GTA's own shape. `is_text` says that the run has no structured call, so a message may hold ReAct text."""
    if step_by_step:
        replies = prediction if isinstance(prediction, list) else [prediction]
        return [_parsed(text, task) if (text := _react(one, is_text)) is not None else one for one in replies]
    replies = list(flattened(prediction))
    steps: list[object] = []
    for one in replies:
        if (text := _react(one, is_text)) is not None:
            is_one_reply = len(replies) > 1 and not _RESULT.match(text)
            steps += [_parsed(text, task)] if is_one_reply else _transcript(text, task)
        elif is_text and mapping(one).get("role") in ("system", "user") and steps:
            steps.append({**mapping(one), "role": "tool"})
        else:
            steps.append(one)
    return steps


def _react(step: object, is_text: bool) -> str | None:
    if isinstance(step, str):
        return step
    text = mapping(step).get("content")
    is_reply = is_text and mapping(step).get("role") == "assistant" and not mapping(step).get("meta")
    return text if is_reply and isinstance(text, str) and _REACT.search(text) else None


def _transcript(text: str, task: Task) -> Iterator[Record]:
    """Replies and results take turns, until a reply answers."""
    start = 0
    for result in _RESULT.finditer(text):
        if (reply := text[start : result.start()]).strip():
            if "content" in (step := _parsed(reply, task)):
                break
            yield step
        yield {"role": "tool", "content": result[1].strip()}
        start = result.end()
    if text[start:].strip():
        yield _parsed(text[start:], task)


def _parsed(reply: str, task: Task) -> Record:
    """A call of the reference is never refused, though a few of them do not fit their tool."""
    step = parse_step(reply)
    if _shape(read_step(step)) in map(_shape, reference_calls(task)):
        return step
    for _, check in checks_of(task, OFFERED):
        tools = {
            tool: {"inputs": [{"name": name, "optional": need == "optional"} for name, need in inputs.items()]}
            for tool, inputs in check["tools"].items()
        }
        return parse_step(reply, tools)
    return step


def read_step(step: object) -> Step:
    given = mapping(step)
    # The benchmark's evaluator counts a step as failed if it has this key at all.
    error = error_of(given) if "error" in given else None
    if given.get("tool_calls"):
        function = mapping(next(iter(mappings(given["tool_calls"])), {}).get("function"))
        if isinstance(function.get("name"), str):
            return Step("call", tool=function["name"], arguments=function.get("arguments"), error=error)
    elif given.get("role") == "tool":
        return Step("result")
    elif given.get("role") == "assistant":
        text = text_of(given.get("content"))
        if mapping(given.get("meta")).get("type") == "thought":
            return Step("thought", text, error=error)
        return Step("crash" if read_steps([given]).failure else "answer", text, error=error)
    return Step("malformed", text_of(step))


def predicted_steps(record: Record) -> Prediction | None:
    """Those of a structured step-by-step record; None for any other."""
    if not is_step_by_step(record):
        return None
    return Prediction(True, tuple(map(read_step, flattened(record.get("prediction")))), tuple(gold_calls(record)))


def gold_calls(record: Record) -> list[Step]:
    calls = calls_in(read_step(step) for step in flattened(record.get("gold")) if mapping(step).get("tool_calls"))
    return [call for call in calls if isinstance(call.arguments, dict)]


def signature(calls: list[Step]) -> list[str]:
    """The same for the same calls made on another machine."""
    return [_shape(call) for call in calls]


def _shape(call: Step) -> str:
    return json.dumps([call.tool, normalised(call.arguments, {})], sort_keys=True)
