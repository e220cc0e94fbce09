"""GTA-Atomic: the tools that each task offers, and the mode in which each step is predicted and no tool runs."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from gta_grader.harnesses.react.history import History
from gta_grader.harnesses.react.model import Model
from gta_grader.harnesses.react.prompts import prompts
from gta_grader.harnesses.react.tools import Call, Tool, closed_schema
from gta_grader.model import InputError, Task
from gta_grader.model.atomic.reference import OFFERED, checks_of
from gta_grader.runtime.chat_errors import BadReply
from gta_grader.runtime.completion import Json
from gta_grader.suites import gta_atomic
from gta_grader.suites.data_file import DataFile
from gta_grader.traces.cleaning import text_of
from gta_grader.traces.values import Record, mapping, mappings, word

_TYPES = {"int": "integer", "float": "number", "bool": "boolean"}


def offered(task: Task) -> list[str]:
    return [name for _, check in checks_of(task, OFFERED) for name in check["tools"]]


class Dataset:
    """What a task's checkpoints leave out: the reference dialogs, and the descriptions of the tools."""

    def __init__(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        self.dialogs: dict[str, list[Json]] = {}
        self.tools: dict[str, Tool] = {}
        for path in (file for one in rubrics for file in (sorted(one.glob("*.json")) if one.is_dir() else [one])):
            if path.suffix.lower() == ".json" and gta_atomic.recognises(data := DataFile(path).data):
                self.dialogs |= {task.id: data[task.id]["dialogs"] for task in tasks if task.id in data}
                if not (described := path.with_name("toolmeta.json")).is_file():
                    raise InputError(f"{described}: No such file; it comes with the dataset, and describes its tools")
                self.tools |= {
                    name: _tool(name, mapping(one)) for name, one in mapping(DataFile(described).data).items()
                }
        for task in tasks:
            if task.id not in self.dialogs:
                raise InputError(f"task {task.id}: step by step takes only the tasks of GTA-Atomic's own dataset.json")
            if absent := [name for name in offered(task) if name not in self.tools]:
                raise InputError(f"task {task.id}: toolmeta.json does not describe {', '.join(absent)}")


async def predict(dialog: list[Json], history: History, model: Model, steps: list[Json]) -> None:
    """Adds to `steps` what the model would do in the place of each reference reply, having seen those before it."""
    replies = [step for step in dialog if step.get("role") == "assistant"]
    call = None
    for step in dialog:
        if step.get("role") == "user":
            history.tell("user", step["content"])
        elif step.get("role") == "assistant":
            if step is replies[-1]:
                history.tell("user", prompts.render("answer_now"))
            call = _reference_call(step, f"call{len(steps):05}")
            steps.append(await _prediction(history, model, call))
            history.reply(word(step.get("thought") or step.get("content")).strip(), [call] if call else [])
        elif call:
            history.answer(call, text_of(mapping(step.get("content")).get("content", step.get("content"))))


def record(dialog: list[Json], steps: list[Json]) -> bytes:
    """As OpenCompass writes one. Steps that were not reached are failures, so that they stay in every divisor."""
    gold = [step for step in dialog if step.get("role") == "assistant"]
    steps = steps + [_failed("the time ran out")] * (len(gold) - len(steps))
    return json.dumps({"0": {"origin_prompt": [dialog[:1]], "prediction": steps, "gold": gold}}, indent=1).encode()


async def _prediction(history: History, model: Model, reference: Call | None) -> Json:
    try:
        reply = await model.ask(history)
    except BadReply as error:
        return _failed(str(error))
    if not reply.calls:
        return {"role": "assistant", "content": reply.text}
    call = reply.calls[0]
    function = {"name": call.tool, "arguments": call.arguments}
    step: Json = {"role": "assistant", "tool_calls": [{"type": "function", "function": function}]}
    # A few reference calls do not fit their own tool.
    is_reference = reference and (reference.tool, reference.arguments) == (call.tool, call.arguments)
    if not is_reference and (fault := call.fault(model.tools)):
        step["error"] = {"type": "ARGS_ERROR" if call.tool in model.tools else "API_ERROR", "msg": fault}
    return step


def _failed(cause: str) -> Json:
    return {"role": "assistant", "content": "", "error": {"type": "API_ERROR", "msg": cause}, "meta": {"type": "error"}}


def _reference_call(step: Json, call_id: str) -> Call | None:
    functions = (mapping(entry.get("function")) for entry in mappings(step.get("tool_calls")))
    return next((Call(call_id, word(one.get("name")), dict(mapping(one.get("arguments")))) for one in functions), None)


def _tool(name: str, described: Record) -> Tool:
    inputs = list(mappings(described.get("inputs")))
    required = [word(one.get("name")) for one in inputs if not one.get("optional")]
    return Tool(name, word(described.get("description")), closed_schema(dict(_properties(inputs)), required))


def _properties(inputs: list[Record]) -> Iterable[tuple[str, Json]]:
    for one in inputs:
        about = one.get("description") or ("The path of an image." if one.get("type") == "image" else None)
        schema = {
            "type": _TYPES.get(word(one.get("type")), "string"),
            "description": about,
            "default": one.get("default"),
        }
        yield word(one.get("name")), {key: value for key, value in schema.items() if value is not None}
