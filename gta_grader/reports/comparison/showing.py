"""A comparison as plain text, as Markdown for a pull request, and as HTML for a notebook."""

from collections.abc import Iterator
from html import escape
from itertools import pairwise

from gta_grader.reports.comparison.findings import Findings
from gta_grader.reports.comparison.wording import Block, Line, Quoted, blocks
from gta_grader.reports.exports.markdown import MOST_BYTES, _cell, _code
from gta_grader.reports.exports.notebook import _as_output
from gta_grader.reports.table import aligned

_CUT = "\n\nThe rest is too long for a comment."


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
        room = MOST_BYTES
        for line in _markdown(self):
            room -= len(line.encode()) + 1
            if room < len(_CUT):
                return "\n".join(lines).strip() + _CUT
            lines.append(line)
        return "\n".join(lines).strip()

    def _repr_html_(self) -> str:
        return _as_output("".join(map(_html, blocks(self))))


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
            yield start + "".join(_code(part) if isinstance(part, Quoted) else part for part in block.parts)
        else:
            header, *body = (
                [_cell(cell) if isinstance(cell, Quoted) else escape(cell) for cell in row] for row in block
            )
            yield from (f"| {' | '.join(row)} |" for row in (header, [":--", *["--:"] * (len(header) - 1)], *body))


def _html(block: Block) -> str:
    if isinstance(block, list):
        header, *body = ([escape(cell) for cell in row] for row in block)
        rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in body)
        return f"<table><thead><tr><th>{'</th><th>'.join(header)}</th></tr></thead><tbody>{rows}</tbody></table>"
    text = escape("".join(block.parts))
    return {"heading": "<h4>{}</h4>", "item": '<div style="margin-left:2em">{}</div>', "sentence": "<p>{}</p>"}[
        block.kind
    ].format(text)
