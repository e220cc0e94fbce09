"""Finds the actions in a model's reply. It is parsed, and never run: a page can tell a model what to write."""

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from gta_grader.web.actions import FILLS, Fill

_START = re.compile(rf"\b({'|'.join(FILLS)})\s*\(")
_STRING = r"""'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ARGUMENTS = re.compile(rf"""(?:{_STRING}|[^()'"])*+\)""", re.DOTALL)
# Models leave apostrophes and line breaks unescaped. The value then runs to the quote that ends a line.
_UNESCAPED = re.compile(r"""\s*(['"])([^'"\n]+)\1\s*,\s*(['"])((?:(?!modify_\w+\().)*?)\3\s*\)[`;. ]*$""", re.S | re.M)
_LONGEST_CALL, _MOST_CALLS = 50_000, 2_000
_QUOTED = 200


class Unreadable(NamedTuple):
    action: str
    text: str


def parse_reply(reply: str) -> Iterator[Fill | Unreadable]:
    """Each call, such as `modify_radio('q1', '2')`, wherever it stands among prose and code fences."""
    reply, position = _whole(reply.rpartition("</think>")[2]), 0
    for _ in range(_MOST_CALLS):
        if not (start := _START.search(reply, position)):
            return
        position, limit = start.end(), start.end() + _LONGEST_CALL
        if (found := _ARGUMENTS.match(reply, position, limit)) and (values := _literals(found[0])):
            yield Fill(start[1], *values)
        elif found := _UNESCAPED.match(reply, position, limit):
            yield Fill(start[1], found[2], found[4])
        else:
            yield Unreadable(start[1], reply[start.start() : position + _QUOTED].partition("\n")[0])
        position = found.end() if found else position


def _literals(arguments: str) -> tuple[str, str] | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of escapes such as `\d`.
            call = ast.parse(f"action({arguments}", mode="eval").body
        assert isinstance(call, ast.Call)
        named = sorted(call.keywords, key=lambda keyword: "name" not in (keyword.arg or ""))
        values = [_text(node) for node in (*call.args, *(keyword.value for keyword in named))]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    match values:
        case [str(name), str(value)]:
            return name, value
    return None


def _text(node: ast.expr) -> str | None:
    match node:
        case ast.Constant(value=str() | int() | float() as value):
            return _whole(str(value))
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as value)):
            return str(-value)
        case ast.List(elts=items) if None not in (texts := [_text(item) for item in items]):
            return "|".join(filter(None, texts))
    return None


def _whole(text: str) -> str:
    """Without half of a surrogate pair, which JSON and Python's escapes can spell and no page can take."""
    return text.encode(errors="replace").decode()
