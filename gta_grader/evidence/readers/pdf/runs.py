"""A page's text as runs: stretches of one line that were drawn by one text object."""

# mypy: allow-untyped-calls

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

# PDFium joins a word that was broken at a line's end, and leaves this mark for the hyphen.
LINE_END_HYPHEN = "\ufffe"
_LINE = re.compile(f"[^\r\n{LINE_END_HYPHEN}]+{LINE_END_HYPHEN}?")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")
_BOLD = re.compile(rb"bold|black|heavy|CMBX", re.IGNORECASE)


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)

    def holds_centre_of(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x <= self.right and self.bottom <= y <= self.top


@dataclass(slots=True)
class Run:
    text: str
    box: Box
    size: float
    # Measured as if the page were turned so that the text reads from left to right.
    start: float
    end: float
    baseline: float
    bold: bool = False
    after_space: bool = True
    drawn_by: Any = None


class PageText:
    def __init__(self, text_page: pdfium.PdfTextPage, page_box: Box) -> None:
        self._page = text_page.raw
        self._page_box = page_box
        self._numbers = [ctypes.c_double() for _ in range(4)]
        self._matrix = raw.FS_MATRIX()
        self._font_name = ctypes.create_string_buffer(128)
        count = text_page.count_chars()
        self._text = text_page.get_text_range() if count else ""
        if len(self._text) != count:  # PDFium left characters out, or paired surrogates, so offsets would not agree.
            codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self._text = "".join(LINE_END_HYPHEN if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)

    def runs(self) -> Iterator[Run]:
        for line in _LINE.finditer(self._text):
            for start, end in self._spans(*line.span()):
                if run := self._run(start, end):
                    yield from self._cut_at_edge(run, start, end)

    def _spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Each object's characters stand together, so its last one is found by halving, with few calls to PDFium."""
        text = self._text
        marks = [index for index in range(start, end) if not text[index].isspace()]
        owner = cache(lambda mark: bytes(raw.FPDFText_GetTextObject(self._page, marks[mark])))
        first = 0
        while first < len(marks):
            low, high = first, len(marks) - 1
            if owner(high) == owner(first):
                low = high
            elif owner(first + 1) != owner(first):
                high = low
            while low < high:
                middle = (low + high + 1) // 2
                low, high = (middle, high) if owner(middle) == owner(first) else (low, middle - 1)
            yield marks[first], marks[low] + 1
            first = low + 1

    def _cut_at_edge(self, run: Run, start: int, end: int) -> Iterator[Run]:
        """A line that runs off the page is seen only in part."""
        page, box = self._page_box, run.box
        if box.left >= page.left and box.right <= page.right and box.bottom >= page.bottom and box.top <= page.top:
            yield run
        else:
            words = re.finditer(r"\S+", self._text[start:end])
            yield from filter(None, (self._run(start + word.start(), start + word.end()) for word in words))

    def _run(self, start: int, end: int) -> Run | None:
        page, (left, top, right, bottom), matrix = self._page, self._numbers, self._matrix
        text = self._text[start:end]
        if not text.isprintable():
            text = _UNPRINTABLE.sub("", text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))
        drawn_by = raw.FPDFText_GetTextObject(page, start)
        if not text or not drawn_by:
            return None
        raw.FPDFText_CountRects(page, start, end - start)
        if not raw.FPDFText_GetRect(page, 0, left, top, right, bottom) or left.value == right.value:
            raw.FPDFText_GetCharBox(page, start, left, right, bottom, top)
        box = Box(left.value, bottom.value, right.value, top.value)
        raw.FPDFText_GetCharOrigin(page, start, left, bottom)
        x, y = left.value, bottom.value
        raw.FPDFText_GetMatrix(page, start, matrix)
        if abs(matrix.a) >= abs(matrix.b):
            turned = (box.left, box.right, y) if matrix.a >= 0 else (-box.right, -box.left, -y)
        else:
            turned = (box.bottom, box.top, -x) if matrix.b > 0 else (-box.top, -box.bottom, x)
        # A bitmap font states a size of 1, so the letters' own height is the floor.
        stated = abs(raw.FPDFText_GetFontSize(page, start)) * math.hypot(matrix.c, matrix.d)
        size = stated if stated > 3 else max(stated, min(box.top - box.bottom, box.right - box.left))
        raw.FPDFText_GetFontInfo(page, start, self._font_name, len(self._font_name), None)
        bold = _BOLD.search(self._font_name.value) is not None
        return Run(text, box, size, *turned, bold, not start or self._text[start - 1].isspace(), drawn_by)
