"""Finds a check by its `type`. Modules are imported on first use."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from gta_grader.checks.base import Check

_BUILT_IN: dict[str, str] = {}


@cache
def check_class(name: str) -> type[Check]:
    """Raises LookupError, with a message for the rubric's author, if there is no such check."""
    if name not in _BUILT_IN:
        raise LookupError(f"unknown check {name!r}")
    found: type[Check] = resolve_name(f"gta_grader.checks.{_BUILT_IN[name]}")
    return found


def parse_check(data: Mapping[str, Any], folder: Path, *, allow_unsandboxed: bool = False) -> Check:
    """Raises LookupError or pydantic's ValidationError. Files that the check names are relative to `folder`."""
    context = {"folder": folder, "allow_unsandboxed": allow_unsandboxed}
    return check_class(data["type"]).model_validate(data, context=context)
