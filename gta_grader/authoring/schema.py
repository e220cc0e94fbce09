"""The JSON Schema of a rubric file, for editors. It is made from the models that the loader uses."""

import json
from typing import Any

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from gta_grader.checks import check_class, check_names
from gta_grader.checks.fields import one_or_more
from gta_grader.evidence import Step
from gta_grader.model import Task
from gta_grader.model.published import RULES
from gta_grader.suites.webarena.pasted import NOTES, WRAPPERS

Schema = dict[str, Any]

_HELP = {
    "id": "Unique among its kind.",
    "goal": "What the agent is asked to do.",
    "inputs": "Files or folders that the agent is given, relative to this file.",
    "start_url": "For a task on a live site: the address of each tab that the agent finds open.",
    "require_login": "Refuse to run it unless the site's login is set.",
    "tags": "Metrics are broken down by tag.",
    "scoring": "The benchmark whose own rule gives the published score.",
    "cases": "A CSV file. Each row makes a task, with {{column}} filled in everywhere.",
    "checkpoints": "The parts. A checkpoint with none is a leaf.",
    "combine": "Score as the weighted mean of the parts, or as the best (any) or the worst (all).",
    "requirement": "One verifiable statement about the work.",
    "basis": "The words of the goal that demand it. No judge sees this.",
    "weight": "Its share among its siblings. Below 0 it is a penalty, whose requirement describes the fault.",
    "critical": "If it does not pass, its parent scores 0.",
    "holdout": "Never mention it in feedback.",
    "needs": "If one of these checkpoints fails, this one scores 0.",
    "check": "Decide this leaf by code.",
    "fact": "A statement that the work must make, in any words.",
    "reference": "What a right answer looks like, for the judge alone.",
    "path": "A glob over the deliverables. final.txt names the final message.",
    "scale": "binary scores 10 or 0, and is the default for a fact.",
    "visual": "The judge needs pictures of the work.",
    "trace": "The judge is also shown the agent's tool calls.",
    "steps": "What to do on a web page before the judge sees it.",
}
_PYDANTIC_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_NUMBER_AS_TEXT = r"\{\{.*\}\}|^\s*[-+]?\.?[0-9]"


def schema_text() -> str:
    """Covers the checks of plug-ins too. Rules that span keys, such as unique ids, are left to the loader."""
    task = TypeAdapter(Task).json_schema()
    definitions: Schema = task.pop("$defs")
    definitions |= {"Task": task, "Step": Step.model_json_schema()}
    del task["properties"]["folder"]
    task["properties"] |= {"cases": {"type": "string"}, "scoring": {"enum": sorted(RULES)}}
    checkpoint = definitions["Checkpoint"]["properties"]
    checkpoint |= {"check": _link("Check"), "steps": {"type": "array", "items": _link("Step")}}
    for properties, lists in ((task["properties"], ("inputs", "start_url", "tags")), (checkpoint, ("needs",))):
        properties |= {key: _one_or_more(properties[key]) for key in lists}
        properties |= {key: one | {"description": _HELP[key]} for key, one in properties.items() if key in _HELP}

    names = check_names()
    definitions["Check"] = {
        "type": "object",
        "required": ["type"],
        "properties": {"type": {"enum": names}},
        "allOf": [
            {"if": {"properties": {"type": {"const": name}}, "required": ["type"]}, "then": _link(name)}
            for name in names
        ],
    }
    for name in names:
        own = _check_schema(name)
        definitions |= own.pop("$defs", {}) | {name: own}
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "gta-grader rubric",
        "if": {"type": "array"},
        "then": {"items": _link("Task")},
        "else": _link("Task"),
        "$defs": {name: _as_people_write(one) for name, one in definitions.items()},
    }
    return json.dumps(schema, indent=1) + "\n"


def _link(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _one_or_more(schema: Schema) -> Schema:
    return {"anyOf": [schema, schema["items"]]}


def _check_schema(name: str) -> Schema:
    model = check_class(name)
    schema = model.model_json_schema()
    # `path` may stand beside the check instead.
    schema["required"] = [key for key in schema.get("required", ()) if key != "path"]
    properties = schema["properties"]
    for key, field in model.model_fields.items():
        properties[field.alias or key] = _with_short_forms(properties[field.alias or key], field)
    properties |= {key: {"type": ["object", "array"]} for key in WRAPPERS.get(name, ())}
    properties |= {key: {} for key in NOTES.get(name, ())}
    if name == "json_schema":
        properties["schema"] = {"type": ["object", "string"]}
    return schema


def _with_short_forms(schema: Schema, field: FieldInfo) -> Schema:
    if one_or_more in field.metadata:
        return _one_or_more(schema)
    if _link("Range") in schema.get("anyOf", ()):
        return {"anyOf": [*schema["anyOf"], {"type": "number"}]}
    return schema


def _as_people_write(schema: Schema) -> Schema:
    """The loader takes a number for text (`id: 1`), and text for a number or a switch (`"{{total}}"`)."""
    left_out = ("title", "format", "default") if schema.get("default") in (None, []) else ("title", "format")
    result = {_PYDANTIC_BOUNDS.get(key, key): value for key, value in schema.items() if key not in left_out}
    if "properties" in result:
        result["properties"] = {key: _as_people_write(one) for key, one in result["properties"].items()}
    if "anyOf" in result:
        result["anyOf"] = list(map(_as_people_write, result["anyOf"]))
    if "items" in result:
        result["items"] = _as_people_write(result["items"])
    match result.get("type"):
        case "string" if "enum" not in result:
            result["type"] = ["string", "number"]
        case "number" | "integer" as kind:
            result |= {"type": [kind, "string"], "pattern": _NUMBER_AS_TEXT}
        case "boolean":
            result |= {"type": ["boolean", "string"], "pattern": r"\{\{.*\}\}|^([Tt]rue|[Ff]alse|[Yy]es|[Nn]o)$"}
    return result
