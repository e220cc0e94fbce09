"""The rubric author's test functions, each of which earns its share of the credit."""

import ast
import json
import secrets
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from pydantic import model_validator

from gta_grader.checks.code.execution import Execution, Step, last_output
from gta_grader.checks.fields import RubricFile, files_under
from gta_grader.model import CannotGrade
from gta_grader.runtime.sandbox import Outcome

_RUNNER = Path(__file__).with_name("python_runner.py")


class Python(Execution):
    file: RubricFile

    @property
    def authors_files(self) -> list[Path]:
        return [*self.files, self.file]

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        tree = _parse(self.file)
        if not _test_names(tree, self.file):
            raise ValueError(f"{self.file} has no function named test_*")
        own = {part for path in self.authors_files for file in files_under(path) for part in _module_names(file, path)}
        for name in sorted(_imports(tree) - own - set(self.delivered_modules)):
            if not find_spec(name):
                raise ValueError(f"{self.file} imports {name}: install it or, if it is delivered, list it in `modules`")
        return self

    def steps(self) -> list[Step]:
        command = [sys.executable, "-P", "-B", "-c", _RUNNER.read_text(encoding="utf-8")]
        order = {"file": self.place_of(self.file), "modules": self.delivered_modules}
        steps = []
        for name in _test_names(_parse(self.file), self.file):
            seal = secrets.token_hex()
            stdin = json.dumps({**order, "test": name, "seal": seal}).encode()
            steps.append(Step(name, command, partial(_assess, name, seal), stdin))
        return steps


def _assess(name: str, seal: str, outcome: Outcome) -> tuple[float, str]:
    _, sealed, rest = outcome.stdout.partition(seal)
    if not sealed:
        return 0, f"ended early with {last_output(outcome)}"
    credit, message = json.loads(rest.partition("\n")[0])
    if credit is None:
        raise CannotGrade(f"{name} is itself at fault: {message}")
    return credit, message


def _parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes())
    except SyntaxError as error:
        raise ValueError(f"{file}:{error.lineno}: {error.msg}") from None


def _test_names(tree: ast.Module, file: Path) -> list[str]:
    names = []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test"):
            names.append(node.name)
            is_plain = isinstance(node, ast.FunctionDef) and len(node.args.args) == len(node.args.defaults)
        else:
            members = node.body if isinstance(node, ast.ClassDef) else []
            is_plain = not any(getattr(member, "name", "").startswith("test") for member in members)
        if not is_plain:
            raise ValueError(
                f"{file}:{node.lineno}: tests are plain functions with no arguments; run other kinds with `command`"
            )
    return list(dict.fromkeys(names))


def _imports(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}


def _module_names(file: Path, root: Path) -> tuple[str, ...]:
    return (root.parent.name, *file.relative_to(root.parent).with_suffix("").parts)
