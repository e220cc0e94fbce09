"""Jupyter notebooks, as last saved: each cell and its outputs. Nothing is run."""

import json
import re
import sys
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from gta_grader.evidence import ocr
from gta_grader.evidence.document import Document, Passage, Picture, Source, Table, spread
from gta_grader.evidence.imaging import to_picture
from gta_grader.evidence.readers.html import static
from gta_grader.evidence.readers.html.flow import Flow
from gta_grader.evidence.readers.markdown import pipe_tables, read_markdown
from gta_grader.evidence.readers.parts import joined
from gta_grader.evidence.readers.text import placed_passages, text_of
from gta_grader.model import BrokenDeliverable, CannotGrade

# An output comes in several forms, of which Jupyter shows the richest.
_JSON = "application/json"
_FORMS = ("image/png", "image/jpeg", "text/html", "image/svg+xml", "text/markdown", "text/latex", _JSON, "text/plain")
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|^[^\n]*\r(?!\n)", re.MULTILINE)


class _Part(NamedTuple):
    place: str
    form: str
    content: str


def read(source: Source) -> Document:
    notebook, parts = _load(source)
    scanner = ocr.Scanner()
    readings = [(part.place, _read_part(part, scanner)) for part in parts]
    notes = [value for value in notebook.get("metadata", {}).values() if isinstance(value, str) and " " in value]
    readings.append(("metadata", Document(kind="text", hidden=tuple(map(Passage, notes)))))
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    properties: dict[str, int | float | str] = {
        "cells": len(notebook["cells"]),
        "code cells never run": sum(cell.get("execution_count") is None and not cell.get("outputs") for cell in code),
        "errors": sum(part.form == "error" for part in parts),
    }
    return replace(joined("notebook", readings, properties), gaps=scanner.gaps)


def tables(source: Source) -> list[Table]:
    found = []
    for place, form, content in _load(source)[1]:
        if form == "text/html":
            found += [Table(place, table.rows) for table in _flow(content).tables]
        elif form == "text/markdown":
            found += [Table(place, table.rows) for table in pipe_tables(read_markdown(content).text)]
    return found


def pictures(source: Source, limit: int) -> list[Picture]:
    plots = [part for part in _load(source)[1] if part.form in _FORMS[:2]]
    found = []
    for index in spread(len(plots), limit):
        with suppress(BrokenDeliverable, ValueError):
            found.append(to_picture(b64decode(plots[index].content), plots[index].place))
    return found


def _load(source: Source) -> tuple[dict[str, Any], list[_Part]]:
    try:
        notebook = json.loads(text_of(source))
        if "worksheets" in notebook:  # Format 3
            notebook["cells"] = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
        return notebook, [part for number, cell in enumerate(notebook["cells"], 1) for part in _parts(cell, number)]
    except json.JSONDecodeError as error:
        raise BrokenDeliverable(f"the notebook is not JSON: {error.msg} at line {error.lineno}") from None
    except RecursionError:
        raise CannotGrade(f"the notebook nests past the limit of about {sys.getrecursionlimit():,} levels") from None
    except (KeyError, TypeError, AttributeError):
        raise BrokenDeliverable("the file is JSON, but not a notebook") from None


def _parts(cell: dict[str, Any], number: int) -> Iterator[_Part]:
    form = "text/markdown" if cell["cell_type"] == "markdown" else "text/plain"
    yield _Part(f"cell {number}", form, "".join(cell.get("source") or cell.get("input") or ""))
    place = f"cell {number} output"
    for output in cell.get("outputs", ()):
        if "ename" in output:
            yield _Part(place, "error", f"{output['ename']}: {output.get('evalue', '')}")
        elif "text" in output:
            yield _Part(place, "text/plain", "".join(output["text"]))
    for bundle in (
        *(output.get("data", {}) for output in cell.get("outputs", ())),
        *cell.get("attachments", {}).values(),
    ):
        if richest := next((form for form in _FORMS if form in bundle), None):
            content = bundle[richest]
            yield _Part(
                place, richest, json.dumps(content, ensure_ascii=False) if richest == _JSON else "".join(content)
            )


def _read_part(part: _Part, scanner: ocr.Scanner) -> Document:
    if part.form == "text/markdown":
        return read_markdown(part.content)
    if part.form in ("text/html", "image/svg+xml"):
        flow = _flow(part.content)
        hidden = tuple(map(Passage, flow.hidden))
        return Document(kind="html", passages=tuple(placed_passages(flow.text, "")), hidden=hidden)
    if part.form.startswith("image/"):
        try:
            words = ocr.read_picture(b64decode(part.content)) if scanner.admits(part.place) else ""
        except (BrokenDeliverable, ValueError):
            return Document(kind="image", passages=(Passage("", notes="A damaged picture."),))
        return Document(
            kind="image", passages=(Passage(words, "picture (OCR)", notes="A picture.", is_recognised=True),)
        )
    return Document(kind="text", passages=tuple(placed_passages(_TERMINAL_CODES.sub("", part.content), "")))


def _flow(markup: str) -> Flow:
    return Flow(static.walk(LexborHTMLParser(markup)))
