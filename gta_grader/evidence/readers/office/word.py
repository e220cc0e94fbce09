"""DOCX, with its macro and template variants."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from gta_grader.evidence import limits
from gta_grader.evidence.contrast import WHITE, Colour, from_hex
from gta_grader.evidence.document import PASSAGE_SIZE, Document, Heading, Picture, Source, Table
from gta_grader.evidence.readers.office import libreoffice
from gta_grader.evidence.readers.office.colours import fill_colour, fill_of
from gta_grader.evidence.readers.office.content import GRAPHICS, Content
from gta_grader.evidence.readers.office.package import (
    Element,
    Package,
    R,
    W,
    attribute,
    integer,
    is_true,
    local_name,
    one_line,
    open_package,
)
from gta_grader.evidence.readers.office.word_lines import DELETED, Line
from gta_grader.evidence.readers.office.word_styles import Lists, Styles, is_on, stated, value
from gta_grader.evidence.readers.office.word_tables import TableShading
from gta_grader.model import BrokenDeliverable

# A floating shape may lie behind any text on its page, which is at most about this many blocks away.
_BLOCKS_ON_A_PAGE = 60


def read(source: Source) -> Document:
    with open_package(source.path) as package:
        return _Walk(package).content.document("docx")


def tables(source: Source) -> list[Table]:
    with open_package(source.path) as package:
        return _Walk(package).content.tables


def embedded_pictures(source: Source, limit: int) -> list[Picture]:
    with open_package(source.path) as package:
        return _Walk(package).content.embedded_pictures(limit)


def pictures(source: Source, limit: int) -> list[Picture]:
    with libreoffice.printed(source.path, "docx") as printout:
        return printout.pictures(limit)


def page_count(source: Source) -> int:
    with libreoffice.printed(source.path, "docx") as printout:
        return printout.page_count


@dataclass(frozen=True)
class _Setting:
    """Where some blocks stand. The body has no `place`: its paragraphs are numbered."""

    part: str
    place: str
    backdrop: Colour
    seen: bool = True


@dataclass
class _Flow:
    """Lines that are not yet in a passage, and what is anchored in them."""

    lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    size: int = 0
    drawings: list[tuple[Element, _Setting]] = field(default_factory=list)
    tables: list[tuple[Element, _Setting]] = field(default_factory=list)
    # The start of a paragraph whose end mark was deleted.
    unfinished: str = ""


class _Walk:
    def __init__(self, package: Package) -> None:
        self.content = Content(package)
        self._package = package
        self._styles = Styles(package)
        self._lists = Lists(package.related_xml(package.main, "numbering"))
        self._paragraphs = self._tables = 0
        self._references: dict[str, dict[str, int]] = {"footnote": {}, "endnote": {}, "comment": {}}
        root = package.xml(package.main)
        if (body := root.find(W + "body")) is None:
            raise BrokenDeliverable("the Word file has no body")
        margins = self._margins(body)
        page = None if any(used and _floats(margin) for _, margin, used in margins) else _page_colour(root)
        self._body(body, page)
        for part, margin, used in margins:
            place = "header" if margin.tag == W + "hdr" else "footer"
            self._story(margin, _Setting(part, place if used else f"unused {place}", page, used))
        for kind in self._references:
            self._annotations(kind, page)

    def _body(self, body: Element, page: Colour) -> None:
        blocks, flow = list(_within(body, "p", "tbl", "altChunk")), _Flow()
        plain = _Setting(self._package.main, "", page)
        floating = {index // _BLOCKS_ON_A_PAGE for index, (block, _) in enumerate(blocks) if _floats(block)}
        for index, (block, kept) in enumerate(blocks):
            stretch = index // _BLOCKS_ON_A_PAGE
            is_clear = floating.isdisjoint((stretch - 1, stretch, stretch + 1))
            self._block(block, replace(plain, backdrop=page if is_clear else None, seen=kept), flow)
        self._end(flow, plain)

    def _margins(self, body: Element) -> list[tuple[str, Element, bool]]:
        """Each header and footer: its part, its XML and whether any section shows it."""
        package, used = self._package, set()
        current: dict[tuple[str, str], str | None] = {}
        has_even = is_on(stated(package.related_xml(package.main, "settings")), "evenAndOddHeaders")
        for section in body.iter(W + "sectPr"):
            if next(section.iterancestors(W + "sectPrChange"), None) is not None:
                continue
            for link in section.iterchildren(W + "headerReference", W + "footerReference"):
                current[local_name(link), link.get(W + "type", "default")] = link.get(R + "id")
            shown = {"first": is_on(stated(section), "titlePg"), "even": has_even}
            used |= {package.target(package.main, link) for (_, pages), link in current.items() if shown.get(pages, 1)}
        parts = package.related(package.main, "header") + package.related(package.main, "footer")
        return [(part, package.xml(part), part in used) for part in dict.fromkeys(parts)]

    def _annotations(self, kind: str, page: Colour) -> None:
        for part in self._package.related(self._package.main, f"{kind}s"):
            for note in self._package.xml(part):
                if note.get(W + "type", "normal") == "normal":
                    number = self._references[kind].get(note.get(W + "id", ""))
                    place = f"{kind} {number}" if number else f"unused {kind}"
                    self._story(note, _Setting(part, place, page, seen=bool(number)))

    def _story(self, story: Element, setting: _Setting) -> None:
        flow = _Flow()
        for block, kept in _within(story, "p", "tbl", "altChunk"):
            self._block(block, replace(setting, seen=setting.seen and kept), flow)
        self._end(flow, setting)

    def _block(self, block: Element, setting: _Setting, flow: _Flow) -> None:
        if block.tag == W + "altChunk":
            self.content.gaps.append("content that Word imports from another format on opening was not read")
        elif block.tag == W + "tbl":
            self._end(flow, setting)
            self._table(block, setting)
        else:
            place = setting.place or f"paragraph {self._paragraphs + 1}"
            self._paragraph(block, replace(setting, place=place), flow, in_body=not setting.place)
            if flow.size >= PASSAGE_SIZE or flow.drawings:
                self._end(flow, setting)

    def _paragraph(self, paragraph: Element, setting: _Setting, flow: _Flow, in_body: bool = False) -> None:
        formatting = self._styles.paragraph(paragraph.find(W + "pPr"))
        line = Line(self._styles, formatting, self._styles.shaded(formatting.get(W + "shd"), setting.backdrop))
        line.read(paragraph, setting.seen)
        self.content.hide(line.hidden, setting.place)
        text, flow.unfinished = flow.unfinished + line.text, ""
        if not stated(formatting.get(W + "rPr")).keys().isdisjoint(DELETED):
            text, flow.unfinished = "", text
        elif setting.seen:
            label = self._lists.next_label(*self._styles.list_of(formatting))
            level = self._styles.heading_level(formatting)
            if level and text.strip():
                if in_body:
                    self._end(flow, replace(setting, place=""))
                self.content.headings.append(Heading(one_line(text), level, setting.place))
            text = f"{label} {text}" if label and text.strip() else text
        if text.strip():
            self._add(text.strip(), flow, in_body)
        flow.notes += self._notes(line, setting)
        flow.drawings += [(drawing, replace(setting, seen=seen)) for drawing, seen in line.drawings]

    def _add(self, text: str, flow: _Flow, in_body: bool) -> None:
        flow.lines.append(text)
        flow.size += len(text)
        self._paragraphs += in_body

    def _notes(self, line: Line, setting: _Setting) -> Iterator[str]:
        for kind, note_id, before in line.references:
            number = self._references[kind].setdefault(note_id, len(self._references[kind]) + 1)
            yield f'{kind} {number} follows "{one_line(before)}"'
        for words, target in line.links:
            if not words:
                yield f"link to {target}"
            elif link := self._package.links(setting.part).get(target):
                yield f'"{one_line(words)}" links to {link.target}'

    def _end(self, flow: _Flow, setting: _Setting) -> None:
        """Makes a passage of the lines so far."""
        if flow.unfinished.strip():
            self._add(flow.unfinished.strip(), flow, in_body=not setting.place)
        first, last = self._paragraphs - len(flow.lines) + 1, self._paragraphs
        place = setting.place or (f"paragraph {last}" if first == last else f"paragraphs {first}-{last}")
        self.content.show("\n".join(flow.lines), place, "\n".join(flow.notes))
        flow.lines, flow.notes, flow.size, flow.unfinished = [], [], 0, ""
        self._anchored(flow)

    def _anchored(self, flow: _Flow) -> None:
        drawings, nested, flow.drawings, flow.tables = flow.drawings, flow.tables, [], []
        for drawing, setting in drawings:
            self._drawing(drawing, setting)
        for table, setting in nested:
            self._table(table, setting)

    def _table(self, table: Element, setting: _Setting) -> None:
        """A merged cell's text stands in its first position. A nested table follows as a table of its own."""
        self._tables += setting.seen
        place = ", ".join(filter(None, (setting.place, f"table {self._tables}" if setting.seen else "table")))
        stored, flow, rows = list(_within(table, "tr")), _Flow(), []
        shading = TableShading(self._styles, table, [row for row, _ in stored], setting.backdrop)
        for number, (row, kept) in enumerate(stored):
            properties = row.find(W + "trPr")
            seen = setting.seen and kept and W + "del" not in stated(properties)
            cells = [""] * min(integer(value(properties, "gridBefore")), limits.CELL_SPAN)
            own = [cell for cell, _ in _within(row, "tc")]
            for column, cell in enumerate(own):
                behind = shading.behind(number, column, own)
                cells += self._cell(cell, _Setting(setting.part, place, behind, seen), flow)
            if seen:
                rows.append(cells)
        if any(map(any, rows)):
            self.content.add_table(rows, place, "\n".join(flow.notes))
        self._anchored(flow)

    def _cell(self, cell: Element, setting: _Setting, flow: _Flow) -> list[str]:
        for block, kept in _within(cell, "p", "tbl"):
            inner = setting if kept else replace(setting, seen=False)
            if block.tag == W + "tbl":
                flow.tables.append((block, inner))
            else:
                self._paragraph(block, inner, flow)
        text = one_line(" ".join([*flow.lines, flow.unfinished]))
        flow.lines, flow.unfinished = [], ""
        return [text] + [""] * (min(integer(value(cell.find(W + "tcPr"), "gridSpan")), limits.CELL_SPAN) - 1)

    def _drawing(self, element: Element, setting: _Setting) -> None:
        if is_true(attribute(element, "{*}docPr", "hidden")) or "visibility:hidden" in element.get("style", ""):
            setting = replace(setting, seen=False)
        if local_name(element) in ("wsp", "shape", "rect", "roundrect", "oval"):
            fill = fill_of(element.find("{*}spPr"))
            setting = replace(setting, backdrop=None if fill is None else fill_colour(fill, {}))
        name = local_name(element)
        if name == "txbxContent":
            self._story(element, replace(setting, place=f"{setting.place}, text box"))
        elif name == "textpath":  # WordArt, and so most watermarks.
            (self.content.show if setting.seen else self.content.hide)(element.get("string", ""), setting.place)
        elif element.tag in GRAPHICS or "{*}" + name in GRAPHICS:
            add = self.content.add_graphic if setting.seen else self.content.hide_graphic
            add(element, setting.part, setting.place)
        else:
            for child in element:
                self._drawing(child, setting)


def _within(parent: Element, *names: str, kept: bool = True) -> Iterator[tuple[Element, bool]]:
    """The children so named, through content controls and tracked changes; each with whether it is kept."""
    for child in parent:
        name = local_name(child)
        if name in names:
            yield child, kept
        elif not name.endswith("Pr"):
            yield from _within(child, *names, kept=kept and child.tag not in DELETED)


def _floats(element: Element) -> bool:
    """Whether it anchors a shape or picture that text may run over."""
    for shape in element.iter("{*}anchor", W + "pict"):
        if shape.tag == W + "pict" or shape.find("{*}wrapNone") is not None or is_true(shape.get("behindDoc")):
            return True
    return False


def _page_colour(document: Element) -> Colour:
    background = document.find(W + "background")
    return WHITE if background is None else WHITE if from_hex(background.get(W + "color")) == WHITE else None
