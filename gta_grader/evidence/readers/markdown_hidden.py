"""What a Markdown viewer would not show: comments, unused link definitions and hidden HTML."""

import re
from collections.abc import Iterable, Iterator

from gta_grader.evidence.document import Passage
from gta_grader.evidence.styles import declarations, is_concealed

_CODE_SPAN = re.compile(r"(?<![`\\])(`++)(?:[^\n]|\n(?!\n)){1,1000}?(?<!`)\1(?!`)")
_INDENTED_CODE = re.compile(r"\n\n(?:(?: {4}|\t)[^\n]*\n?)+")
_MARKUP = re.compile(r"<(?<!\\<)(?:!--|(?P<closing>/)?(?P<tag>[a-zA-Z][a-zA-Z\d]*+)(?P<attributes>\s[^<>]*+)?>)")
_MAY_HIDE = re.compile(r"<(?i:!--|script|style|template|[a-z][^<>]*?(?:hidden|style|color))")
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_DEFINITION = re.compile(
    r"""^ {0,3}\[(?P<label>[^\[\]\n]+)\]:[ \t]*(?:<[^>\n]*>|\S+)"""
    r"""(?P<title>\s+(?:"[^"]{0,5000}"|'[^']{0,5000}'|\([^()]{0,5000}\)))?[ \t]*$""",
    re.MULTILINE,
)
_BRACKETS = re.compile(r"\[([^\[\]\n]+)\](?!:)")
_NEVER_SHOWN = frozenset({"script", "style", "template"})
_VOID = frozenset({"br", "hr", "img", "input", "meta", "link", "source", "wbr"})

Span = tuple[int, int]


def split_hidden(text: str, fences: Iterable[Span]) -> tuple[str, list[Passage]]:
    """The visible text, with each line where it was, and what was taken out. `fences` are the code blocks."""
    if not ("<" in text and _MAY_HIDE.search(text)) and "]:" not in text:
        return text, []
    prose = _blank(text, fences)
    prose = _blank(prose, [code.span() for code in _CODE_SPAN.finditer(prose)])
    prose = _blank(prose, [code.span() for code in _INDENTED_CODE.finditer(prose) if not _in_list(prose, code.start())])
    visible, hidden, offset, line = [], [], 0, 1
    for start, end in sorted((*_hidden_html(prose), *_unused_definitions(prose))):
        if start < offset:
            continue
        line += text.count("\n", offset, start)
        breaks = text.count("\n", start, end)
        visible += [text[offset:start], "\n" * breaks]
        if words := _MARKUP.sub("", text[start:end].removesuffix("-->")).strip():
            hidden.append(Passage(words, unit="line", start=line))
        offset, line = end, line + breaks
    return "".join(visible) + text[offset:], hidden


def _blank(text: str, spans: Iterable[Span]) -> str:
    """The text with code filled in, so that nothing is found there and all else keeps its offset."""
    parts, offset = [], 0
    for start, end in spans:
        parts += [text[offset:start], "x" * (end - start - 1), "\n" if text[end - 1 : end] == "\n" else "x"]
        offset = end
    return "".join(parts) + text[offset:]


def _in_list(text: str, offset: int) -> bool:
    """Indented lines below a list item continue it, and are not code."""
    return re.match(r"\s*(?:[-*+]|\d+[.)]) |\s", text[text.rfind("\n", 0, offset) + 1 : offset]) is not None


def _hidden_html(prose: str) -> Iterator[Span]:
    # For each open element: its tag, where it starts, whether it is hidden, and whether it has a fill behind it.
    opened: list[tuple[str, int, bool, bool]] = []
    offset, last_comment_end = 0, prose.rfind("-->")
    while markup := _MARKUP.search(prose, offset):
        start, offset = markup.span()
        tag = (markup["tag"] or "").lower()
        if not tag:
            if start + 2 <= last_comment_end:
                yield start, (offset := prose.find("-->", start + 2) + 3)
            elif prose[start - 1 : start] in ("", "\n"):  # Only at the start of a line does it run on unclosed.
                yield start, (offset := len(prose))
        elif markup["closing"]:
            depth = next((depth for depth, element in enumerate(opened[:-50:-1], 1) if element[0] == tag), 0)
            if depth:
                yield from ((begun, offset) for _, begun, concealed, _ in opened[-depth:] if concealed)
                del opened[-depth:]
        elif tag not in _VOID:
            given = {found[0].lower(): "".join(found[1:]) for found in _ATTRIBUTE.findall(markup["attributes"] or "")}
            style = declarations(given)
            filled = bool(opened and opened[-1][3]) or any(name.startswith("background") for name in style)
            opened.append((tag, start, tag in _NEVER_SHOWN or is_concealed(style, on_white=not filled), filled))
    # A tag that is never closed is more often one that the text mentions, unless it stands as a block of its own.
    for tag, start, concealed, _ in opened:
        if concealed and tag not in _NEVER_SHOWN and prose[start - 1 : start] in ("", "\n"):
            yield start, len(prose)


def _unused_definitions(prose: str) -> Iterator[Span]:
    if "]:" not in prose:
        return
    used = {label.casefold() for label in _BRACKETS.findall(prose)}
    previous_end = -2
    for definition in _DEFINITION.finditer(prose):
        start = definition.start()
        above = prose[prose.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
        # A definition cannot interrupt a paragraph.
        if start == previous_end + 1 or not above.strip() or above.startswith("#"):
            previous_end = definition.end()
            if definition["label"].casefold() not in used:
                yield definition.span()
