"""Blanks out of a text whatever repeats a check's value, a fact or a reference."""

import calendar
import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from gta_grader.checks.language.number_words import spelled_numbers
from gta_grader.evidence.decoding import decode
from gta_grader.judges.embedded.words import FUNCTION_WORDS
from gta_grader.model import Checkpoint, Task

BLANK = "[withheld]"
# The keys of a check that say where and how to look. Every other key, a plug-in's too, holds what to find.
_NOT_VALUES = frozenset(
    {"type", "path", "near", "and_near", "sheet", "row", "column", "cell", "query", "selector", "unit", "tolerance"}
    | {"order", "ordered", "match", "credit", "names", "ignore", "modules", "seconds", "memory_mb", "step"}
)
# The keys that hold the terms of the work. What the goal states of those is no answer.
_TERMS = frozenset({"min", "max", "width", "height", "columns"})
_FILE_NAME = re.compile(r"[\w-]+\.[a-z]\w{1,4}\b")
_FILE_KEYS = ("reference", "schema", "file", "files")
_LONGEST_FILE = 1_000_000
# Scripts that are written without spaces are compared letter by letter.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"(?P<number>\d+(?:(?:[.,]|[ \xa0\u202f'](?=\d{{3}}\b))\d+)*)|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_PATTERN_SYNTAX = re.compile(r"\(\?[a-z]+\)|\\[a-zA-Z][*+?]?|\[[^\]]*\][*+?]?|\{[\d,]+\}")


class _Token(NamedTuple):
    start: int
    end: int
    # A word without its ending, or a number's significant digits.
    form: str


class _Secret(NamedTuple):
    words: frozenset[str]
    numbers: frozenset[str]


class Withholder:
    def __init__(self, task: Task) -> None:
        self._public = {token.form for token in _tokens(task.goal)}
        self._file_names = set(_FILE_NAME.findall(task.goal))
        self._secrets = {leaf.id: set(map(_secret, _secrets_of(leaf, task, self._public))) for leaf, _ in task.walk()}
        self._all = {secret for found in self._secrets.values() for secret in found}
        self._numbers = {short for secret in self._all for number in secret.numbers for short in _roundings(number)}

    def __call__(self, text: str, leaf: Checkpoint) -> str:
        """`text` is about `leaf`. Words of the goal stay, unless they spell out the leaf's own answer."""
        tokens, own = list(_tokens(text)), self._secrets[leaf.id]
        # A file that the goal names stays, unless it may be the answer.
        for name in _FILE_NAME.finditer(text):
            if name[0] in self._file_names and not any(_secret(name[0]).words <= secret.words for secret in own):
                tokens = [token for token in tokens if not name.start() <= token.start < name.end()]
        present = {token.form for token in tokens}
        withheld = self._numbers - self._public
        for secret in self._all:
            # One word in common with a longer statement is only its subject.
            novel = secret.words - self._public
            if len(shared := novel & present) >= min(2, len(novel) / 2):
                withheld |= shared
        for secret in own:
            withheld |= secret.words if secret.words <= present else set()
            if secret.numbers:  # It may be given in other units.
                withheld |= secret.numbers | set(filter(str.isdecimal, present - self._public))
        for token in reversed(tokens):
            if token.form in withheld:
                text = f"{text[: token.start]}\0{text[token.end :]}"
        return re.sub(r"\0(?:[\s,./:-]*\0)*", BLANK, text)


def _tokens(text: str) -> Iterator[_Token]:
    spelled = {start: _Token(start, end, _digits(f"{values[0]:f}")) for start, end, values, *_ in spelled_numbers(text)}
    end = 0
    for found in _TOKEN.finditer(text):
        word = found[0].casefold()
        if found.start() in spelled:
            end = spelled[found.start()].end
            yield spelled[found.start()]
        elif found.start() >= end and word not in FUNCTION_WORDS:
            yield _Token(
                *found.span(), _digits(word) if found["number"] else re.sub(r"(?<=...)(ing|ed|es|[se])$", "", word)
            )


def _digits(number: str) -> str:
    """The same for 412900, 412,900.00 and 412.9 (thousand)."""
    return re.sub(r"\D", "", number).strip("0") or "0"


def _roundings(digits: str) -> Iterator[str]:
    yield digits
    for length in range(2, min(len(digits), 12)):
        yield _digits(str(int(digits[:length]) + (digits[length] >= "5")))


def _secret(text: str) -> _Secret:
    forms = frozenset(token.form for token in _tokens(text))
    numbers = frozenset(filter(str.isdecimal, forms))
    return _Secret(forms - numbers, numbers)


def _secrets_of(leaf: Checkpoint, task: Task, public: set[str]) -> Iterator[str]:
    for statement in filter(None, (leaf.fact, leaf.reference)):
        yield from re.split(r"(?<=[.!?;。])\s+|\n", statement)
    for key, given in (leaf.check or {}).items():
        for value in () if key in _NOT_VALUES else _values(_without_targets(given) if key == "steps" else given):
            if key == "pattern":
                plain = re.sub(r"[\\?]", "", _PATTERN_SYNTAX.sub(" ", value))
                yield from re.split(r"[|()]|\.[*+]", plain)
            elif key == "run":
                yield from _literals(value)
                yield from re.findall(r"(?:=|-eq|grep(?: -\w+)*) (\S+)", value)
            elif key in _FILE_KEYS and (text := _file_text(task, value)) is not None:
                yield from _literals(text) if key != "reference" else re.split(r"[\n\t,;]", text)
            elif key not in _TERMS or any(token.form not in public for token in _tokens(value)):
                yield value


def _without_targets(steps: object) -> list[object]:
    """Where a step clicks or types on a page is no answer."""
    return [
        {key: value for key, value in step.items() if key not in ("click", "fill", "select")}
        if isinstance(step, dict)
        else step
        for step in (steps if isinstance(steps, list) else [steps])
    ]


def _values(data: object) -> Iterator[str]:
    if isinstance(data, dict | list | tuple):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _values(item)
    elif data is not None:
        yield str(data)
        if isinstance(data, date | str) and (day := re.match(r"\d{4}-(0[1-9]|1[0-2])-\d\d", str(data))):
            yield from (calendar.month_name[int(day[1])], calendar.month_abbr[int(day[1])], *day[0].split("-"))


def _literals(code: str) -> list[str]:
    """Its names are no answers, and would blank out ordinary words."""
    return re.findall(r"""(?<!["'])"[^"\n]+"(?!")|'[^'\n]+'|(?<![\w.])\d+(?:\.\d+)?""", code)


def _file_text(task: Task, name: str) -> str | None:
    """None if it names no file. An input holds nothing that the agent does not have."""
    try:
        with (task.folder / name).open("rb") as file:
            data = file.read(_LONGEST_FILE)
    except (OSError, ValueError):
        return None
    return "" if name in task.inputs or b"\0\0" in data else decode(data)
