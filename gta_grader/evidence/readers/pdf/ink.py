"""Tells which text a reader sees, by drawing the page with its text and without."""

# mypy: allow-untyped-calls

import ctypes
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw

from gta_grader.evidence.readers.pdf.runs import Box, Run

_TINY_POINTS = 2.5
# Of 255. Thin letters at this scale show about half of their true contrast.
_FAINT = 10
_LONGEST_SIDE = 2_500
# A picture that fills this share of the page may be a scan.
_SCAN_SHARE = 0.3
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)

_Area = tuple[int, int, int, int]


class Ink:
    """Leaves the page's text switched off, so that OCR of the page finds only what its text layer lacks."""

    def __init__(self, page: pdfium.PdfPage, box: Box) -> None:
        self._box = box
        self._scale = min(1.0, _LONGEST_SIDE / max(page.get_size()))
        self.scans: list[Box] = []
        self.has_drawing = self.has_text_layer = False
        self._draw(page, "whole")
        for index in range(raw.FPDFPage_CountObjects(page)):
            self._survey(raw.FPDFPage_GetObject(page.raw, index))
        self._ground = self._draw(page, "ground")
        self._size = width, height = self._ground.size
        self._drawings = [memoryview(_memory(use, 4 * width * height)).cast("B") for use in ("whole", "ground")]

    def split(self, runs: Sequence[Run]) -> tuple[list[Run], list[Run]]:
        """The visible runs and the hidden ones."""
        visible: list[Run] = []
        hidden: list[Run] = []
        for seen, group in groupby(runs, self._is_seen):
            together = list(group)
            # A lone dot or a thin letter can leave too little ink to measure.
            slight = len(together) == 1 and len(together[0].text) == 1 and not together[0].text.isdigit()
            (visible if seen or (slight and self._box.holds_centre_of(together[0].box)) else hidden).extend(together)
        return visible, hidden

    def _survey(self, outer: Any) -> None:
        for part, kind in _parts(outer):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                raw.FPDFPageObj_SetIsActive(part, False)
                continue
            self.has_drawing = True
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                edges = [ctypes.c_float() for _ in range(4)]
                raw.FPDFPageObj_GetBounds(outer, *edges)
                if (box := Box(*(edge.value for edge in edges))).area >= _SCAN_SHARE * self._box.area:
                    self.scans.append(box)

    def _draw(self, page: pdfium.PdfPage, use: str) -> Image:
        upright, canvas = (360 - page.get_rotation()) % 360, partial(_canvas, use)
        # Pillow shares four bytes a pixel with PDFium, but would have to copy three.
        bitmap = page.render(
            self._scale, upright, rev_byteorder=True, prefer_bgrx=True, may_draw_forms=False, bitmap_maker=canvas
        )
        image: Image = bitmap.to_pil()
        return image

    def _is_seen(self, run: Run) -> bool:
        if not self._box.holds_centre_of(run.box):
            return False
        area = self._pixels(run.box)
        mode = raw.FPDFTextObj_GetTextRenderMode(run.drawn_by)
        *colour, alpha = _fill_colour(run.drawn_by)
        filled = mode == raw.FPDF_TEXTRENDERMODE_FILL
        if mode in _UNPAINTED or (filled and alpha == 0):
            shows_through = mode == raw.FPDF_TEXTRENDERMODE_CLIP or any(s.holds_centre_of(run.box) for s in self.scans)
            seen = shows_through and any(high - low > 2 * _FAINT for low, high in self._levels(area))
            self.has_text_layer |= seen
            return seen
        if run.size < _TINY_POINTS:
            return False
        if self._has_ink(area):
            # White text laid over black text has ink in its box, but not its own.
            return not (filled and min(colour) > 240 and all(low > 240 for low, _ in self._levels(area)))
        # This machine may have no font for a script that the file does not embed.
        embedded = raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(run.drawn_by))
        return not embedded and min(colour) < 200 and any(letter > "\u024f" and letter.isalpha() for letter in run.text)

    def _has_ink(self, area: _Area) -> bool:
        """Starts at the middle row, where the first letter nearly always settles it."""
        (left, top, right, bottom), (whole, ground) = area, self._drawings
        middle = (top + bottom) // 2
        for row in (*range(middle, bottom), *range(top, middle)):
            start, end = (4 * (row * self._size[0] + edge) for edge in (left, right))
            one, other = whole[start:end].tobytes(), ground[start:end].tobytes()
            if one != other and any(abs(a - b) > _FAINT for a, b in zip(one, other, strict=True)):
                return True
        return False

    def _levels(self, area: _Area) -> Any:
        """The lowest and highest level of each channel of the ground."""
        return self._ground.crop(area).getextrema()[:3]

    def _pixels(self, box: Box) -> _Area:
        page, scale, (width, height) = self._box, self._scale, self._size
        left, top = int((box.left - page.left) * scale), int((page.top - box.top) * scale)
        right, bottom = math.ceil((box.right - page.left) * scale), math.ceil((page.top - box.bottom) * scale)
        return max(left - 1, 0), max(top - 1, 0), min(right + 1, width), min(bottom + 1, height)


def _canvas(use: str, width: int, height: int, **layout: int) -> Any:
    return pdfium.PdfBitmap.new_native(width, height, buffer=_memory(use, 4 * width * height), **layout)


@lru_cache(maxsize=2)
def _memory(use: str, size: int) -> Any:
    """Fresh memory costs more than drawing on it, so each page is drawn over the one before."""
    return (ctypes.c_ubyte * size)()


def _parts(drawn: Any) -> Iterator[tuple[Any, int]]:
    kind = raw.FPDFPageObj_GetType(drawn)
    if kind == raw.FPDF_PAGEOBJ_FORM:
        for index in range(raw.FPDFFormObj_CountObjects(drawn)):
            yield from _parts(raw.FPDFFormObj_GetObject(drawn, index))
    else:
        yield drawn, kind


def _fill_colour(drawn: Any) -> list[int]:
    channels = [ctypes.c_uint(level) for level in (0, 0, 0, 255)]
    raw.FPDFPageObj_GetFillColor(drawn, *channels)
    return [channel.value for channel in channels]
