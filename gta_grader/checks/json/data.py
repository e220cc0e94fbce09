"""The JSON in a deliverable."""

import json
import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from gta_grader.checks.each_file import once_a_file
from gta_grader.evidence import Evidence, Exhibit, FileExhibit, limits
from gta_grader.evidence.decoding import decode
from gta_grader.model import BrokenDeliverable, CannotGrade

_FENCED = re.compile(r"^```(?:json)?[ \t]*\n(.*?)^```", re.DOTALL | re.MULTILINE | re.IGNORECASE)
_START_SECONDS = 5
_BYTES_A_SECOND = 500_000

Result = TypeVar("Result")


@once_a_file
def load_json(exhibit: Exhibit) -> Any:
    """A JSON Lines file is the list of its lines, and the final message may set its JSON in one code fence."""
    if isinstance(exhibit, FileExhibit):
        text = decode(exhibit.source.path.read_bytes())
    else:
        text = exhibit.document.text
        text = blocks[0] if len(blocks := _FENCED.findall(text)) == 1 else text
    if exhibit.name.lower().endswith((".jsonl", ".ndjson")):
        return [_parse(line, number) for number, line in enumerate(text.split("\n")) if line.strip()]
    return _parse(text)


def within_time(
    function: Callable[[Any, Any], Result], rule: Any, data: Any, exhibit: Exhibit, evidence: Evidence
) -> Result:
    """Libraries match patterns in several places with no time limit, so only the end of a process can stop them."""
    seconds = limits.PATTERN_SECONDS + _START_SECONDS + exhibit.size // _BYTES_A_SECOND
    name = f"{function.__module__}:{function.__name__}"
    result: Result = evidence.library.workers.call(name, rule, data, seconds=seconds)
    return result


def _parse(text: str, lines_before: int = 0) -> Any:
    try:
        return json.loads(text, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        raise BrokenDeliverable(f"is not JSON: {error.msg} at line {lines_before + error.lineno}") from None
    except (RecursionError, ValueError):
        raise CannotGrade("the JSON is nested, or a number in it is long, past the limit of Python's parser") from None


def _refuse(constant: str) -> NoReturn:
    raise BrokenDeliverable(f"is not JSON: it holds {constant}")
