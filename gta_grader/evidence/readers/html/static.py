"""Walks HTML or SVG without a browser: no script runs, and only plain style rules count."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from gta_grader.evidence.readers.html.flow import Event
from gta_grader.evidence.styles import declarations, is_concealed, is_white, parse_declarations

_CODE = frozenset({"script", "style", "link", "meta", "title", "metadata", "desc", "datalist"})
_NOT_DRAWN = frozenset({"template", "noscript", "defs", "symbol", "clipPath", "mask", "pattern", "marker"})
_INLINE = re.compile(
    "a|abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|img|input|ins|kbd|label|mark|q|s|samp|small|span|strike"
    "|strong|sub|sup|time|tspan|tt|u|var|wbr"
)
_ROLES = {"table": "table", "tr": "row", **{f"h{level}": f"h{level}" for level in range(1, 7)}}
_SVG_STYLES = ("display", "visibility", "opacity", "font-size")
_SHAPES = "rect, circle, ellipse, path, polygon, image"
_TRANSLATE = re.compile(r"translate\(\s*(-?\d*\.?\d+)(?:[\s,]+(-?\d*\.?\d+))?\s*\)")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CSS_VARIABLE = re.compile(r"[{;]\s*+(--[\w-]++)\s*:([^;{}]{0,100})")
_CSS_PIECE = re.compile(r"([^{}]*+)([{}]|\Z)")
_WORDLESS_INPUTS = ("checkbox", "radio", "password", "file", "color", "range", "image")


class _Context(NamedTuple):
    hidden: bool = False
    # Unlike the other ways to hide, this one can be undone further in.
    invisible: bool = False
    filled: bool = False
    preformatted: bool = False
    # An SVG's left, top, right and bottom, unless a transform does more than shift them.
    canvas: tuple[float, ...] | None = None

    @property
    def conceals(self) -> bool:
        return self.hidden or self.invisible


def walk(tree: LexborHTMLParser) -> Iterator[Event]:
    """Depth first, with a stack of its own, since markup may nest deeper than Python recurses."""
    rules = rule_styles(tree)
    used = {target for use in tree.css("use") for name, target in use.attributes.items() if name.endswith("href")}
    # What we cannot follow may put a dark fill behind white text.
    filled = tree.css_first("link[rel~=stylesheet], script[src]") is not None
    pending: list[tuple[LexborNode | str, _Context]] = [(tree.root, _Context(filled=filled))] if tree.root else []
    while pending:
        node, context = pending.pop()
        if isinstance(node, str):
            yield "close", node
        elif node.is_text_node:
            yield "hidden" if context.conceals else "pre" if context.preformatted else "text", node.text_content or ""
        elif node.is_element_node and node.tag not in _CODE:
            if used and f"#{node.id}" in used:  # A definition is drawn wherever a <use> names it.
                context = _Context(filled=True)
            elif node.tag in _NOT_DRAWN:
                context = context._replace(hidden=True)
            context = _enter(node, rules.get(node.mem_id, {}), context)
            if role := _role(node, context):
                yield "open", role
                pending.append((role, context))
            if node.tag == "input" and node.attributes.get("type") not in _WORDLESS_INPUTS:
                shown = node.attributes.get("value") or node.attributes.get("placeholder") or ""
                yield "hidden" if context.conceals else "text", f" {shown} "
            pending += [(child, context) for child in reversed(list(node.iter(include_text=True)))]


def comments(tree: LexborHTMLParser) -> list[str]:
    top = tree.root.parent if tree.root else None
    found = (
        (node.comment_content or "" for node in top.traverse(include_text=True) if node.is_comment_node) if top else ()
    )
    # The parser takes an XML declaration for a comment.
    return [text for comment in found if (text := " ".join(comment.split())) and not text.startswith("?xml")]


def _role(node: LexborNode, context: _Context) -> str | None:
    if node.tag in ("td", "th") and not context.hidden:
        spans = (node.attributes.get(name) or "" for name in ("colspan", "rowspan"))
        return ":".join(("cell", *(span[:4] if span.isdecimal() else "1" for span in spans)))
    if node.tag == "tspan" and not {"x", "dy"}.isdisjoint(node.attributes):
        return "block"
    return None if _INLINE.fullmatch(node.tag or "") else _ROLES.get(node.tag or "", "block")


def _enter(node: LexborNode, from_rules: dict[str, str], context: _Context) -> _Context:
    attributes = node.attributes
    style = {name: attributes[name] or "" for name in _SVG_STYLES if name in attributes}
    style |= from_rules | declarations(attributes)
    fills = (value for name, value in style.items() if name.startswith("background"))
    filled = (
        context.filled or not all(map(is_white, fills)) or style.get("position") in ("absolute", "fixed", "relative")
    )
    canvas = _shifted(context.canvas, attributes.get("transform"))
    visibility = style.pop("visibility", "")
    invisible = visibility in ("hidden", "collapse") or (context.invisible and visibility != "visible")
    if node.tag == "svg":
        canvas = _canvas(attributes)
        filled |= any(not is_white(shape.attributes.get("fill") or "") for shape in node.css(_SHAPES))
    elif node.tag in ("text", "tspan"):
        fill = style.get("fill") or attributes.get("fill") or ""
        style["color"] = "transparent" if fill == "none" and "stroke" not in attributes else fill
        # In a drawing, sizes are in units that the view box scales.
        style.pop("font-size", None)
    # A container's white text or zero size is often set right again further in.
    own_text = node.first_child is not None and bool(node.text(deep=False, strip=True))
    if not own_text and "color" not in declarations(attributes):
        style = {name: value for name, value in style.items() if name not in ("color", "font-size")}
    hidden = (
        context.hidden
        or (node.tag == "input" and (attributes.get("type") or "").lower() == "hidden")
        or (node.tag == "text" and _is_off(canvas, attributes))
        or is_concealed(style, on_white=not filled)
    )
    return _Context(hidden, invisible, filled, context.preformatted or node.tag in ("pre", "textarea"), canvas)


def _canvas(attributes: dict[str, str | None]) -> tuple[float, ...] | None:
    box = attributes.get("viewBox") or f"0 0 {attributes.get('width')} {attributes.get('height')}"
    with suppress(ValueError):
        left, top, width, height = map(float, box.replace("px", "").replace(",", " ").split())
        return left, top, left + width, top + height
    return None


def _shifted(canvas: tuple[float, ...] | None, transform: str | None) -> tuple[float, ...] | None:
    if not canvas or not transform:
        return canvas
    shift = _TRANSLATE.fullmatch(transform.strip())
    return shift and tuple(edge - float(by) for edge, by in zip(canvas, shift.groups("0") * 2, strict=True))


def _is_off(canvas: tuple[float, ...] | None, attributes: dict[str, str | None]) -> bool:
    """With a margin, since only the text's anchor is known."""
    with suppress(ValueError):
        x, y = float(attributes.get("x") or 0), float(attributes.get("y") or 0)
        return bool(canvas and not (canvas[0] - 300 < x < canvas[2] + 20 and canvas[1] - 20 < y < canvas[3] + 20))
    return False


