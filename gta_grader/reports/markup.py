"""Text that others wrote, set in a line, in Markdown or in a notebook so that it stays text."""

import re
from collections.abc import Iterator, Sequence
from html import escape

# GitHub takes a comment of 65,536 characters. Bytes are never fewer, and this leaves room for lines of the user's own.
COMMENT_BYTES = 60_000
LONGEST_NAME = 80
_LONGEST_TEXT = 300
# Control characters, marks that reorder text, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

# The first row is the header. The first column holds names, and the others figures.
Table = Sequence[Sequence[str]]


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def one_line(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = " ".join(text.split())
    return _UNPRINTABLE.sub("\ufffd", text if len(text) <= longest else f"{text[: longest - 1]}…")


def code(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = one_line(text, longest)
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def code_cell(text: str) -> str:
    """A bar ends a cell even inside code, and parsers differ on an escaped one."""
    return code(text.replace("|", "¦"), LONGEST_NAME)


def code_block(text: str) -> str:
    fence = _ticks(text, 3)
    return f"{fence}text\n{text}\n{fence}"


def markdown_table(rows: Table) -> Iterator[str]:
    """Its lines, from cells that are Markdown already."""
    header, *body = rows
    return (f"| {' | '.join(row)} |" for row in (header, [":--", *["--:"] * (len(header) - 1)], *body))


def html_table(rows: Table) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        name, *figures = map(escape, cells)
        return f'<tr><th style="text-align:left">{name}</th>{"".join(f"<{tag}>{one}</{tag}>" for one in figures)}</tr>'

    header, *body = rows
    return f"<table><thead>{row('th', header)}</thead><tbody>{''.join(row('td', one) for one in body)}</tbody></table>"


def notebook_output(markup: str) -> str:
    """The classes keep MathJax from setting what stands between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, *(len(run) + 1 for run in re.findall("`*", text)))
