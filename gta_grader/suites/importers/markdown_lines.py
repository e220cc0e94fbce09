"""The lines of a Markdown file, less what is no part of its outline."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*\n", re.DOTALL)
_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_RULE = re.compile(r" {0,3}(?:([-*_])(?: ?\1){2,}|={3,})\s*")
BULLET = re.compile(
    r"(?P<indent>\s*)(?:[-*+•]|\d{1,4}[.)])\s+(?P<box>\[[ xX]?\]\s*)?|(?P<bare>\s*)(?:\[[ xX]\]|[☐☑☒])\s+"
)


class Line(NamedTuple):
    number: int
    text: str
    # A heading's level; its `text` is then its title.
    level: int = 0
    is_code: bool = False


def front_matter(text: str) -> re.Match[str] | None:
    return _FRONT_MATTER.match(text)


def lines_of(text: str) -> Iterator[Line]:
    """Without front matter and rules."""
    skipped = header[0].count("\n") if (header := front_matter(text)) else 0
    lines = text.split("\n")[skipped:]
    fence = ""
    for index, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        number = skipped + index + 1
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
            yield Line(number, line, is_code=True)
        elif opening := _FENCE.match(line):
            fence = opening[1]
            yield Line(number, line, is_code=True)
        elif heading := _HEADING.match(line):
            yield Line(number, heading[2].strip().rstrip("#").strip(), len(heading[1]))
        elif _RULE.fullmatch(line):
            continue
        elif _is_underlined(line, below) and not (index and lines[index - 1].strip()):
            yield Line(number, line.strip(), 1 if "=" in below else 2)
        else:
            yield Line(number, line)


def _is_underlined(line: str, below: str) -> bool:
    return bool(line.strip() and set(below.strip()) in ({"="}, {"-"}) and _RULE.fullmatch(below)) and not BULLET.match(
        line
    )


def text_of(lines: list[Line]) -> str:
    return "\n".join(f"{'#' * line.level} {line.text}" if line.level else line.text for line in lines).strip()
