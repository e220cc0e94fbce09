"""ReAct text, read as Lagent reads it."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from gta_grader.traces.values import Record, mappings, word


class _Labels(NamedTuple):
    action: str
    input: str
    answer: str


_USUAL = _Labels("Action:", "Action Input:", "Final Answer:")
_VARIANT = _Labels("Tool:", "Tool Input:", "FinalAnswer:")


def parse_step(text: str, tools: Mapping[str, Record] | None = None) -> Record:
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


def _unfenced(text: str) -> str:
    return text[len("```json") : -len("```")] if text.startswith("```json") and text.endswith("```") else text


def _argument_fault(arguments: Record, tool: Record) -> str | None:
    optional = {word(given.get("name")): given.get("optional") for given in mappings(tool.get("inputs"))}
    if unknown := sorted(arguments.keys() - optional.keys()):
        return f"unknown arguments: {', '.join(unknown)}"
    if missing := [name for name in optional if not optional[name] and name not in arguments]:
        return f"missing arguments: {', '.join(missing)}"
    return None


def _call(name: str, arguments: object, error: tuple[str, str] | None = None) -> Record:
    call = {"type": "function", "function": {"name": name, "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]} | (
        {"error": {"type": error[0], "msg": error[1]}} if error else {}
    )
