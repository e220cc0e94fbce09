import tracemalloc
from datetime import date

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Color, Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from gta_grader.evidence import limits
from gta_grader.evidence.readers.office import libreoffice, recalculation, workbook
from gta_grader.evidence.readers.office.references import moved
from gta_grader.evidence.readers.office.sheet_printing import print_layout
from gta_grader.evidence.readers.office.sheets import open_book
from gta_grader.evidence.readers.pdf.pages import open_pdf
from gta_grader.model import CannotGrade
from tests.evidence.office.builders import by_place, hidden_text, patched, saved

SHEET = "xl/worksheets/sheet1.xml"
DARK = PatternFill("solid", fgColor="1F3864")


def book_of(*rows):
    book = openpyxl.Workbook()
    book.active.title = "Sales"
    for row in rows:
        book.active.append(row)
    return book


def column_of(*values):
    return book_of(*([value] for value in values))


def add_chart(sheet, anchor="E2"):
    chart = BarChart()
    chart.title = "Takings"
    chart.add_data(Reference(sheet, 2, 1, 2, 3), titles_from_data=True)
    chart.set_categories(Reference(sheet, 1, 2, 1, 3))
    sheet.add_chart(chart, anchor)


@pytest.fixture
def no_libreoffice(monkeypatch):
    monkeypatch.setenv("PATH", "")


def test_values_are_displayed_and_located_with_their_formulas(tmp_path, no_libreoffice):
    book = book_of(["Two\nlines", None, date(2026, 5, 3)], [], [None, 0.25, "=B3*2", True])
    book.active["C3"].number_format = "0%"
    book.active["A1"].comment = Comment("Checked", "me")
    book.active.oddFooter.center.text = "R&&D &P"
    source = saved(book, tmp_path / "a.xlsx")
    cells, *remarks = workbook.read(source).passages
    assert (cells.text, cells.notes) == ("Two lines\t\t2026-05-03\n\n\t0.25\t50%\tTRUE", "C3: =B3*2")
    assert cells.locate(cells.text.index("50%")) == "Sales!C3"
    assert by_place(remarks) == {"Sales!A1, comment": "Checked", "Sales, footer": "R&D"}
    (table,) = workbook.tables(source)
    assert (table.rows[2], table.formulas, table.numbers["C3"]) == (["", "0.25", "50%", "TRUE"], {"C3": "=B3*2"}, 0.5)


@pytest.mark.parametrize(
    "engine_bytes", [10**9, pytest.param(0, marks=pytest.mark.needs("soffice"))], ids=["ironcalc", "libreoffice"]
)
def test_absent_and_stale_results_are_recomputed(tmp_path, monkeypatch, engine_bytes):
    monkeypatch.setattr(recalculation, "_ENGINE_BYTES", engine_bytes)
    book = column_of(40, 2, "=A1+A2", "=A3+1", "=1/0")
    book.active["B1"] = ArrayFormula("B1:B2", "=A1:A2*2")
    stale = {SHEET: lambda xml: xml.replace("A1+A2</f><v></v>", "A1+A2</f><v>7</v>")}
    read = workbook.read(patched(saved(book, tmp_path / "a.xlsx"), stale))
    assert (read.text, read.gaps) == ("40\t80\n2\t4\n42\n43\n#DIV/0!", ())


@pytest.mark.needs("soffice")
def test_what_one_engine_lacks_comes_from_the_other(tmp_path):
    lookup = "=_xlfn.XLOOKUP(1,A1:A2,A1:A2)"
    book = column_of(1, 2, "=Rate*10", "=IFERROR(_xlfn.AGGREGATE(9,6,A1:A2),0)", '=TEXT(0.999,"0.00")', lookup + "+A3")
    book.defined_names["Rate"] = DefinedName("Rate", attr_text="0.5")
    read = workbook.read(saved(book, tmp_path / "a.xlsx"))
    assert (read.text.split(), read.gaps) == (["1", "2", "5", "3", "1.00", "6"], ())


def test_what_both_engines_lack_is_a_gap_and_no_error(tmp_path):
    read = workbook.read(saved(column_of(1, "=_xlfn.STOCKHISTORY(A1,A1)", "=A2+1", "=A1+1"), tmp_path / "a.xlsx"))
    assert read.text.split() == ["1", "=_xlfn.STOCKHISTORY(A1,A1)", "=A2+1", "2"]
    assert "2 of the formulas on Sales, from A2" in read.gaps[0]


@pytest.mark.needs("soffice")
def test_a_misspelt_function_is_the_authors_error(tmp_path):
    read = workbook.read(saved(column_of("=SUMM(1)", "=A1+1"), tmp_path / "a.xlsx"))
    assert (read.text.split(), read.gaps) == (["#NAME?", "#NAME?"], ())


@pytest.mark.usefixtures("no_libreoffice")
def test_without_libreoffice_plain_errors_stand_and_the_rest_is_a_gap(tmp_path):
    errors = ["=1/0", "=Nowhere!A1", "=Unnamed*2", '="a"+1', "=ROUND(=1,2)"]
    read = workbook.read(saved(column_of(*errors, "=_xlfn.AGGREGATE(9,6,B1:B2)"), tmp_path / "a.xlsx"))
    assert read.text.split() == ["#DIV/0!", "#REF!", "#NAME?", "#VALUE!", "#NAME?", "=_xlfn.AGGREGATE(9,6,B1:B2)"]
    assert read.gaps[0].startswith("1 of the formulas")
    assert "apt-get install libreoffice" in read.gaps[0]


