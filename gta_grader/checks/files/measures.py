"""Length and size: words, pages, slides, seconds and pixels."""

import re
from abc import abstractmethod
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import FileCheck, Sighting
from gta_grader.checks.fields import Bounded, Range, figure
from gta_grader.evidence import Evidence, Exhibit, FileExhibit, limits
from gta_grader.evidence.kinds import KINDS
from gta_grader.model import BrokenDeliverable, CannotGrade

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# Each is one picture, or can hold none.
_PLAIN_KINDS = ("image", "svg", "text", "json", "csv", "audio", "binary")
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|[^\W_][^\s|—{_IDEOGRAPHS}]*")


class Measure(Range, FileCheck):
    reads_text: ClassVar[bool] = False
    unit: ClassVar[str]

    @abstractmethod
    def measure(self, exhibit: Exhibit, evidence: Evidence) -> float: ...

    @property
    def expected(self) -> str:
        return f"{self.span} {self.unit}"

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        value = self.measure(exhibit, evidence)
        return Sighting(self.admits(value), f"{figure(value)} {self.unit}", is_near=True)


class WordCount(Measure):
    unit: ClassVar[str] = "words"

    def measure(self, exhibit: Exhibit, evidence: Evidence) -> float:
        document = exhibit.document
        words = sum(len(_WORD.findall(passage.text)) for passage in document.passages)
        # What we could not read can only add words.
        settled = words >= self.low if self.high is None else words > self.high
        if document.gaps and not settled:
            raise CannotGrade(document.gaps[0])
        if not words:
            raise BrokenDeliverable("has no text")
        return words


class PageCount(Measure):
    unit: ClassVar[str] = "pages"

    def fingerprint(self) -> str:
        return RULES_VERSION

    def measure(self, exhibit: Exhibit, evidence: Evidence) -> float:
        kind = exhibit.document.kind
        if isinstance(exhibit, FileExhibit) and kind in ("docx", "doc", "odt", "rtf"):
            # These are paged only when laid out: the count stored in the file is whatever its maker left there.
            function = f"gta_grader.evidence.readers.{KINDS[kind].reader}:page_count"
            return float(evidence.library.workers.call(function, exhibit.source, seconds=limits.READ_SECONDS))
        return _property(exhibit, "slides" if "slides" in exhibit.document.properties else "pages")


class SlideCount(Measure):
    unit: ClassVar[str] = "slides"

    def measure(self, exhibit: Exhibit, evidence: Evidence) -> float:
        # A deck is often delivered as a PDF.
        return _property(exhibit, "pages" if exhibit.document.kind == "pdf" else "slides")


class Duration(Measure):
    unit: ClassVar[str] = "seconds"

    def measure(self, exhibit: Exhibit, evidence: Evidence) -> float:
        document = exhibit.document
        if "seconds" not in document.properties and document.kind in ("audio", "video"):
            raise CannotGrade(document.gaps[0] if document.gaps else "its duration could not be measured")
        # Encoders pad a recording by some hundredths of a second.
        return round(_property(exhibit, "seconds"), 1)


class Graphics(Range, FileCheck):
    """Charts and pictures. A picture may show a chart, which only a judge can tell."""

    reads_text: ClassVar[bool] = False
    default_min: ClassVar[float] = 1

    kind: Literal["chart", "picture", "any"] = "any"

    @property
    def expected(self) -> str:
        return f"{self.span} {'charts or pictures' if self.kind == 'any' else f'{self.kind}s'}"

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        document = exhibit.document
        if "charts" not in document.properties and document.kind not in _PLAIN_KINDS:
            raise CannotGrade(f"charts and pictures are not counted in {document.kind} files; use a `visual` leaf")
        charts = int(document.properties.get("charts", 0))
        pictures = int(document.properties.get("pictures", document.kind in ("image", "svg")))
        observed = f"charts: {charts}, pictures: {pictures}"
        counts = {"chart": range(charts, charts + pictures + 1), "picture": [pictures], "any": [charts + pictures]}
        outcomes = set(map(self.admits, counts[self.kind]))
        if len(outcomes) > 1:
            raise CannotGrade(f"{observed}, and a picture may show a chart; use `kind: any` or a `visual` leaf")
        return Sighting(outcomes.pop(), observed, is_near=True)


class ImageSize(FileCheck):
    reads_text: ClassVar[bool] = False

    width: Bounded | None = None
    height: Bounded | None = None

    @model_validator(mode="after")
    def _has_a_bound(self) -> Self:
        if not (self.width or self.height):
            raise ValueError("give `width` or `height`")
        return self

    @property
    def expected(self) -> str:
        sides = (("wide", self.width), ("high", self.height))
        return " and ".join(f"{bounds.span} pixels {side}" for side, bounds in sides if bounds)

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        width, height = _property(exhibit, "width"), _property(exhibit, "height")
        met = all(bounds.admits(size) for bounds, size in ((self.width, width), (self.height, height)) if bounds)
        return Sighting(met, f"{width:g} × {height:g} pixels", is_near=True)


def _property(exhibit: Exhibit, name: str) -> float:
    value = exhibit.document.properties.get(name)
    if not isinstance(value, int | float):
        raise BrokenDeliverable(f"is {exhibit.document.kind}, which has no {name}")
    return value
