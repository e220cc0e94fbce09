"""Damage to a web page's text. Its scripts and styles stay as they are."""

from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gta_grader.authoring.linting.damage.numbers import with_other_numbers
from gta_grader.evidence import Document
from gta_grader.evidence.records import read_text

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = ("script", "style", "template", "noscript")


def sections(path: Path, document: Document) -> dict[int, str]:
    parts = _parts(LexborHTMLParser(read_text(path)))
    return {index: name for index, (name, texts) in enumerate(parts) if texts}


def emptied(path: Path, document: Document, index: int) -> bytes:
    page = LexborHTMLParser(read_text(path))
    for text in _parts(page)[index][1]:
        text.replace_with("")
    return _saved(page)


def renumbered(path: Path, document: Document) -> bytes:
    page = LexborHTMLParser(read_text(path))
    for _, texts in _parts(page):
        for text in texts:
            text.replace_with(with_other_numbers(text.text()))
    return _saved(page)


def _parts(page: LexborHTMLParser) -> list[tuple[str, list[LexborNode]]]:
    """The text nodes under each heading."""
    parts: list[tuple[str, list[LexborNode]]] = [("the text at the top", [])]
    waiting = [page.body] if page.body else []
    while waiting:
        node = waiting.pop()
        if node.tag in _HEADINGS:
            parts.append((f'the section "{" ".join(node.text().split())}"', []))
        elif node.is_text_node and node.text().strip():
            parts[-1][1].append(node)
        elif node.tag not in _UNSEEN:
            waiting += reversed(list(node.iter(include_text=True)))
    return parts


def _saved(page: LexborHTMLParser) -> bytes:
    # The mark outranks whatever encoding the page declares.
    return (page.html or "").encode("utf-8-sig")
