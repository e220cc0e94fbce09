"""Finds a check by its `type`. Modules are imported on first use."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from gta_grader.checks.base import Check
from gta_grader.model import describe

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

_BUILT_IN = {
    "file_exists": "files.delivered:FileExists",
    "file_count": "files.delivered:FileCount",
    "contains": "text.words:Contains",
    "regex": "text.words:Regex",
    "absent": "text.words:Absent",
    "number": "text.stated:Number",
    "date": "text.stated:Date",
    "word_count": "files.measures:WordCount",
    "page_count": "files.measures:PageCount",
    "slide_count": "files.measures:SlideCount",
    "duration": "files.measures:Duration",
    "graphics": "files.measures:Graphics",
    "image_size": "files.measures:ImageSize",
    "image_similarity": "files.likeness:ImageSimilarity",
    "headings": "text.headings:Headings",
    "table": "tables.cells:TableShape",
    "table_cell": "tables.cells:TableCell",
    "table_equals": "tables.equality:TableEquals",
    "formulas": "tables.sheets:Formulas",
    "no_error_cells": "tables.sheets:NoErrorCells",
    "html": "text.html:Html",
    "json_path": "json.path:JsonPath",
    "command": "code.command:Command",
    "python": "code.python:Python",
    "json_schema": "json.schema:JsonSchema",
    "pending": "pending:Pending",
    "tool_calls": "traces.calls:ToolCalls",
    "tool_not_called": "traces.calls:ToolNotCalled",
    "budget": "traces.budget:Budget",
    "no_loops": "traces.conduct:NoLoops",
    "recovers": "traces.conduct:Recovers",
    "atomic_call": "atomic.calls:StepCall",
    "atomic_uses": "atomic.calls:UsesTool",
    "atomic_offered": "atomic.calls:OfferedTools",
    "atomic_image": "atomic.calls:ImageCalls",
    "atomic_answer": "atomic.answers:Answer",
    "string_match": "webarena.answers:StringMatch",
    "url_match": "webarena.urls:UrlMatch",
    "program_html": "webarena.pages:ProgramHtml",
    "form_field": "turking.field:FormField",
}


def check_names() -> list[str]:
    return sorted({*_BUILT_IN, *_plug_ins().names})


@cache
def check_class(name: str) -> type[Check]:
    """Raises LookupError, with a message for the rubric's author, if there is no such check."""
    if name in _BUILT_IN:
        built_in: type[Check] = resolve_name(f"gta_grader.checks.{_BUILT_IN[name]}")
        return built_in
    if name not in _plug_ins().names:
        raise LookupError(f"unknown check {name!r}; {_suggestion(name)}")
    entry = _plug_ins()[name]
    try:
        found = entry.load()
    except Exception as fault:
        raise LookupError(f"the check {name!r} ({entry.value}) failed to load: {describe(fault)}") from fault
    if not (isinstance(found, type) and issubclass(found, Check)):
        raise LookupError(f"the check {name!r} ({entry.value}) is not a subclass of gta_grader.checks.Check")
    return found


def parse_check(data: Mapping[str, Any], folder: Path, *, allow_unsandboxed: bool = False) -> Check:
    """Raises LookupError or pydantic's ValidationError. Files that the check names are relative to `folder`."""
    if not isinstance(name := data.get("type"), str):
        raise LookupError(f"a check needs a `type`, one of {', '.join(check_names())}")
    context = {"folder": folder, "allow_unsandboxed": allow_unsandboxed}
    return check_class(name).model_validate(data, context=context)


@cache
def _plug_ins() -> "EntryPoints":
    from importlib.metadata import entry_points

    return entry_points(group="gta_grader.checks")


def _suggestion(name: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, check_names(), n=1)
    return f"did you mean {close[0]!r}?" if close else f"the checks are {', '.join(check_names())}"