def test_a_shared_formula_moves_with_its_cell():
    formula = "LOG10(A1)+$B$2+Q1!C$3+SUM(D:D)&\"A1\"&'A1 b'!$E4"
    assert moved(formula, 2, 1) == "LOG10(B3)+$B$2+Q1!D$3+SUM(E:E)&\"A1\"&'A1 b'!$E6"


def white(sheet):
    sheet["B1"].font = Font(color="FFFFFF")


def white_by_theme(sheet):
    sheet["B1"].font = Font(color=Color(theme=0))


def white_by_the_palette(sheet):
    sheet["B1"].font = Font(color=Color(indexed=9))


def white_by_format(sheet):
    sheet["B1"].number_format = "[White]@"


def one_white_run(sheet):
    sheet["B1"] = CellRichText("Seen ", TextBlock(InlineFont(color="FFFFFF"), "Kiln"))


def tiny(sheet):
    sheet["B1"].font = Font(size=1)


def blank_format(sheet):
    sheet["B1"].number_format = ";;;"


def hidden_row(sheet):
    sheet.row_dimensions[1].hidden = True


def hidden_column(sheet):
    sheet.column_dimensions["B"].hidden = True


def hidden_sheet(sheet):
    sheet.parent.active = sheet.parent.create_sheet()
    sheet.sheet_state = "veryHidden"


def white_on_dark(sheet):
    white(sheet)
    sheet["B1"].fill = DARK


def white_on_a_conditional_fill(sheet):
    white(sheet)
    sheet.conditional_formatting.add("A1:C3", CellIsRule("notEqual", ["0"], fill=DARK))


def white_in_a_table(sheet):
    white(sheet)
    sheet.add_table(Table(displayName="Figures", ref="A1:B2"))


def merged_past_a_hidden_row(sheet):
    hidden_row(sheet)
    sheet.merge_cells("B1:B2")


HIDDEN = [white, white_by_theme, one_white_run, tiny, blank_format, hidden_row, hidden_column, hidden_sheet]
HIDDEN += [white_by_the_palette, white_by_format]
SEEN = [white_on_dark, white_on_a_conditional_fill, white_in_a_table, merged_past_a_hidden_row]


@pytest.mark.parametrize("change", HIDDEN + SEEN)
def test_a_cell_counts_only_if_a_reader_sees_it(tmp_path, change):
    book = book_of(["Name", "Kiln"])
    change(book.active)
    source = saved(book, tmp_path / "a.xlsx")
    read, seen = workbook.read(source), change in SEEN
    assert ("Kiln" in read.text, "Kiln" in str(workbook.tables(source))) == (seen, seen)
    assert ("Kiln" in hidden_text(read)) is not seen


def test_a_chart_takes_its_figures_from_the_cells(tmp_path):
    book = book_of(["Area", "Sum"], ["North", 30], ["South", "=B2*2"])
    add_chart(book.active)
    read = workbook.read(saved(book, tmp_path / "a.xlsx"))
    assert by_place(read.passages)["Sales, chart 1"] == "Takings\n\tSum\nNorth\t30\nSouth\t60"
    assert read.properties == {"sheets": 1, "charts": 1, "pictures": 0}


@pytest.mark.needs("soffice")
def test_each_shown_sheet_is_one_picture(tmp_path):
    book = book_of(["Area", "Sum"], *(["North", row] for row in range(500)))
    add_chart(book.active, "E400")
    book.create_sheet("Empty")
    book.create_sheet("Secret").append(["Kiln"])
    book["Secret"].sheet_state = "hidden"
    book.create_sheet("It's far")["XFD1048576"] = "End"
    drawn = workbook.pictures(saved(book, tmp_path / "a.xlsx"), 9)
    assert [picture.location for picture in drawn] == ["Sales!E400:N416", "It's far!XFD1048576:XFD1048576"]


@pytest.mark.needs("soffice")
def test_a_picture_shows_values_that_libreoffice_cannot_compute(tmp_path):
    source = saved(column_of(7, "=_xlfn.XLOOKUP(7,A1:A1,A1:A1)*601"), tmp_path / "a.xlsx")
    with open_book(source.path) as book:
        recalculation.recalculate(book)
        parts, _ = print_layout(book)
    with libreoffice.converted(source.path, "xlsx", "pdf", "", parts) as path, open_pdf(path) as pdf:
        assert "4207" in pdf[0].get_textpage().get_text_range()


def test_the_last_cell_of_the_grid_is_cheap(tmp_path):
    book = book_of(["Start"])
    book.active["XFD1048576"] = "=1+1"
    source = saved(book, tmp_path / "a.xlsx")
    tracemalloc.start()
    last = workbook.read(source).passages[-1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert last.locate(last.text.index("2")) == "Sales!XFD1048576"
    assert peak < 10 * limits.MEGABYTE


def test_too_many_cells_are_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 5)
    with pytest.raises(CannotGrade, match="6 cells is past the limit of 5"):
        workbook.read(saved(book_of([1, 2, 3], [4, 5, 6]), tmp_path / "a.xlsx"))
