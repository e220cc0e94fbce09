"""PPTX, with its macro, show and template variants."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from gta_grader.evidence import limits
from gta_grader.evidence.contrast import WHITE, Colour
from gta_grader.evidence.document import Document, Heading, Picture, Source, Table
from gta_grader.evidence.readers.office import libreoffice
from gta_grader.evidence.readers.office.colours import (
    Theme,
    drawn_colour,
    fill_colour,
    fill_of,
    is_clear,
    theme_colours,
)
from gta_grader.evidence.readers.office.content import GRAPHICS, Content, plain_text
from gta_grader.evidence.readers.office.package import (
    A,
    Element,
    P,
    Package,
    R,
    attribute,
    integer,
    is_false,
    is_true,
    one_line,
    open_package,
)
from gta_grader.evidence.readers.office.shapes import (
    Box,
    Lettering,
    Shape,
    backdrops,
    is_covered,
    placeholder_kind,
    shapes_of,
)
from gta_grader.model import BrokenDeliverable

# Text spills out of a box that is too small for it, so a box counts as off the slide only past this margin, in EMU.
_SPILL = 91_440


def read(source: Source) -> Document:
    with open_package(source.path) as package:
        deck = _Deck(package)
        return deck.content.document("pptx", slides=len(deck.shown))


def tables(source: Source) -> list[Table]:
    with open_package(source.path) as package:
        return _Deck(package).content.tables


def embedded_pictures(source: Source, limit: int) -> list[Picture]:
    with open_package(source.path) as package:
        return _Deck(package).content.embedded_pictures(limit)


def pictures(source: Source, limit: int) -> list[Picture]:
    with open_package(source.path) as package:
        places = _Deck(package).shown
    if not places:
        return []
    with libreoffice.printed(source.path, "pptx") as printout:
        return printout.pictures(limit, places)


@dataclass
class _Slide:
    place: str
    master: Element
    theme: Theme
    background: Colour
    filled: list[tuple[Shape, Colour]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


class _Deck:
    def __init__(self, package: Package) -> None:
        self.content = Content(package)
        # Hidden slides keep their numbers.
        self.shown: list[str] = []
        self._package = package
        self._parsed = cache(package.xml)
        self._templates_read: set[str] = set()
        root = package.xml(package.main)
        width, height = (integer(attribute(root, P + "sldSz", side), 2**40) for side in ("cx", "cy"))
        self._area = Box(-_SPILL, -_SPILL, width + _SPILL, height + _SPILL)
        self._default_style = root.findall(P + "defaultTextStyle")
        entries = root.findall(f"{P}sldIdLst/{P}sldId")
        limits.check(len(entries), limits.PAGES, "slides")
        for number, entry in enumerate(entries, start=1):
            if (part := package.target(package.main, entry.get(R + "id"))) is None:
                raise BrokenDeliverable(f"slide {number} is missing from the file")
            self._slide(part, f"slide {number}")

    def _slide(self, part: str, place: str) -> None:
        root = self._package.xml(part)
        if is_false(root.get("show")):
            self.content.hide("\n".join([plain_text(root), *(text for text, _ in self._remarks(part))]), place)
            for graphic in root.iter(*GRAPHICS):
                self.content.hide_graphic(graphic, part, place)
            return
        self.shown.append(place)
        layout_part, layout = self._template(part, "slideLayout")
        master_part, master = self._template(layout_part, "slideMaster")
        _, theme_root = self._template(master_part, "theme")
        maps = [entry for layer in (root, layout) for entry in layer.iter(A + "overrideClrMapping")]
        theme = theme_colours(theme_root, next(iter(maps + master.findall(P + "clrMap")), None))
        slide = _Slide(place, master, theme, _background([root, layout, master], theme_root, theme))
        if not is_false(root.get("showMasterSp")):
            if not is_false(layout.get("showMasterSp")):
                self._template_shapes(master, master_part, slide)
            self._template_shapes(layout, layout_part, slide)
        # Tables and charts are added as they are met, and belong after the slide's own text.
        start = len(self.content.passages)
        shapes = list(shapes_of(root, [layout, master]))
        # An animation may take a lid away.
        lids = [] if root.find(f"{P}timing//{P}spTgt") is not None else [shape for shape in shapes if shape.is_lid]
        for shape in shapes:
            if lids and lids[0] is shape:
                del lids[0]
            self._shape(replace(shape, hidden=True) if is_covered(shape, lids) else shape, part, slide)
        later, self.content.passages[start:] = self.content.passages[start:], []
        self.content.show("\n".join(slide.lines), place, "\n".join(slide.links))
        self.content.passages += later
        for background in root.iterfind(f"*/{P}bg//{A}blip"):
            self.content.add_graphic(background, part, place)
        for text, kind in self._remarks(part):
            self.content.show(text, f"{place}, {kind}")

    def _template(self, part: str, kind: str) -> tuple[str, Element]:
        """A layout, master or theme, parsed once for all the slides that share it."""
        found = self._package.related(part, kind)
        return (found[0], self._parsed(found[0])) if found else ("", self._package.related_xml(part, kind))

    def _template_shapes(self, root: Element, part: str, slide: _Slide) -> None:
        """What a layout or master draws. Its text is given once, with the first slide that shows it."""
        for shape in shapes_of(root):
            if placeholder_kind(shape.element) is None and not shape.hidden:
                if part in self._templates_read:
                    slide.filled += [(shape, colour) for colour in shape.paint(slide.theme)]
                else:
                    self._shape(shape, part, slide)
        self._templates_read.add(part)

    def _shape(self, shape: Shape, part: str, slide: _Slide) -> None:
        element = shape.element
        if shape.hidden or (shape.box and not self._area.meets(shape.box)):
            self.content.hide(plain_text(element), slide.place)
            for graphic in element.iter(*GRAPHICS):
                self.content.hide_graphic(graphic, part, slide.place)
            return
        paint = shape.paint(slide.theme)
        if (body := element.find(P + "txBody")) is not None:
            behind = paint or backdrops(shape, slide.filled, slide.background)
            text, hidden = Lettering(slide.theme, behind, list(self._text_styles(shape, slide))).read(body)
            self.content.hide(hidden, slide.place)
            if text and placeholder_kind(element) == "title":
                self.content.headings.append(Heading(one_line(text), 1, slide.place))
                slide.lines.insert(0, text)
            elif text:
                slide.lines.append(text)
        for table in element.iter(A + "tbl"):
            self._table(table, shape, slide)
        for graphic in element.iter(*GRAPHICS):
            self.content.add_graphic(graphic, part, slide.place)
        links = (self._package.links(part).get(link.get(R + "id", "")) for link in element.iter(A + "hlinkClick"))
        slide.links += [f"link to {link.target}" for link in links if link and link.external]
        slide.filled += [(shape, colour) for colour in paint]

    def _text_styles(self, shape: Shape, slide: _Slide) -> Iterator[Element]:
        for layer in shape.lineage:
            yield from layer.iterfind(f"{P}txBody/{A}lstStyle")
            yield from layer.iterfind(f"{P}style/{A}fontRef")
        if (kind := placeholder_kind(shape.element)) in ("title", "body"):
            yield from slide.master.iterfind(f"{P}txStyles/{P}{kind}Style")
        yield from self._default_style

    def _table(self, table: Element, shape: Shape, slide: _Slide) -> None:
        is_styled = table.find(f"{A}tblPr/*") is not None
        beneath = backdrops(shape, slide.filled, slide.background)
        top, rows = shape.box.top if shape.box else float("-inf"), []
        for row in table.iterchildren(A + "tr"):
            cells = []
            for cell in row.iterchildren(A + "tc"):
                fill = fill_of(cell.find(A + "tcPr"))
                behind = [None] if is_styled else beneath
                if fill is not None and not is_clear(fill):
                    behind = [fill_colour(fill, slide.theme)]
                body = cell.find(A + "txBody")
                text, hidden = ("", "") if body is None else Lettering(slide.theme, behind).read(body)
                if top > self._area.bottom or is_true(cell.get("hMerge")) or is_true(cell.get("vMerge")):
                    text, hidden = "", plain_text(cell)
                self.content.hide(hidden, slide.place)
                cells.append(one_line(text))
            if top <= self._area.bottom:
                rows.append(cells)
            top += integer(row.get("h"))  # A row is at least this high.
        self.content.add_table(rows, slide.place)

    def _remarks(self, part: str) -> Iterator[tuple[str, str]]:
        """Speaker notes and reviewers' comments, each with its kind."""
        for shape in self._package.related_xml(part, "notesSlide").iter(P + "sp"):
            if attribute(shape, f"*/{P}nvPr/{P}ph", "type") in (None, "body"):
                yield plain_text(shape), "notes"
        for comments in self._package.related(part, "comments"):
            for comment in self._package.xml(comments):
                yield comment.findtext(P + "text") or plain_text(comment), "comment"


def _background(layers: list[Element], theme_root: Element, theme: Theme) -> Colour:
    for layer in layers:
        if (fill := fill_of(layer.find(f"*/{P}bg/{P}bgPr"))) is not None:
            return fill_colour(fill, theme)
        if (reference := layer.find(f"*/{P}bg/{P}bgRef")) is not None:
            fills = theme_root.findall(f".//{A}bgFillStyleLst/*")
            is_plain = reference.get("idx") == "1001" and fills and fills[0].tag == A + "solidFill"
            return drawn_colour(reference, theme) if is_plain else None
    return WHITE if theme.get("bg1", WHITE) == WHITE else None
