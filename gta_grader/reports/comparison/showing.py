"""A comparison as plain text, as Markdown for a pull request, and as HTML for a notebook."""

from collections.abc import Iterator
from html import escape
from itertools import pairwise

from gta_grader.reports.comparison.findings import Findings
from gta_grader.reports.comparison.wording import Block, Line, Quoted, blocks
from gta_grader.reports.markup import COMMENT_BYTES, code, code_cell, html_table, markdown_table, notebook_output
from gta_grader.reports.table import aligned

_CUT = "\n\nThe rest is too long for a comment."
_HTML = {"heading": "<h4>{}</h4>", "item": '<div style="margin-left:2em">{}</div>', "sentence": "<p>{}</p>"}


class Comparison(Findings):
    """What `compare` returns. It prints as the command does, and `dataclasses.asdict` gives its JSON."""

    def __repr__(self) -> str:
        found = list(blocks(self))
        text = _text(found[0])
        for before, block in pairwise(found):
            runs_on = isinstance(before, Line) and not (isinstance(block, Line) and block.kind == "heading")
            is_set_off = isinstance(block, list) and isinstance(before, Line) and before.kind != "heading"
            text += ("\n" if runs_on and not is_set_off else "\n\n") + _text(block)
        return text

    def to_markdown(self) -> str:
        """Fits in a comment on GitHub. Names and reasons stand in code, where nothing is markup."""
        lines: list[str] = []
        room = COMMENT_BYTES
        for line in _markdown(self):
            room -= len(line.encode()) + 1
            if room < len(_CUT):
                return "\n".join(lines).strip() + _CUT
            lines.append(line)
        return "\n".join(lines).strip()

    def _repr_html_(self) -> str:
        return notebook_output("".join(map(_html, blocks(self))))


def _text(block: Block) -> str:
    return aligned(block) if isinstance(block, list) else "  " * (block.kind == "item") + "".join(block.parts)


def _markdown(found: Findings) -> Iterator[str]:
    in_list = False
    for block in blocks(found):
        is_item = isinstance(block, Line) and block.kind == "item"
        if not (is_item and in_list):
            yield ""
        in_list = is_item
        if isinstance(block, Line):
            start = {"heading": "### ", "item": "- ", "sentence": ""}[block.kind]
            yield start + "".join(code(part, len(part)) if isinstance(part, Quoted) else part for part in block.parts)
        else:
            yield from markdown_table(
                [[code_cell(one) if isinstance(one, Quoted) else escape(one) for one in row] for row in block]
            )


def _html(block: Block) -> str:
    if isinstance(block, list):
        return html_table(block)
    text = escape("".join(block.parts))
    return _HTML[block.kind].format(text)
