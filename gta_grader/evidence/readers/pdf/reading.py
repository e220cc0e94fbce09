"""A PDF's text, headings and tables."""

# mypy: allow-untyped-calls

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import pypdfium2 as pdfium

from gta_grader.evidence import ocr
from gta_grader.evidence.document import Document, Heading, Passage, Source, Table
from gta_grader.evidence.readers.pdf.annotations import Annotations, annotations_of
from gta_grader.evidence.readers.pdf.ink import Ink
from gta_grader.evidence.readers.pdf.layout import Cell, Row, rows_of, tables_of, text_of
from gta_grader.evidence.readers.pdf.pages import draw, open_pdf
from gta_grader.evidence.readers.pdf.runs import LINE_END_HYPHEN, Box, PageText
from gta_grader.evidence.readers.text import placed_passages

# A scanned page may still have a stamp or a page number in real text.
_FEW_CHARACTERS = 150
_OCR_SCALE = 200 / 72
_HEADING_CHARACTERS = 120
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w*+){LINE_END_HYPHEN}\s?(\w*)")


class _Page(NamedTuple):
    place: str
    page: pdfium.PdfPage
    rows: list[Row]
    hidden: list[Row]
    annotations: Annotations
    may_be_scan: bool


def read(source: Source) -> Document:
    passages: list[Passage] = []
    hidden: list[Passage] = []
    sizes: Counter[int] = Counter()
    titles: list[tuple[Cell, str]] = []
    scanner = ocr.Scanner()
    properties: dict[str, int | float | str] = {"pages": 0}
    fields = 0
    for number, (place, page, rows, hidden_rows, annotations, may_be_scan) in enumerate(_pages(source), 1):
        text, unseen = _mend_words(text_of(rows)), _mend_words(text_of(hidden_rows))
        found = list(placed_passages(text, place))
        if may_be_scan and scanner.admits(place):
            scanned = ocr.read_image(draw(page, _OCR_SCALE, ocr.LONGEST_SIDE, grey=True))
            found += placed_passages(scanned, place, is_recognised=True)
            # Some scanners put the text layer under the picture.
            unseen = "" if _mostly_within(unseen, scanned) else unseen
        if found and annotations.links:
            found[-1] = replace(found[-1], notes="Links: " + " ".join(dict.fromkeys(annotations.links)))
        passages += [*found, *(Passage(comment, f"{place}, comment") for comment in annotations.comments)]
        hidden += [Passage(words, place) for words in (unseen, *annotations.hidden) if words]
        for row in rows:
            sizes[round(row[0].size)] += sum(len(cell.text) for cell in row)
        titles += [(row[0], place) for row in rows if len(row) == 1 and len(row[0].text) <= _HEADING_CHARACTERS]
        fields += annotations.field_count
        properties["pages"] = number
        properties.setdefault("page size", "{:.0f} x {:.0f} pt".format(*page.get_size()))
    return Document(
        kind="pdf",
        passages=tuple(passages),
        hidden=tuple(hidden),
        headings=_headings(titles, sizes.most_common(1)[0][0]) if sizes else (),
        properties=properties | ({"form fields": fields} if fields else {}),
        gaps=scanner.gaps,
    )


def tables(source: Source) -> list[Table]:
    found: list[Table] = []
    open_ended = False
    for page in _pages(source):
        on_page = [[[_mend_words(cell) for cell in row] for row in rows] for rows in tables_of(page.rows)]
        # A table goes on from the page before if at most a running head or foot stands between the parts.
        if on_page and open_ended and _has_cells(page.rows[:2]) and len(on_page[0][0]) == len(found[-1].rows[0]):
            found[-1].rows.extend(row for row in on_page.pop(0) if row != found[-1].rows[0])
        found += [Table(page.place, rows) for rows in on_page]
        open_ended = bool(found) and _has_cells(page.rows[-2:])
    return found


def _has_cells(rows: Sequence[Row]) -> bool:
    return any(len(row) > 1 for row in rows)


def _pages(source: Source) -> Iterator[_Page]:
    with open_pdf(source.path) as pdf:
        for index in range(len(pdf)):
            with closing(pdf[index]) as page, closing(page.get_textpage()) as text_page:
                box = Box(*page.get_bbox())
                runs = list(PageText(text_page, box).runs())
                ink = Ink(page, box)
                visible, hidden = ink.split(runs)
                annotations = annotations_of(page, box)
                sparse = sum(len(run.text) for run in visible) < _FEW_CHARACTERS
                may_be_scan = (sparse and bool(ink.scans) and not ink.has_text_layer) or (not runs and ink.has_drawing)
                rows = rows_of(annotations.among(visible) if annotations.fields else visible)
                yield _Page(f"page {index + 1}", page, rows, rows_of(hidden), annotations, may_be_scan)


def _mend_words(text: str) -> str:
    """A hyphen at a line's end may belong to the word, so it stays unless the page has the word without one."""
    if LINE_END_HYPHEN not in text:
        return text
    words = set(re.findall(r"\w+", text.lower()))
    return _BROKEN_WORD.sub(
        lambda word: ("" if (word[1] + word[2]).lower() in words else "-").join(word.groups()), text
    )


def _mostly_within(text: str, other: str) -> bool:
    words = set(text.split())
    return len(words & set(other.split())) > 0.7 * len(words)


def _headings(titles: Sequence[tuple[Cell, str]], body_size: int) -> tuple[Heading, ...]:
    """Short lines set larger than the body, or wholly in bold. The larger the type, the higher the level."""
    chosen = [
        (cell, place)
        for cell, place in titles
        if (cell.size >= 1.15 * body_size or (cell.bold and round(cell.size) >= body_size))
        and any(map(str.isalpha, cell.text))
    ]
    chosen = list(_unwrapped(chosen))
    sizes = sorted({round(cell.size) for cell, _ in chosen}, reverse=True)
    return tuple(Heading(_mend_words(cell.text), sizes.index(round(cell.size)) + 1, place) for cell, place in chosen)


def _unwrapped(lines: Sequence[tuple[Cell, str]]) -> Iterator[tuple[Cell, str]]:
    for (line, place), following in zip_longest(lines, lines[1:]):
        if following and following[1] == place and following[0].size == line.size and line.wraps_into(following[0]):
            following[0].text = f"{line.text} {following[0].text}"
        else:
            yield line, place
