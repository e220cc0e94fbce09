"""ReAct text, read as Lagent reads it."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gta_grader.traces.builder import Builder
from gta_grader.traces.cleaning import error_of
from gta_grader.traces.values import Record, mappings, word


class _Labels(NamedTuple):
    action: str
    input: str
    answer: str


_USUAL = _Labels("Action:", "Action Input:", "Final Answer:")
_VARIANT = _Labels("Tool:", "Tool Input:", "FinalAnswer:")
REPLY_LINE = re.compile(r"^(Thought|Action|Tool|Final ?Answer):", re.MULTILINE)
RESULT_LINE = re.compile(r"^(?:Response|Observation):", re.MULTILINE)


def parse_step(text: str, tools: Mapping[str, Record] | None = None) -> dict[str, Any]:
    """One reply as a step in GTA's shape: an answer, a call, or a call with an `error`.

    `tools` are those on offer, by name and shaped as in `toolmeta.json`. With them, an unknown tool, a missing
    argument and an unknown argument are errors too.
    """
    labels = _USUAL if _USUAL.answer in text or _USUAL.input in text else _VARIANT
    if labels.answer in text:
        return {"role": "assistant", "content": text.rpartition(labels.answer)[2]}
    name = text.rpartition(labels.action)[2].partition("\n")[0].strip()
    if labels.action not in text or labels.input not in text or not name:
        return _call("NoAction", "", ("API_ERROR", "the reply names no action"))
    written = text.partition(labels.input)[2].strip().strip('"')
    if tools is not None and name not in tools:
        return _call("InvalidAction", written, ("API_ERROR", f"no such tool: {name}"))
    try:
        arguments = json.loads(_unfenced(written))
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        return _call(name, written, ("ARGS_ERROR", "the input is not a JSON object"))
    if tools is not None and (fault := _argument_fault(arguments, tools[name])):
        return _call(name, written, ("ARGS_ERROR", fault))
    return _call(name, arguments)


def read_transcript(lines: Iterable[str], builder: Builder) -> None:
    """A whole run as text: replies, each followed by what the harness wrote back. Nothing flags a tool's failure."""
    block: list[str] = []
    read = None
    for line in lines:
        opened = _read_result if RESULT_LINE.match(line) else _read_reply if REPLY_LINE.match(line) else read
        if opened is not read:
            if read:
                read("".join(block), builder)
            block, read = [], opened
        block.append(line)
    if read:
        read("".join(block), builder)


def _read_reply(text: str, builder: Builder) -> None:
    step = parse_step(text)
    builder.step()
    builder.say(step.get("content", "").strip())
    for entry in step.get("tool_calls", ()):
        call = builder.call("", entry["function"]["name"], entry["function"]["arguments"])
        builder.settle(call, None, "unknown", error_of(step))


def _read_result(text: str, builder: Builder) -> None:
    builder.answer("", text.partition(":")[2].strip(), "unknown")


def _unfenced(text: str) -> str:
    return text[len("```json") : -len("```")] if text.startswith("```json") and text.endswith("```") else text


def _argument_fault(arguments: Record, tool: Record) -> str | None:
    optional = {word(given.get("name")): given.get("optional") for given in mappings(tool.get("inputs"))}
    if unknown := sorted(arguments.keys() - optional.keys()):
        return f"unknown arguments: {', '.join(unknown)}"
    if missing := [name for name in optional if not optional[name] and name not in arguments]:
        return f"missing arguments: {', '.join(missing)}"
    return None


def _call(name: str, arguments: object, error: tuple[str, str] | None = None) -> dict[str, Any]:
    call = {"type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]} | (
        {"error": {"type": error[0], "msg": error[1]}} if error else {}
    )
