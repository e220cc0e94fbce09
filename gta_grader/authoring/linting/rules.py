"""What can be told of a task by reading it."""

import ast
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gta_grader.authoring.linting.finding import Remark
from gta_grader.authoring.wording import wording_faults
from gta_grader.checks.language import patterns
from gta_grader.model import Task
from gta_grader.model.atomic.reference import SCORING as ATOMIC

# Their importers write leaves of no weight on purpose, for other metrics or for information.
_WEIGHTLESS_BY_DESIGN = (ATOMIC, "pinchbench")
_ANY_PROSE = ("no", "OK", "Lorem ipsum.")
# With these, a pattern can match most texts and still rule some out.
_RULES_OUT = re.compile(r"\(\?<?!|[$^]|\\[AZ]")
_ALWAYS_SUCCEED = ("true", ":", "echo", "printf")
_MAY_LEAVE_EARLY = {"set", "exit", "exec", "trap", "source", "eval", "kill"}
_SHELL_SIGNS = "();<>|&\n"


def read_task(task: Task) -> Iterator[Remark]:
    nodes = list(task.walk())
    needed = {name for checkpoint, _ in nodes for name in checkpoint.needs}
    for checkpoint, _ in nodes:
        if checkpoint.check and (cause := _why_it_cannot_fail(checkpoint.check, task.folder)):
            yield Remark(checkpoint.id, "error", "cannot-fail", cause)
        has_effect = checkpoint.weight or checkpoint.critical or checkpoint.id in needed
        if checkpoint.is_leaf and not has_effect and task.scoring not in _WEIGHTLESS_BY_DESIGN:
            message = "has no weight, is not critical and nothing needs it, so it changes no score"
            yield Remark(checkpoint.id, "warning", "no-effect", message)
    yield from (Remark(one.checkpoint, "warning", one.rule, one.message) for one in wording_faults(nodes))


def _why_it_cannot_fail(check: dict[str, Any], folder: Path) -> str | None:
    """Beyond what loading refuses. Each of these still needs a file to look at, but nothing of what is in it."""
    match check:
        case {"type": "regex", "pattern": pattern}:
            if not _RULES_OUT.search(pattern) and all(patterns.search(pattern, text) for text in _ANY_PROSE):
                return f"/{pattern}/ matches any prose"
        case {"type": "command", "run": run}:
            if script := next(filter(_always_succeeds, run if isinstance(run, list) else [run]), None):
                return f"`{script.strip()}` exits with 0 whatever the work is"
        case {"type": "python", "file": file}:
            if name := _idle_test(folder / file):
                return f"{name} in {file} tests nothing"
        case {"type": "html", "selector": "html" | "body" | "*"} if check.keys() <= {"type", "selector", "path"}:
            return f"every page has a match for {check['selector']}"
        case {"tolerance": str(share)} if share.strip().endswith("%") and float(share.strip()[:-1]) >= 100:
            return f"a tolerance of {share} admits anything from zero to twice the value"
    return None


def _always_succeeds(script: str) -> bool:
    """Whether its last command, which gives the exit status, is always reached and never fails."""
    lexer = shlex.shlex(script.strip().rstrip(";"), punctuation_chars=_SHELL_SIGNS)
    lexer.whitespace, lexer.whitespace_split = " \t", True
    try:
        tokens = list(lexer)
    except ValueError:  # Quoting that only the shell understands.
        return False
    start = max((index + 1 for index, token in enumerate(tokens) if token in (";", "\n", "||")), default=0)
    last = tokens[start:]
    if not last or _MAY_LEAVE_EARLY & set(tokens[:start]) or any(token[0] in _SHELL_SIGNS for token in last):
        return False
    return last[0] in _ALWAYS_SUCCEED or last == ["exit", "0"]


def _idle_test(file: Path) -> str | None:
    def is_idle(statement: ast.stmt) -> bool:
        value = statement.test if isinstance(statement, ast.Assert) else getattr(statement, "value", None)
        # `assert (a == b, "why")` asserts a tuple, which is true.
        is_true = isinstance(value, ast.Tuple) or (isinstance(value, ast.Constant) and bool(value.value))
        return isinstance(statement, ast.Pass) or (is_true and not isinstance(statement, ast.Assign))

    tests = (node for node in ast.parse(file.read_bytes()).body if isinstance(node, ast.FunctionDef))
    return next((test.name for test in tests if test.name.startswith("test") and all(map(is_idle, test.body))), None)
