"""Where the shapes on a slide or a sheet stand, what lies behind each, and which of their text is seen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, hypot
from typing import NamedTuple

from gta_grader.evidence.contrast import Colour, blends
from gta_grader.evidence.readers.office.colours import (
    SMALLEST_POINTS,
    Theme,
    drawn_colour,
    fill_colour,
    fill_of,
    is_clear,
)
from gta_grader.evidence.readers.office.equations import linear
from gta_grader.evidence.readers.office.numerals import numeral
from gta_grader.evidence.readers.office.package import A, Element, attribute, integer, is_true, local_name

# In EMU.
_POINT = 12_700
_MASTER_KINDS = {"ctrTitle": "title", **{kind: kind for kind in ("title", "dt", "ftr", "sldNum")}}
_NUMERALS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


class _Frame(NamedTuple):
    """From a group's coordinates to the slide's."""

    x: float = 0
    y: float = 0
    x_scale: float = 1
    y_scale: float = 1


_UNGROUPED = _Frame()


@dataclass(frozen=True)
class Shape:
    # The shape, then the placeholders on its layout and master that it inherits from.
    lineage: Sequence[Element]
    # None where it cannot be told.
    box: Box | None
    hidden: bool

    @property
    def element(self) -> Element:
        return self.lineage[0]

    @property
    def is_upright(self) -> bool:
        return not integer(attribute(self.element, "*/{*}xfrm", "rot"))

    @property
    def is_rectangle(self) -> bool:
        return self.is_upright and attribute(self.element, f"*/{A}prstGeom", "prst") == "rect"

    @property
    def is_lid(self) -> bool:
        """Whether nothing within its box shows through."""
        fill = fill_of(self.element.find("{*}spPr"))
        is_opaque = fill is not None and fill.tag == A + "solidFill" and fill.find(f"*/{A}alpha") is None
        return is_opaque and self.is_rectangle and not self.hidden

    def paint(self, theme: Theme) -> list[Colour]:
        """Its fill, or nothing if what lies behind it shows through."""
        if local_name(self.element) in ("pic", "graphicFrame"):
            return [None]
        for layer in self.lineage:
            if (fill := fill_of(layer.find("{*}spPr"))) is not None:
                return [] if is_clear(fill) else [fill_colour(fill, theme)]
            if integer(attribute(layer, f"{{*}}style/{A}fillRef", "idx")):
                return [None]
        return []


def placeholder_kind(element: Element) -> str | None:
    """As a master names it: title, body, dt, ftr or sldNum."""
    mark = element.find("*/{*}nvPr/{*}ph")
    return None if mark is None else _MASTER_KINDS.get(mark.get("type", ""), "body")


def shapes_of(
    tree: Element, templates: Sequence[Element] = (), frame: _Frame | None = _UNGROUPED, hidden: bool = False
) -> Iterator[Shape]:
    """From back to front, with groups opened. `templates` are the layout and the master."""
    for element in tree:
        name = local_name(element)
        if name in ("AlternateContent", "Choice", "Fallback", "cSld", "spTree") or name.endswith("Anchor"):
            yield from shapes_of(element, templates, frame, hidden)
        elif name in ("sp", "pic", "cxnSp", "graphicFrame", "grpSp"):
            lineage = [element, *_placeholders(element, templates)]
            paths = ((layer, path) for layer in lineage for path in ("{*}xfrm", "*/{*}xfrm"))
            transform = next((found for layer, path in paths if (found := layer.find(path)) is not None), None)
            unseen = hidden or is_true(attribute(element, "*/{*}cNvPr", "hidden"))
            if name == "grpSp":
                yield from shapes_of(element, templates, _inner_frame(transform, frame), unseen)
            else:
                yield Shape(lineage, _box(transform, frame), unseen)


def _placeholders(element: Element, templates: Sequence[Element]) -> Iterator[Element]:
    if not templates or placeholder_kind(element) is None:
        return
    layout, master = ([shape for shape in root.iter("{*}sp") if placeholder_kind(shape)] for root in templates)
    index = attribute(element, "*/{*}nvPr/{*}ph", "idx")
    by_index = [shape for shape in layout if attribute(shape, "*/{*}nvPr/{*}ph", "idx") == index]
    for candidates in (by_index or layout, master):
        yield from [shape for shape in candidates if placeholder_kind(shape) == placeholder_kind(element)][:1]


def _pair(transform: Element, name: str) -> tuple[int, int]:
    x, y = ("cx", "cy") if name.lower().endswith("ext") else ("x", "y")
    return integer(attribute(transform, A + name, x)), integer(attribute(transform, A + name, y))


def _box(transform: Element | None, frame: _Frame | None) -> Box | None:
    if transform is None or frame is None:
        return None
    (x, y), (width, height) = _pair(transform, "off"), _pair(transform, "ext")
    across, down = width * frame.x_scale / 2, height * frame.y_scale / 2
    x_centre, y_centre = frame.x + x * frame.x_scale + across, frame.y + y * frame.y_scale + down
    if integer(transform.get("rot")):
        across = down = hypot(across, down)
    return Box(x_centre - abs(across), y_centre - abs(down), x_centre + abs(across), y_centre + abs(down))


def _inner_frame(transform: Element | None, frame: _Frame | None) -> _Frame | None:
    if transform is None or frame is None:
        return frame
    if any(transform.get(turn, "0") != "0" for turn in ("rot", "flipH", "flipV")):
        return None
    box, (x, y), (width, height) = _box(transform, frame), _pair(transform, "chOff"), _pair(transform, "chExt")
    if box is None or not width or not height:
        return None
    x_scale, y_scale = (box.right - box.left) / width, (box.bottom - box.top) / height
    return _Frame(box.left - x * x_scale, box.top - y * y_scale, x_scale, y_scale)


def backdrops(shape: Shape, beneath: Sequence[tuple[Shape, Colour]], background: Colour) -> list[Colour]:
    """Every colour that may show behind a shape with no fill, given the filled shapes drawn before it."""
    colours = []
    for other, colour in reversed(beneath):
        if shape.box is None or other.box is None or other.box.meets(shape.box):
            colours.append(colour)
            if other.is_rectangle and shape.box and other.box and other.box.holds(shape.box):
                return colours
    return [*colours, background]


def is_covered(shape: Shape, above: Iterable[Shape]) -> bool:
    """Whether a text shape lies under one of these lids, with too few letters to spill out from under it."""
    if shape.box is None or (body := shape.element.find("{*}txBody")) is None:
        return False
    lids = [lid.box for lid in above if lid.box and lid.box.holds(shape.box)]
    if not lids:
        return False
    points = max((integer(run.get("sz"), 1_800) for run in body.iter(A + "rPr")), default=1_800) / 100
    line_height, letter_width = 1.2 * points * _POINT, 0.5 * points * _POINT
    lengths = [len(linear(paragraph)) * letter_width for paragraph in body.iterchildren(A + "p")]
    if attribute(body, A + "bodyPr", "wrap") == "none":
        width, lines = max(lengths, default=0), len(lengths)
    else:
        width = max(shape.box.right - shape.box.left, 1)
        lines = sum(ceil(length / width) or 1 for length in lengths)
    return any(
        shape.box.left + width <= lid.right and shape.box.top + lines * line_height <= lid.bottom for lid in lids
    )


class Lettering(NamedTuple):
    """`styles` are list styles and font references, the nearest first."""

    theme: Theme
    backdrops: Sequence[Colour]
    styles: Sequence[Element] = ()

    def read(self, body: Element) -> tuple[str, str]:
        """The text that is seen, and the text that is not."""
        shown, hidden = [], []
        counts: dict[int, int] = {}
        for paragraph in body.iterchildren(A + "p"):
            level = integer(attribute(paragraph, A + "pPr", "lvl"))
            inherited = [paragraph.find(f"{A}pPr/{A}defRPr"), *(_at_level(style, level) for style in self.styles)]
            seen, unseen = "", ""
            for run in paragraph:
                text = "\n" if run.tag == A + "br" else linear(run)
                if text.strip() and self._conceals([run.find(A + "rPr"), *inherited]):
                    seen, unseen = seen + " ", unseen + text
                else:
                    seen, unseen = seen + text, unseen + " " * bool(text)
            if seen.strip():
                shown.append(_label(paragraph, level, counts) + seen.strip())
            hidden.append(unseen.strip())
        return "\n".join(shown), "\n".join(filter(None, hidden))

    def _conceals(self, layers: Sequence[Element | None]) -> bool:
        stated = [layer for layer in layers if layer is not None]
        size = next((layer.get("sz") for layer in stated if layer.get("sz")), None)
        if integer(size, 1_800) < 100 * SMALLEST_POINTS:
            return True
        effects = (f"{A}highlight", f"{A}ln/{A}solidFill", f"{A}effectLst/*", f"{A}hlinkClick")
        if any(layer.find(effect) is not None for layer in stated for effect in effects):
            return False
        for layer in stated:
            if layer.tag == A + "fontRef" and len(layer):
                return blends(drawn_colour(layer, self.theme), self.backdrops)
            if (fill := fill_of(layer)) is not None:
                return is_clear(fill) or blends(fill_colour(fill, self.theme), self.backdrops)
        return False


def _at_level(style: Element, level: int) -> Element | None:
    return style if style.tag == A + "fontRef" else style.find(f"{A}lvl{level + 1}pPr/{A}defRPr")


def _label(paragraph: Element, level: int, counts: dict[int, int]) -> str:
    """The item's number, if it has one. `counts` holds the last number at each level."""
    numbering = paragraph.find(f"{A}pPr/{A}buAutoNum")
    for ended in [other for other in counts if other > level or (other == level and numbering is None)]:
        del counts[ended]
    if numbering is None:
        return ""
    counts[level] = counts.get(level, integer(numbering.get("startAt"), 1) - 1) + 1
    kind = numbering.get("type", "")
    number = numeral(counts[level], _NUMERALS.get(kind[:7], "decimal"))
    return f"({number}) " if kind.endswith("Both") else f"{number}) " if kind.endswith("ParenR") else f"{number}. "
