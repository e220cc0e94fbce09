"""The tools that act on the workspace. The model reads their docstrings and signatures."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import NonNegativeInt, TypeAdapter, ValidationError

from gta_grader.evidence import Document, Library, open_files
from gta_grader.harnesses.agent import Attempt
from gta_grader.harnesses.react.tools import Tool, ToolError, within
from gta_grader.model import CannotGrade
from gta_grader.runtime.completion import Json
from gta_grader.suites.folders import list_files

# Room for the line that says where a page of text ends.
_FOOTER = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Workspace:
    attempt: Attempt
    library: Library
    result_size: int
    seconds: float
    variables: Mapping[str, str]
    network: bool

    def tools(self) -> list[Tool]:
        return [_tool(method) for method in (self.list_files, self.read_file, self.write_file, self.run_command)]

    async def list_files(self, folder: str = ".") -> str:
        """Lists the files in a folder and all below it, with their sizes."""
        try:
            files, _ = await asyncio.to_thread(list_files, within(self.attempt.workspace, folder))
        except CannotGrade as fault:  # Too many.
            raise ToolError(str(fault)) from None
        return "\n".join(f"{name} ({files[name].stat().st_size} bytes)" for name in sorted(files)) or "No files."

    async def read_file(self, path: str, offset: NonNegativeInt = 0) -> str:
        """Gives the text that a reader would see in a file of any kind: documents, sheets, slides, PDFs, web pages,
        the words in an image. `offset` is the character to start at. For a file's source, use run_command.
        """
        if not (file := within(self.attempt.workspace, path)).is_file():
            raise ToolError(f"no such file: {path}")
        document = await asyncio.to_thread(lambda: open_files({file.name: file}, self.library)[0].document)
        if fault := document.broken or document.unread:
            raise ToolError(f"{path}: {fault}")
        text, end = _shown(document), offset + self.result_size - _FOOTER
        return text[offset:end] + (f"\n[Read on from offset {end}, of {len(text)}.]" if end < len(text) else "")

    async def write_file(self, path: str, content: str, append: bool = False) -> str:
        """Writes text to a file, and makes its folders. Make files that are not text with run_command."""
        file, data = within(self.attempt.workspace, path), content.encode()
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("ab" if append else "wb") as opened:
            opened.write(data)
        return f"Wrote {len(data)} bytes to {path}."

    async def run_command(self, command: str) -> str:
        """Runs a bash script in the workspace, and gives its output. `python` is there. Each call starts afresh, and
        only files in the workspace last.
        """
        # Standard input has no limit of length, as an argument has.
        outcome = await self.attempt.launch(
            ["bash", "-c", 'eval "$(cat)"'],
            command.encode(),
            variables=self.variables,
            seconds=self.seconds,
            network=self.network,
        )
        output = outcome.stdout + outcome.stderr
        if outcome.limit:
            raise ToolError(f"stopped at the limit of {outcome.limit}\n{output}")
        if outcome.status:
            raise ToolError(f"exit code {outcome.status}\n{output}")
        # Said first, or output that speaks of an exit code would be read as this command's.
        return f"Exit code 0\n{output}"


def _tool(method: Callable[..., Awaitable[str]]) -> Tool:
    adapter: TypeAdapter[Any] = TypeAdapter(method)  # type: ignore[arg-type]

    async def run(arguments: Json) -> str:
        try:
            return str(await adapter.validate_python(arguments))
        except ValidationError as error:
            raise ToolError("; ".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())) from None

    return Tool(method.__name__, " ".join((inspect.getdoc(method) or "").split()), adapter.json_schema(), run)


def _shown(document: Document) -> str:
    lines, place = [], ""
    for passage in document.passages:
        if passage.place != place:
            lines.append(f"[{(place := passage.place)}]")
        lines += filter(None, (passage.text, passage.notes))
    lines += (f"[Not read: {gap}]" for gap in document.gaps)
    return "\n".join(lines) or f"[No text. {document.kind}: {document.properties}]"
