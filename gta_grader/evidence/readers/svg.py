"""SVG drawings, which a browser shows as it does a page."""

from dataclasses import replace
from typing import TYPE_CHECKING

from lxml import etree
from selectolax.lexbor import LexborHTMLParser

from gta_grader.evidence import ocr
from gta_grader.evidence.document import Document, Picture, Source
from gta_grader.evidence.readers.html import static
from gta_grader.evidence.readers.html.flow import Flow
from gta_grader.evidence.readers.text import placed_passages, text_of
from gta_grader.evidence.readers.xml_faults import xml_fault
from gta_grader.model import BrokenDeliverable
from gta_grader.runtime.browser import has_browser, missing_browser, require_browser

if TYPE_CHECKING:
    from gta_grader.evidence.readers.html.tab import Tab

_NAMESPACE = "http://www.w3.org/2000/svg"


def read(source: Source) -> Document:
    root = _parse(source)
    media_type = _media_type(root)
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname  # An HTML parser knows no prefixes.
    tree = LexborHTMLParser(etree.tostring(root, encoding="unicode"))
    size = {name: value for name in ("width", "height", "viewBox") if (value := root.get(name))}
    if has_browser():
        from gta_grader.evidence.readers.html.tab import visit

        flow, drawn = visit(source, media_type, _look)
    else:
        flow, drawn = Flow(static.walk(tree)), []
    # Plotting libraries draw letters as shapes, and name each label in a comment.
    scanner = ocr.Scanner()
    scanned = "\n".join(ocr.read_picture(picture.data) for picture in drawn if scanner.admits("drawing"))
    if "matplotlib" not in text_of(source)[:2_048]:
        flow.hidden += static.comments(LexborHTMLParser(text_of(source)))
    document = flow.document("svg")
    undrawn = None if flow.text else missing_browser("Reading letters that are drawn as shapes")
    return replace(
        document,
        passages=(*document.passages, *placed_passages(scanned, "drawing (OCR)", is_recognised=True)),
        properties={**size},
        gaps=(undrawn,) if undrawn else scanner.gaps,
    )


def pictures(source: Source, limit: int) -> list[Picture]:
    media_type = _media_type(_parse(source))
    require_browser("Drawing an SVG file")
    from gta_grader.evidence.readers.html.tab import visit

    return visit(source, media_type, lambda tab: tab.screenshots(limit))


async def _look(tab: "Tab") -> tuple[Flow, list[Picture]]:
    flow = Flow((await tab.look())["events"])
    return flow, [] if flow.text else await tab.screenshots(1)


def _parse(source: Source) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    try:
        root = etree.fromstring(source.path.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise xml_fault(error, "the file is not well-formed SVG") from None
    if etree.QName(root).localname != "svg":
        raise BrokenDeliverable("the file is XML, but not SVG")
    return root


def _media_type(root: etree._Element) -> str:
    """Without its namespace, SVG is drawn only as part of a page."""
    return "image/svg+xml" if etree.QName(root).namespace == _NAMESPACE else "text/html"
