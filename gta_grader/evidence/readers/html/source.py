"""A page's code for the judge, with nothing in it that could stand in for the page's text."""

import re
from collections.abc import Iterable, Mapping

from selectolax.lexbor import LexborHTMLParser

from gta_grader.evidence.document import Passage
from gta_grader.evidence.readers.text import line_passages

# Longer code is a bundled library or data.
_LONGEST_CODE = 40_000
_LONGEST_ATTRIBUTE = 60
_SHORTEST_CLAIM = 12
# Strings, addresses and regular expressions are matched so that a slash inside one starts no comment.
_COMMENT = re.compile(
    r"""(?P<keep>"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|[^`\\])*+`|url\([^)\n]*+\)"""
    r"""|[(,=:!&|?]\s?/(?![*/])(?:\\.|\[[^\]\n]*+\]|[^/\\\n\[])++/)|/\*.*?(?:\*/|\Z)|(?://|<!--)[^\n]*""",
    re.DOTALL,
)
_DATA_ADDRESS = re.compile(r"(?<=;base64,)[\w+/=]{40,}")


def source_passages(markup: str, hidden: Iterable[str]) -> list[Passage]:
    """The markup with its words left out, since those that count are in the passages."""
    tree = LexborHTMLParser(markup)
    if tree.root is None:
        return []
    tree.strip_tags(["template", "noscript"])
    for node in list(tree.root.traverse(include_text=True)):
        if node.is_comment_node:
            node.decompose()
        elif node.is_element_node:
            for name, value in node.attributes.items():
                if value and not _is_code(name, value, node.attributes):
                    node.attrs[name] = "…"
        elif node.is_text_node and node.parent and (text := (node.text_content or "").strip()):
            node.replace_with(_without_comments(text) if node.parent.tag in ("script", "style") else "…")
    code = _DATA_ADDRESS.sub("…", tree.html or "")
    code = "\n".join(filter(None, map(str.strip, _cut(code, 3 * _LONGEST_CODE).split("\n"))))
    for text in hidden:
        if len(text) >= _SHORTEST_CLAIM and " " in text:
            code = code.replace(text, "…")
    return [Passage("", "source", notes=run.text) for run in line_passages(code)]


def _is_code(name: str, value: str, attributes: Mapping[str, str | None]) -> bool:
    """Otherwise the attribute holds words that the page does not show, or a long run of data."""
    if name in ("style", "class", "href", "src") or name.startswith("on") or attributes.get("name") == "viewport":
        return True
    return name not in ("content", "value") and " " not in value and len(value) <= _LONGEST_ATTRIBUTE


def _without_comments(code: str) -> str:
    return _COMMENT.sub(lambda found: found["keep"] or "", _cut(_DATA_ADDRESS.sub("…", code), _LONGEST_CODE))


def _cut(code: str, limit: int) -> str:
    return code if len(code) <= limit else f"{code[:limit]}\n[{len(code) - limit:,} more characters not shown]"
