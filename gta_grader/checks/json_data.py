"""The JSON in a deliverable."""

import json
import re
from typing import Any, NoReturn

from gta_grader.evidence import Exhibit, FileExhibit
from gta_grader.evidence.decoding import decode
from gta_grader.model import BrokenDeliverable, CannotGrade

_FENCED = re.compile(r"^```(?:json)?[ \t]*\n(.*?)^```", re.DOTALL | re.MULTILINE | re.IGNORECASE)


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


def _parse(text: str, lines_before: int = 0) -> Any:
    try:
        return json.loads(text, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        raise BrokenDeliverable(f"is not JSON: {error.msg} at line {lines_before + error.lineno}") from None
    except RecursionError:
        raise CannotGrade("the JSON is nested past the limit of Python's parser") from None


def _refuse(constant: str) -> NoReturn:
    raise BrokenDeliverable(f"is not JSON: it holds {constant}")