def rule_styles(tree: LexborHTMLParser) -> dict[int, dict[str, str]]:
    """What the page's own style sheets say of each element, by its `mem_id`."""
    css = _CSS_COMMENT.sub("", "".join(sheet.text() for sheet in tree.css("style")))
    # A variable that is set once has that value wherever it is used.
    settings = _CSS_VARIABLE.findall(css)
    counts = Counter(name for name, _ in settings)
    variables = {name: value.strip() for name, value in settings if counts[name] == 1}
    css = re.sub(r"var\((--[\w-]+)\)", lambda use: variables.get(use[1], use[0]), css)
    styles: dict[int, dict[str, str]] = {}
    for selector, body in sorted(_plain_rules(css), key=lambda rule: (rule[0].count("#"), rule[0].count("."))):
        style = parse_declarations(body)
        # What a pointer or a choice would show is taken as shown.
        selector = re.sub(r":(hover|focus-within|focus|target|checked)\b", "", selector)
        with suppress(SelectolaxError):
            for node in tree.css(selector):
                styles.setdefault(node.mem_id, {}).update(style)
    return styles


def _plain_rules(css: str) -> Iterator[tuple[str, str]]:
    depth, selectors = 0, ""
    for before, brace in _CSS_PIECE.findall(css):
        if brace == "{" and depth == 0:
            selectors = before.rpartition(";")[2].strip()
        elif brace == "}" and depth == 1 and not selectors.startswith("@"):
            yield from ((selector, before) for selector in selectors.split(",") if "::" not in selector)
        depth = depth + 1 if brace == "{" else max(depth - 1, 0)
