"""JSON and JSON Lines, as written, but with escaped letters spelled out."""

import re

from gta_grader.evidence.document import Document, Source
from gta_grader.evidence.readers.text import line_passages, text_of

# An escaped backslash is matched too, so that it cannot begin an escape.
_ESCAPES = re.compile(r"\\\\|((?:\\u(?!00[0-9])[0-9a-fA-F]{4})+)")


def read(source: Source) -> Document:
    text = _ESCAPES.sub(_spell_out, text_of(source))
    return Document(kind="json", passages=tuple(line_passages(text)))


def _spell_out(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[1].replace("\\u", "")).decode("utf-16-be", "replace") if escapes[1] else escapes[0]
