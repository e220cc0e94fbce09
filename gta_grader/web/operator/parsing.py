"""Reads a model's reply as a summary, a reason and one action. The call is parsed, and never run."""

import ast
import re
import warnings
from collections.abc import Mapping

from gta_grader.judges.reply import without_thinking
from gta_grader.web.browsing.terms import Action
from gta_grader.web.operator.actions import SIGNATURES
from gta_grader.web.operator.tree import Proposal

_PARTS = ("summary", "reason", "action")
_HEADING = re.compile(
    r"^[ \t#*_>\d.-]{0,10}(?:page )?(summary|reason|action)(?:ing)?[*_ ]{0,4}(?::[*_]{0,2}|\r?$)", re.I | re.M
)
_START = re.compile(r"\b([a-z_]{1,40})\s?\(")
_STRING = r"""'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ARGUMENTS = re.compile(rf"""(?:{_STRING}|[^()'"])*+\)""", re.DOTALL)
_LONGEST_REPLY = 200_000
_LONGEST_ID = 9


class Malformed(Exception):
    """The cause, in words for the model. `reply` is what it wrote."""

    def __init__(self, cause: str, reply: str = "") -> None:
        super().__init__(cause)
        self.reply = reply


def parse_reply(reply: str) -> Proposal:
    """Raises Malformed. If there are several actions, the first counts."""
    if len(reply) > _LONGEST_REPLY:
        raise Malformed(f"the reply is longer than the limit of {_LONGEST_REPLY:,} characters")
    text = without_thinking(reply).encode(errors="replace").decode()
    parts: dict[str, str] = {}
    heading, start = "", 0
    for found in _HEADING.finditer(text):
        # The action runs to the end, since text to be typed may itself hold a heading.
        if heading != "action":
            parts.setdefault(heading, text[start : found.start()].strip())
            heading, start = found[1].lower(), found.end()
    parts.setdefault(heading, text[start:].strip())
    if missing := [name for name in _PARTS if not parts.get(name)]:
        raise Malformed(f"`{missing[0].title()}:` is missing; write Summary, Reason and Action, in that order", text)
    try:
        return Proposal(parse_action(parts["action"]), parts["reason"], parts["summary"])
    except Malformed as fault:
        raise Malformed(str(fault), parts["action"]) from None


def parse_action(text: str) -> Action:
    """The first call in the text. Raises Malformed."""
    if not (start := next((one for one in _START.finditer(text) if one[1] in SIGNATURES), None)):
        raise Malformed("there is no call to one of the listed actions, such as click(12)")
    name, signature = start[1], SIGNATURES[start[1]]
    wanted = [*filter(None, signature), *["press_enter"] * (name == "fill")]
    positional, named = _literals(text, start.end())
    given = dict(zip(wanted, positional, strict=False))
    is_surplus = len(positional) > len(wanted) or named.keys() - (set(wanted) - given.keys())
    given |= named
    if is_surplus or set(filter(None, signature)) - given.keys():
        raise Malformed(f"write it as {name}({', '.join(wanted)})")
    return Action(
        name,
        _number(signature.target, given[signature.target]) if signature.target else None,
        _text(signature.text, given[signature.text]) if signature.text else "",
        _flag(given.get("press_enter", False)),
    )


def _literals(text: str, position: int) -> tuple[list[object], Mapping[str, object]]:
    unreadable = Malformed("the call does not parse: put text in double quotes, and escape any inside it")
    if not (arguments := _ARGUMENTS.match(text, position)):
        raise unreadable
    # Models leave line breaks in a string unescaped.
    source = re.sub(_STRING, lambda one: re.sub(r"\r?\n", r"\\n", one[0]), arguments[0], flags=re.DOTALL)
    try:
        with warnings.catch_warnings(action="ignore"):  # Of escapes such as `\d`.
            call = ast.parse(f"action({source}", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise unreadable from None
    if not isinstance(call, ast.Call):
        raise unreadable
    return [_value(node) for node in call.args], {one.arg or "": _value(one.value) for one in call.keywords}


def _value(node: ast.expr) -> object:
    match node:
        case ast.Constant(value=str() | bool() as value):
            return value
        case ast.Constant(value=int() | float()) if node.end_col_offset and node.end_col_offset - node.col_offset < 99:
            return node.value
        case ast.Name(id="true" | "false" as word):
            return word == "true"
        case ast.List(elts=[ast.Constant(value=int()) as only]):  # As the page writes an id.
            return _value(only)
    raise Malformed("each argument must be a literal: a number, text in double quotes, True or False")


def _number(name: str, value: object) -> int:
    digits = str(value).strip("[] ")
    if not (digits.isascii() and digits.isdigit() and len(digits) <= _LONGEST_ID):
        raise Malformed(f"`{name}` must be a whole number")
    return int(digits)


def _text(name: str, value: object) -> str:
    # 2.10 would be typed as 2.1.
    if isinstance(value, bool | float):
        raise Malformed(f"`{name}` must be text in double quotes")
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _flag(value: object) -> bool:
    if (word := str(value).lower()) not in ("true", "false", "1", "0"):
        raise Malformed("`press_enter` must be True or False")
    return word in ("true", "1")
