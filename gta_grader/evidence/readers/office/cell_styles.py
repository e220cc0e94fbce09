"""A workbook's cell formats and its texts, as far as they decide what is displayed."""

import re
from typing import NamedTuple, TypeAlias

from gta_grader.evidence.contrast import NAMED, WHITE, Colour, blends, from_hex
from gta_grader.evidence.readers.office.colours import SMALLEST_POINTS, relit, theme_colours
from gta_grader.evidence.readers.office.number_formats import BUILT_IN
from gta_grader.evidence.readers.office.package import Element, Package, attribute, integer

# Text, or its runs where one has a font of its own: each run's text, then its colour and size if it has that font.
Text: TypeAlias = str | tuple[tuple[str, tuple[Colour, float] | None], ...]

_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)))
_INDEXED: dict[str, Colour] = {"0": (0, 0, 0), "1": WHITE, "8": (0, 0, 0), "9": WHITE}
_FORMAT_COLOUR = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|white|yellow|color ?\d+)\]", re.IGNORECASE)
_ESCAPE = re.compile(r"_x(00[\dA-Fa-f]{2})_")


class CellStyle(NamedTuple):
    code: str = "General"
    fill: Colour = None
    is_tiny: bool = False
    is_faint: bool = False


class CellStyles:
    def __init__(self, package: Package) -> None:
        self._theme = theme_colours(package.related_xml(package.main, "theme"))
        root = package.related_xml(package.main, "styles")
        own = enumerate(root.iterfind("{*}colors/{*}indexedColors/*"))
        # From 64 on, an index names a colour of the system.
        self._palette = {str(index): from_hex(entry.get("rgb")) for index, entry in own if index < 64} or _INDEXED
        codes = BUILT_IN | {integer(code.get("numFmtId")): code.get("formatCode", "") for code in _all(root, "numFmts")}
        fonts = dict(enumerate(map(self._font, _all(root, "fonts"))))
        fills = dict(enumerate(map(self._fill, _all(root, "fills"))))
        self.by_index: dict[int, CellStyle] = {}
        for index, entry in enumerate(_all(root, "cellXfs")):
            code = codes.get(integer(entry.get("numFmtId")), "General")
            ink, size = fonts.get(integer(entry.get("fontId")), (None, 11))
            fill = fills.get(integer(entry.get("fillId")))
            if painted := _FORMAT_COLOUR.search(code):  # With several sections, the colour depends on the value.
                ink = None if ";" in code else NAMED.get(painted[0][1:-1].lower())
            self.by_index[index] = CellStyle(code, fill, size < SMALLEST_POINTS, blends(ink, [fill]))

    def text(self, holder: Element) -> Text:
        """Of a shared or inline string, without its phonetic guide."""
        if len(holder) == 1 and not len(holder[0]):
            return unescape(holder[0].text or "")
        runs = tuple(
            (unescape(run.findtext("{*}t") or run.text or ""), next(map(self._font, run.iterchildren("{*}rPr")), None))
            for run in holder.iterchildren("{*}r", "{*}t")
        )
        return runs if any(font for _, font in runs) else "".join(text for text, _ in runs)

    def _font(self, font: Element) -> tuple[Colour, float]:
        return self._colour(font.find("{*}color")), integer(attribute(font, "{*}sz"), 11)

    def _fill(self, fill: Element) -> Colour:
        if (pattern := fill.find("{*}patternFill")) is None:
            return None
        kind = pattern.get("patternType", "none")
        return WHITE if kind == "none" else self._colour(pattern.find("{*}fgColor")) if kind == "solid" else None

    def _colour(self, colour: Element | None) -> Colour:
        if colour is None:
            return None
        base = from_hex(colour.get("rgb")) or self._palette.get(colour.get("indexed", ""))
        if 0 <= (index := integer(colour.get("theme"), -1)) < len(_THEME_ORDER):
            base = self._theme.get(_THEME_ORDER[index])
        tint = float(colour.get("tint") or 0)
        return relit(base, 1 - abs(tint), max(tint, 0)) if tint else base


def unescape(text: str) -> str:
    """Control characters are written as in `_x000D_`."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x00" in text else text


def _all(root: Element, group: str) -> list[Element]:
    return root.findall(f"{{*}}{group}/*")
