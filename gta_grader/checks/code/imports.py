"""Tells a package that this machine lacks from a module that the agent failed to deliver."""

import re
from collections.abc import Collection
from pathlib import Path

from gta_grader.evidence import Evidence, limits
from gta_grader.model import CannotGrade

_MISSING = re.compile(
    r"No module named (?:'(\w+)'|(\w+)$)|Cannot find (?:module|package) '([@\w][\w./-]*)'", re.MULTILINE
)
_SOURCES = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh")
# What programmers call their own modules.
_LOCAL_NAMES = {"app", "common", "config", "constants", "core", "helpers", "lib", "main", "models", "src", "utils"}


def require_packages(output: str, evidence: Evidence, modules: Collection[str], *, are_all: bool) -> None:
    """Raises CannotGrade if a failed run lacked a package. `modules` are due from the agent, and perhaps others too."""
    files = {**{one.name: one.source.path for one in evidence.inputs}, **evidence.submission.files}
    for name in sorted({"".join(groups) for groups in _MISSING.findall(output)}):
        word = re.escape(name)
        is_delivered = any(name in (*Path(file).parts, Path(file).stem) for file in files)
        is_asked_for = re.search(rf"\b{word}(?:\.py\b|/)|\b(?:named|called) \W?{word}\b", evidence.task.goal)
        if name in modules or name in _LOCAL_NAMES or is_delivered or is_asked_for:
            continue
        imports = re.compile(
            rf"^\s*(?:from|import)\s[^#\n]*?\b{word}\b|(?:require\(|from )['\"]{word}['\"]".encode(), re.MULTILINE
        )
        sources = (path for file, path in files.items() if file.endswith(_SOURCES))
        readable = (path for path in sources if path.stat().st_size <= limits.TEXT_BYTES)
        if are_all or name == "pytest" or any(imports.search(path.read_bytes()) for path in readable):
            raise CannotGrade(f"the code needs {name}: install it or, if it was to be delivered, list it in `modules`")
