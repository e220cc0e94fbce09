"""XLSX, with its macro and template variants."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from gta_grader.evidence.document import PASSAGE_SIZE, Document, Passage, Picture, Source, Table
from gta_grader.evidence.readers.office import libreoffice
from gta_grader.evidence.readers.office.cell_styles import CellStyle, unescape
from gta_grader.evidence.readers.office.content import GRAPHICS, Content, plain_text
from gta_grader.evidence.readers.office.package import is_true, local_name, one_line
from gta_grader.evidence.readers.office.recalculation import recalculate
from gta_grader.evidence.readers.office.references import cell_name, sheet_and_area
from gta_grader.evidence.readers.office.shapes import Lettering, shapes_of
from gta_grader.evidence.readers.office.sheet_printing import print_layout
from gta_grader.evidence.readers.office.sheet_view import SheetView
from gta_grader.evidence.readers.office.sheets import Book, Sheet, open_book

# More empty rows than this end a passage.
_WIDEST_GAP = 8
# The figures are in the sheet's own text, so a long series is cut short.
_CHART_POINTS = 100
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[\dA-Fa-f+-]{6}|\d+|(.))')


def read(source: Source) -> Document:
    with open_book(source.path) as book:
        content = Content(book.package, gaps=recalculate(book))
        for sheet in book.sheets:
            shown, hidden = _Passages(sheet.name, content.passages), _Passages(sheet.name, content.hidden)
            for row in SheetView(book, sheet).rows():
                formulas = _formulas(sheet, row.number, row.shown)
                shown.add(row.number, row.shown, [f"{name}: {formula}" for name, formula in formulas])
                hidden.add(row.number, row.hidden, [])
            shown.end()
            hidden.end()
            _drawings(book, sheet, content)
            for text, place in _remarks(book, sheet):
                (content.show if sheet.is_visible else content.hide)(text, place)
        return content.document("xlsx", sheets=sum(sheet.is_visible for sheet in book.sheets))


def tables(source: Source) -> list[Table]:
    """Each row ends with its last filled cell."""
    with open_book(source.path) as book:
        recalculate(book)
        return [_table(book, sheet) for sheet in book.sheets if sheet.is_visible]


def embedded_pictures(source: Source, limit: int) -> list[Picture]:
    with open_book(source.path) as book:
        content = Content(book.package)
        for sheet in book.sheets:
            _drawings(book, sheet, content)
        return content.embedded_pictures(limit)


def pictures(source: Source, limit: int) -> list[Picture]:
    with open_book(source.path) as book:
        recalculate(book)
        parts, places = print_layout(book)
    with libreoffice.printed(source.path, "xlsx", parts) as printout:
        return printout.pictures(limit, places)


class _Passages:
    """Gathers rows into passages, in which each line is the next row."""

    def __init__(self, place: str, output: list[Passage]) -> None:
        self._place, self._output = place, output
        self._lines: list[str] = []
        self._notes: list[str] = []
        self._start = self._size = 0

    def add(self, number: int, cells: dict[int, str], notes: list[str]) -> None:
        if not (notes or any(cells.values())):
            return
        gap = number - self._start - len(self._lines)
        if not self._lines or not 0 <= gap <= _WIDEST_GAP or self._size >= PASSAGE_SIZE:
            self.end()
            self._start, gap = number, 0
        self._lines += [*[""] * gap, "\t".join(_from_column_a(cells))]
        self._notes += notes
        self._size += len(self._lines[-1]) + sum(map(len, notes))

    def end(self) -> None:
        if self._lines:
            self._output.append(
                Passage("\n".join(self._lines), self._place, "cell", self._start, "\n".join(self._notes))
            )
        self._lines, self._notes, self._size = [], [], 0


def _from_column_a(cells: dict[int, str]) -> list[str]:
    last = max((column for column, text in cells.items() if text), default=0)
    return [cells.get(column, "") for column in range(1, last + 1)]


def _formulas(sheet: Sheet, row: int, cells: dict[int, str]) -> Iterator[tuple[str, str]]:
    for column in cells if row in sheet.results else ():
        if formula := sheet.formulas.get((row, column)):
            yield cell_name(row, column), "=" + re.sub(r"_xl(?:fn|ws|pm)\.", "", formula.text).replace("\n", " ")


def _table(book: Book, sheet: Sheet) -> Table:
    table = Table(sheet.name, [])
    for row in SheetView(book, sheet).rows():
        if cells := _from_column_a(row.shown):
            table.rows.extend([] for _ in range(row.number - len(table.rows)))
            table.rows[row.number - 1] = cells
        table.formulas.update(_formulas(sheet, row.number, row.shown))
        table.numbers.update((cell_name(row.number, column), number) for column, number in row.numbers.items())
    return table


def _drawings(book: Book, sheet: Sheet, content: Content) -> None:
    cells = partial(_charted_cells, book)
    for part in book.package.related(sheet.part, "drawing"):
        for shape in shapes_of(book.package.xml(part)):
            if shape.hidden or not sheet.is_visible:
                content.hide(plain_text(shape.element), sheet.name)
                for graphic in shape.element.iter(*GRAPHICS):
                    content.hide_graphic(graphic, part, sheet.name)
                continue
            for body in shape.element.iterchildren("{*}txBody"):
                text, hidden = Lettering({}, shape.paint({}) or [None]).read(body)
                content.show(text, f"{sheet.name}, text box")
                content.hide(hidden, f"{sheet.name}, text box")
            for graphic in shape.element.iter(*GRAPHICS):
                content.add_graphic(graphic, part, sheet.name, cells)


def _charted_cells(book: Book, reference: str) -> list[str] | None:
    name, area = sheet_and_area(reference)
    if area is None or (sheet := book.sheet_named(name)) is None:
        return None
    bottom, right = min(area.bottom, area.top + _CHART_POINTS), min(area.right, area.left + _CHART_POINTS)
    view, styles = SheetView(book, sheet), book.styles.by_index
    rows = {
        number: cells for number, cells in takewhile(lambda row: row[0] <= bottom, sheet.rows()) if number >= area.top
    }
    grid = [
        [
            view.text(value, styles.get(style, CellStyle()))
            for style, value in (rows.get(number, {}).get(column, (0, None)) for column in range(area.left, right + 1))
        ]
        for number in range(area.top, bottom + 1)
    ]
    points = grid[0] if len(grid) == 1 else [one_line(" ".join(row)) for row in grid]
    return [*points[:_CHART_POINTS], "…"] if len(points) > _CHART_POINTS and points[-1] else points


def _remarks(book: Book, sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Comments, and the header and footer that are printed; each with its place."""
    package = book.package
    threads = [entry for part in package.related(sheet.part, "threadedComment") for entry in package.xml(part)]
    # Each thread is also stored as a note, for older programs.
    threaded = {entry.get("ref") for entry in threads}
    notes = package.related_xml(sheet.part, "comments").iterfind("{*}commentList/*")
    for comment in (*threads, *(note for note in notes if note.get("ref") not in threaded)):
        text = "".join(part.text or "" for part in comment.iter("{*}text", "{*}t"))
        yield unescape(text).strip(), f"{sheet.name}!{comment.get('ref')}, comment"
    codes = {"&": "&", "A": sheet.name, "L": " ", "C": " ", "R": " "}
    for margins in sheet.frame.iterchildren("{*}headerFooter"):
        switches = {"odd": "1", "even": margins.get("differentOddEven"), "first": margins.get("differentFirst")}
        for margin in margins:
            pages, place = local_name(margin)[:-6], local_name(margin)[-6:].lower()
            if is_true(switches.get(pages)):
                text = _PRINT_CODE.sub(lambda code: codes.get(code[1], ""), margin.text or "")
                yield one_line(text), f"{sheet.name}, {place}"
