"""GTA's own lists of steps: its reference dialogs, and what OpenCompass and its forks record."""

import re
from collections.abc import Iterable

from gta_grader.model.trace import Trace
from gta_grader.traces.builder import Builder
from gta_grader.traces.cleaning import error_of, text_of
from gta_grader.traces.values import LISTS, OBJECTS, Record, mapping, mappings, word

_NOT_A_TOOL = {"NoAction": "the reply names no action", "InvalidAction": "no such tool"}
_CRASH = re.compile(r"\[\w*(Agent|Inferencer)Error\]")
_DUMMY = "Dummy Result"


def read_steps(steps: Iterable[object]) -> Trace:
    """Takes a record's `prediction` as it is: a list of steps, or a list of such lists."""
    builder = Builder("gta")
    add_steps(steps, builder)
    return builder.finish()


def add_steps(steps: Iterable[object], builder: Builder) -> None:
    for step in steps:
        for one in step if isinstance(step, LISTS) else [step]:
            _read_step(mapping(one), builder)


def _read_step(step: Record, builder: Builder) -> None:
    if step.get("role") == "tool":
        _read_result(step, builder)
    elif step.get("role") == "assistant":
        text, kind = text_of(step.get("content")), mapping(step.get("meta")).get("type")
        calls = list(mappings(step.get("tool_calls")))
        if not calls and (kind == "error" or step.get("error") or _CRASH.match(text)):
            builder.fail_run(text or error_of(step))
            return
        # A thought is recorded apart from the call that the same reply made.
        if kind != "thought":
            builder.step()
        builder.say(text or word(step.get("thought")))
        if calls:
            # Calls have no ids, and one that failed may have no result.
            builder.forget_waiting()
        for entry in calls:
            function = mapping(entry.get("function"))
            call = builder.call("", word(function.get("name")), function.get("arguments"))
            builder.settle(call, None, "unknown", error_of(step) or _NOT_A_TOOL.get(call.tool, ""))


def _read_result(step: Record, builder: Builder) -> None:
    content = step.get("content")
    cause = error_of(step) or error_of(mapping(content))
    if isinstance(content, OBJECTS):
        content = [content] if "type" in content else content.get("result", None if cause else content)
    call = builder.answer("", content, "ok", cause)
    if call and call.outcome == "ok":
        call.dummy = text_of(content).strip() == _DUMMY
