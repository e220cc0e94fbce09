"""What a Markdown viewer would not show: comments, unused link definitions and hidden HTML."""

import re
from collections.abc import Iterable, Iterator, Mapping

from gta_grader.evidence.document import Passage
from gta_grader.evidence.styles import declarations, is_concealed

_CODE_SPAN = re.compile(r"(?<![`\\])(`++)(?:[^\n]|\n(?!\n)){1,1000}?(?<!`)\1(?!`)")
_INDENTED_CODE = re.compile(r"\n\n(?:(?: {4}|\t)[^\n]*\n?)+")
_MARKUP = re.compile(r"<(?<!\\<)(?:!--|(?P<closing>/)?(?P<tag>[a-zA-Z][a-zA-Z\d]*+)(?P<attributes>\s[^<>]*+)?>)")
_MAY_HIDE = re.compile(r"<(?i:!--|script|style|template|[a-z][^<>]*?(?:hidden|style|color))")
_STYLE_SHEET = re.compile(r"<(?i:style)\b")
_OPENING = re.compile(r"<[a-zA-Z][a-zA-Z\d]*+(?=[\s>])")
_PAGE = -1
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
    ruled = _ruled_styles(prose) if _STYLE_SHEET.search(prose) else {}
    is_page_filled = _is_filled(ruled.get(_PAGE, {}))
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
            style = ruled.get(start, {}) | declarations(given)
            filled = (opened[-1][3] if opened else is_page_filled) or _is_filled(style)
            opened.append((tag, start, tag in _NEVER_SHOWN or is_concealed(style, on_white=not filled), filled))
    # A tag that is never closed is more often one that the text mentions, unless it stands as a block of its own.
    for tag, start, concealed, _ in opened:
        if concealed and tag not in _NEVER_SHOWN and prose[start - 1 : start] in ("", "\n"):
            yield start, len(prose)


def _is_filled(style: Mapping[str, str]) -> bool:
    return any(name.startswith("background") for name in style)


def _ruled_styles(prose: str) -> dict[int, dict[str, str]]:
    """What the text's own style sheets say of each tag, by where it starts."""
    from selectolax.lexbor import LexborHTMLParser

    from gta_grader.evidence.readers.html.static import rule_styles

    tree = LexborHTMLParser(_OPENING.sub(lambda tag: f'{tag[0]} data-starts="{tag.start()}" ', prose))
    styles = rule_styles(tree)
    tagged = ((node.attributes["data-starts"] or "", styles.get(node.mem_id, {})) for node in tree.css("[data-starts]"))
    page = {name: value for node in tree.css("html, body") for name, value in styles.get(node.mem_id, {}).items()}
    return {int(start): style for start, style in tagged if start.isdecimal()} | {_PAGE: page}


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
