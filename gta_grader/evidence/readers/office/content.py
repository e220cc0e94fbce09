"""What a walk through an Office file collects, including the graphics that all three formats share."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gta_grader.evidence import ocr
from gta_grader.evidence.document import PASSAGE_SIZE, Document, Heading, Passage, Picture, Table, spread
from gta_grader.evidence.readers.office.charts import NO_SERIES, CellLookup, chart_passage
from gta_grader.evidence.readers.office.package import A, Element, Package, R, local_name, one_line
from gta_grader.evidence.readers.text import placed_passages
from gta_grader.model import BrokenDeliverable, CannotGrade

if TYPE_CHECKING:
    from PIL.Image import Image

GRAPHICS = ("{*}chart", "{*}relIds", A + "blip", "{*}imagedata")
_RASTER = re.compile(rb"\x89PNG|\xff\xd8|GIF8|BM|II\*\0|MM\0\*|RIFF")


@dataclass
class Content:
    package: Package
    passages: list[Passage] = field(default_factory=list)
    hidden: list[Passage] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    charts: int = 0
    empty_charts: int = 0
    pictures: int = 0
    # Each picture's part, and the first place that shows it.
    media: dict[str, str] = field(default_factory=dict)

    def show(self, text: str, place: str, notes: str = "") -> None:
        """Long text is split between lines."""
        for number, run in enumerate(_runs(text.split("\n")) if text.strip() else ()):
            self.passages.append(Passage(run, place, notes="" if number else notes))

    def hide(self, text: str, place: str) -> None:
        if text.strip():
            self.hidden.append(Passage(text.strip(), place))

    def add_table(self, rows: list[list[str]], place: str, notes: str = "") -> None:
        self.tables.append(Table(place, rows))
        self.show("\n".join("\t".join(row).rstrip("\t") for row in rows if any(row)), place, notes)

    def add_graphic(self, graphic: Element, part: str, place: str, cells: CellLookup | None = None) -> None:
        """`graphic` has one of the tags in GRAPHICS: a chart, a SmartArt diagram or a picture."""
        target = self.package.target(part, graphic.get(R + "embed") or graphic.get(R + "dm") or graphic.get(R + "id"))
        if target is None:
            return
        if local_name(graphic) == "chart":
            self.charts += 1
            chart = chart_passage(self.package.xml(target), f"{place}, chart {self.charts}", cells)
            self.empty_charts += chart.notes == NO_SERIES
            self.show(chart.text, chart.place, chart.notes)
            for shapes in self.package.related(target, "chartUserShapes"):
                self.show(plain_text(self.package.xml(shapes)), chart.place)
        elif local_name(graphic) == "relIds":
            self.show(plain_text(self.package.xml(target)), f"{place}, diagram")
        else:
            self.pictures += 1
            self.media.setdefault(target, f"{place}, picture {self.pictures}")

    def hide_graphic(self, graphic: Element, part: str, place: str) -> None:
        unseen = Content(self.package)
        unseen.add_graphic(graphic, part, place)
        self.hidden += unseen.passages

    def document(self, kind: str, **properties: int) -> Document:
        self._read_pictures()
        return Document(
            kind=kind,
            passages=tuple(self.passages),
            hidden=tuple(self.hidden),
            headings=tuple(self.headings),
            properties={**properties, "charts": self.charts - self.empty_charts, "pictures": self.pictures},
            gaps=tuple(self.gaps),
        )

    def embedded_pictures(self, limit: int) -> list[Picture]:
        from gta_grader.evidence.imaging import to_picture

        parts, found = self._rasters(), []
        for index in spread(len(parts), limit):
            try:
                found.append(to_picture(self.package.archive.read(parts[index]), self.media[parts[index]]))
            except BrokenDeliverable:  # A damaged picture shows nothing, and the document is still whole.
                continue
        return found

    def _read_pictures(self) -> None:
        if not self.media:
            return
        scanner = ocr.Scanner()
        # If not all can be read, the largest hold the most text.
        largest = sorted(self._rasters(), key=self.package.size, reverse=True)
        admitted = {part for part in largest if scanner.admits(self.media[part])}
        self.gaps += scanner.gaps
        places: list[str] = []

        def pages() -> Iterator["Image"]:
            for part in filter(admitted.__contains__, self.media):
                try:
                    yield ocr.page_of(self.package.archive.read(part))
                    places.append(self.media[part])
                except BrokenDeliverable:
                    continue
                except CannotGrade as fault:
                    self.gaps.append(f"{self.media[part]}: {fault}")

        try:
            texts = ocr.read_pages(pages()) if admitted else []
        except CannotGrade as fault:
            self.gaps.append(f"its pictures were not read: {fault}")
            return
        for place, text in zip(places, texts, strict=True):
            self.passages += placed_passages(text, place, is_recognised=True)

    def _rasters(self) -> list[str]:
        """Vector pictures show only where LibreOffice draws the page."""
        parts = []
        for part in self.media:
            with self.package.archive.open(part) as file:
                if _RASTER.match(file.read(4)):
                    parts.append(part)
        return parts


def plain_text(drawing: Element) -> str:
    """All the DrawingML text below an element, a paragraph a line."""
    lines = ("".join(run.text or " " for run in line.iter(A + "t", A + "br")) for line in drawing.iter(A + "p"))
    return "\n".join(filter(None, map(one_line, lines)))


def _runs(lines: Iterable[str]) -> Iterator[str]:
    run: list[str] = []
    size = 0
    for line in lines:
        run.append(line)
        size += len(line)
        if size >= PASSAGE_SIZE:
            yield "\n".join(run)
            run, size = [], 0
    if run:
        yield "\n".join(run)
