"""Damage to plain text, Markdown, JSON and CSV."""

import csv
import json
import re
from io import StringIO
from pathlib import Path

from gta_grader.authoring.linting.damage.numbers import with_other_numbers, with_other_value
from gta_grader.evidence import Document
from gta_grader.evidence.delimited import header_index, read_rows
from gta_grader.evidence.records import read_text

_JSON_TOKEN = re.compile(r'(?P<text>"(?:[^"\\]|\\.)*+")(?P<key>\s*:)?|[\d.]+(?:[eE][-+]?\d+)?')
_DECORATION = re.compile(r"[\W_]+")


def sections(path: Path, document: Document) -> dict[int, str]:
    text = read_text(path)
    if document.kind == "json":
        data = _json_object(text)
        return {index: f'the key "{key}"' for index, key in enumerate(data) if data[key] and _has_parts(data[key])}
    if document.kind == "csv":
        rows = read_rows(text)
        return {0: "the second half of the rows"} if len(_filled(rows[header_index(rows) + 1 :])) > 1 else {}
    return {index: name for index, (name, _) in enumerate(_spans(text.split("\n"), document))}


def emptied(path: Path, document: Document, index: int) -> bytes:
    text = read_text(path)
    if document.kind == "json":
        data = _json_object(text)
        key = list(data)[index]
        return json.dumps(data | {key: type(data[key])()}).encode()
    if document.kind == "csv":
        rows = _filled(read_rows(text))
        return _as_csv(rows[: (header_index(rows) + len(rows) + 1) // 2])
    lines = text.split("\n")
    span = _spans(lines, document)[index][1]
    return "\n".join([*lines[: span.start], "", *lines[span.stop :]]).encode()


def renumbered(path: Path, document: Document) -> bytes:
    text = read_text(path)
    if document.kind == "json":
        return _JSON_TOKEN.sub(_other_token, text).encode()
    if document.kind == "csv":
        return _as_csv([[with_other_numbers(cell) for cell in row] for row in read_rows(text)])
    return with_other_numbers(text).encode()


def _spans(lines: list[str], document: Document) -> list[tuple[str, range]]:
    """The lines under each heading; or with no headings, the second half."""
    titles = {_DECORATION.sub("", heading.text): heading.text for heading in document.headings}
    starts = [
        (at, titles[bare]) for at, line in enumerate(lines) if (bare := _DECORATION.sub("", line)) and bare in titles
    ]
    if not starts:
        filled = [at for at, line in enumerate(lines) if line.strip()]
        return [("the second half", range(filled[len(filled) // 2], len(lines)))] if len(filled) > 1 else []
    spans = []
    for (at, title), end in zip(starts, [*(at for at, _ in starts[1:]), len(lines)], strict=True):
        start = at + 1 + (at + 1 < end and bool(re.fullmatch(r"[=-]{2,}\s*", lines[at + 1])))
        if any(_DECORATION.sub("", line) for line in lines[start:end]):
            spans.append((f'the section "{title}"', range(start, end)))
    return spans


def _json_object(text: str) -> dict[str, object]:
    """Empty for a list, or for JSON Lines."""
    try:
        data = json.loads(text)
    except ValueError:
        return {}
    return data if isinstance(data, dict) else {}


def _has_parts(value: object) -> bool:
    return isinstance(value, str | list | dict)


def _other_token(token: re.Match[str]) -> str:
    if not token["text"]:
        return with_other_value(token[0])
    return token[0] if token["key"] else json.dumps(with_other_numbers(json.loads(token["text"])))


def _filled(rows: list[list[str]]) -> list[list[str]]:
    return [row for row in rows if any(map(str.strip, row))]


def _as_csv(rows: list[list[str]]) -> bytes:
    csv.writer(written := StringIO()).writerows(rows)
    return written.getvalue().encode()
