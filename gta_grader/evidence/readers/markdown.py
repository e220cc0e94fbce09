"""Markdown keeps its source as its text, less what a viewer would not show."""

import re
from collections.abc import Iterator

from gta_grader.evidence.document import Document, Heading, Source, Table
from gta_grader.evidence.readers.markdown_hidden import Span, split_hidden
from gta_grader.evidence.readers.text import line_passages, text_of

# These run on text with a newline put before it: a pattern that starts with a literal is many times faster than "^".
_BLOCKS = re.compile(
    r"\n(?:[ \t]*(?P<fence>`{3,}(?=[^`\n]*\n)|~{3,})(?:[^\n]*+\n)*?(?:[ \t]*(?P=fence)[`~]*[ \t]*(?=\n)|\Z)"
    r"| {0,3}(?P<hashes>#{1,6})[ \t]+(?P<title>[^\n]*)"
    r"| {0,3}(?P<underline>=+|-{2,})[ \t]*(?=\n))"
)
_LIST_QUOTE_OR_ROW = re.compile(r"\s*(?:[-*+] |\d+[.)] |[>|#<]|```|~~~)| {4}")
_DIVIDER = re.compile(r"[ \t|:]*-[ \t|:-]*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"(?<!\w)(\*{1,3}|_{1,3}|`)(?=\S)(.{1,200}?)(?<=\S)\1(?!\w)")


def read(source: Source) -> Document:
    return read_markdown(text_of(source))


def tables(source: Source) -> list[Table]:
    return list(pipe_tables(read(source).text))


def read_markdown(text: str) -> Document:
    text, hidden = split_hidden(text, _fenced_spans(text))
    return Document(
        kind="markdown", passages=tuple(line_passages(text)), hidden=tuple(hidden), headings=tuple(_headings(text))
    )


def _fenced_spans(text: str) -> Iterator[Span]:
    yield from ((block.start(), block.end() - 1) for block in _BLOCKS.finditer(f"\n{text}\n") if block["fence"])


def pipe_tables(text: str) -> Iterator[Table]:
    lines = text.split("\n")
    end = 0
    for index, line in enumerate(lines):
        if index > end and "|" in line and "|" in lines[index - 1] and _DIVIDER.fullmatch(line):
            end = next((below for below in range(index, len(lines)) if "|" not in lines[below]), len(lines))
            yield Table(f"line {index}", [_cells(row) for row in (lines[index - 1], *lines[index + 1 : end])])


def _cells(row: str) -> list[str]:
    cells = _CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|"))
    return [_plain(cell.strip().replace("\\|", "|")) for cell in cells]


def _plain(text: str) -> str:
    return _EMPHASIS.sub(r"\2", text) if "*" in text or "_" in text or "`" in text else text


def _headings(text: str) -> Iterator[Heading]:
    text = f"\n{text}\n"
    line = counted = 0
    for block in _BLOCKS.finditer(text):
        start = block.start()
        line, counted = line + text.count("\n", counted, start + 1), start + 1
        if title := block["title"]:
            bare = title.rstrip().rstrip("#")
            title = bare if bare.endswith(" ") else title
            yield Heading(_plain(title.strip()), len(block["hashes"]), f"line {line}")
        elif block["underline"] and start:
            above = text.rfind("\n", 0, start)
            title = text[above + 1 : start]
            # Only a line that stands alone: a rule under a paragraph, or the end of front matter, is no heading.
            if title.strip() and (not above or text[above - 1] == "\n") and not _LIST_QUOTE_OR_ROW.match(title):
                yield Heading(_plain(title.strip()), 1 if "=" in block["underline"] else 2, f"line {line - 1}")
