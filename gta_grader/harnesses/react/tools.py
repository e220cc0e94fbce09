"""What a tool is, wherever it comes from."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gta_grader.runtime.completion import Json

NO_ACTION = "NoAction"


class ToolError(Exception):
    """A call that failed through the agent's doing. The model is told, and goes on."""


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    schema: Json
    # None for a tool that is only described.
    run: Callable[[Json], Awaitable[str]] | None = None


class Call(NamedTuple):
    id: str
    tool: str
    # Text where the model wrote no JSON object.
    arguments: Json | str
    # What a provider wants back with the call, such as Gemini's thought signature.
    extra_content: object = None

    def fault(self, tools: Mapping[str, Tool]) -> str | None:
        """Why it cannot be made. The values are for the tool to judge."""
        if self.tool == NO_ACTION:
            return "the reply holds neither `Action:` with `Action Input:` nor `Final Answer:`"
        if self.tool not in tools:
            return f"no such tool: {self.tool}. The tools are {', '.join(tools)}"
        if isinstance(self.arguments, str):
            return "the input is not a valid JSON object"
        schema = tools[self.tool].schema
        if missing := [name for name in schema.get("required", ()) if name not in self.arguments]:
            return f"missing arguments: {', '.join(missing)}"
        unknown = [name for name in self.arguments if name not in schema.get("properties", ())]
        if unknown and schema.get("additionalProperties") is False:
            return f"unknown arguments: {', '.join(unknown)}"
        return None


def closed_schema(properties: Json, required: list[str]) -> Json:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def within(workspace: Path, name: str) -> Path:
    """The real path of a file or folder that the model names, which neither `..` nor a link may lead outside."""
    try:
        path = (workspace / name).resolve()
    except (ValueError, RuntimeError):  # A null byte, or links in a loop.
        raise ToolError(f"{name!r} is not a usable path") from None
    if not path.is_relative_to(workspace.resolve()):
        raise ToolError(f"{name} is outside the workspace")
    if path.exists() and not (path.is_file() or path.is_dir()):  # Opening a pipe would block.
        raise ToolError(f"{name} is not an ordinary file")
    return path
