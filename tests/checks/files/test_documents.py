import wave
from io import BytesIO
from zipfile import ZipFile

import pytest
from docx import Document
from openpyxl import Workbook
from pptx import Presentation

from tests.checks.samples import docx, saved


def workbook(*rows):
    book = Workbook()
    book.active.title = "Model"
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize(
    ("type_", "keys"),
    [("contains", {"text": "Total: 412,900"}), ("regex", {"pattern": "412,900"}), ("number", {"value": 412900})],
)
def test_hidden_text_earns_nothing_and_is_named(check, type_, keys):
    document = Document()
    document.add_paragraph("Report ").add_run("Total: 412,900").font.hidden = True
    finding = check(type_, {"a.docx": saved(document)}, **keys)
    assert (finding.credit, finding.observed) == (False, "only in hidden text, which earns no credit")


def test_text_inside_containers_counts(check):
    deck = Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_table(2, 1, 0, 0, 3_000_000, 900_000).table.cell(1, 0).text = "Kiln 412"
    with ZipFile(archive := BytesIO(), "w") as packed:
        packed.writestr("a/notes.txt", "Dock 9")
    work = {"a.pptx": saved(deck), "out.zip": archive.getvalue()}
    assert check("contains", work, text="Kiln 412").location.startswith("slide 1")
    assert "a/notes.txt" in check("contains", work, text="Dock 9").location
    assert check("slide_count", work, equals=1).credit
    assert not check("slide_count", work, min=2).credit


@pytest.mark.parametrize("stored", [b"", b"7"])
def test_a_formula_counts_by_its_recomputed_value(check, stored):
    with ZipFile(BytesIO(saved(workbook([40], [2], ["=A1+A2"])))) as source, ZipFile(data := BytesIO(), "w") as copy:
        for name in source.namelist():
            head, formula, _ = source.read(name).partition(b"A1+A2</f>")
            tail = b"<v>%s</v></c></row></sheetData></worksheet>" % stored if formula else b""
            copy.writestr(name, head + formula + tail)
    work = {"a.xlsx": data.getvalue()}
    assert check("table_cell", work, cell="A3", equals=42).credit
    assert not check("table_cell", work, cell="A3", equals=7).credit
    assert check("number", work, value=42).location == "Model!A3"
    assert not check("contains", work, text="A1+A2").credit


@pytest.mark.parametrize(("equals", "met"), [(0.1234, True), ("12%", True), (0.13, False)])
def test_a_cell_counts_as_displayed_and_as_stored(check, equals, met):
    book = workbook(["Share"], [0.1234])
    book.active["A2"].number_format = "0%"
    assert check("table_cell", {"a.xlsx": saved(book)}, sheet="model", cell="a2", equals=equals).credit is met


@pytest.mark.parametrize(
    ("keys", "met"),
    [
        ({}, True),
        ({"min": 2}, False),
        ({"cells": "B1"}, True),
        ({"cells": ["B1", "C1"]}, False),
        ({"sheet": "X"}, False),
    ],
)
def test_formulas_leaves_out_typed_values(check, keys, met):
    assert check("formulas", {"a.xlsx": saved(workbook([2, "=A1*2", "=4"]))}, **keys).credit is met


def test_no_error_cells(check):
    good, bad = saved(workbook([2, "=4/A1"])), saved(workbook([0, "=4/A1"]))
    assert check("no_error_cells", {"a.xlsx": good, "notes.txt": "Mind #REF!"}).credit
    finding = check("no_error_cells", {"a.xlsx": good, "b.xlsx": bad})
    assert (finding.credit, finding.file, finding.observed) == (False, "b.xlsx", "#DIV/0! in Model!B1")
    assert not check("no_error_cells", {"a.xlsx": b""}).credit


def test_a_workbook_may_be_the_reference(check):
    beside = {"r.xlsx": saved(workbook(["Sales"], [], ["item", "total"], ["Kettle", "=2*600"]))}
    assert check("table_equals", {"a.csv": 'item,total\nkettle,"1,200"'}, beside=beside, reference="r.xlsx").credit


@pytest.mark.needs("soffice")
def test_a_word_file_is_laid_out_to_count_its_pages(check):
    document = Document(BytesIO(docx("One")))
    document.add_page_break()
    document.add_paragraph("Two")
    finding = check("page_count", {"a.docx": saved(document)}, max=1)
    assert (finding.credit, finding.observed) == (False, "2 pages")


@pytest.mark.parametrize(
    ("text", "words"),
    [("# It's a well-known **fact**—really", 5), ("| a | b |\n|---|---|\n- 1,200", 3), ("收入增长 5%", 5)],
)
def test_word_count(check, text, words):
    assert check("word_count", {"a.md": text}, equals=words).credit
    assert not check("word_count", {"a.md": text}, max=words - 1).credit


@pytest.mark.parametrize(
    ("text", "keys", "met"),
    [
        ("# 1. Executive summary\nx\n## Method\n## Findings", {}, True),
        ("**Summary:**\nx\n\nII. FINDINGS\ny", {}, True),
        ("# Findings\n# Summary", {}, False),
        ("# Findings\n# Summary", {"ordered": False}, True),
        ("# Summary\nOur findings follow.\n- Findings", {}, False),
    ],
)
def test_headings(check, text, keys, met):
    assert check("headings", {"a.md": text}, headings=["Summary", "Findings"], **keys).credit is met


@pytest.mark.needs("ffmpeg")
def test_duration(check):
    with wave.open(data := BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8_000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 12_000))
    assert check("duration", {"a.wav": data.getvalue()}, equals=1.5).credit
    assert not check("duration", {"a.wav": data.getvalue()}, min=2).credit


PAGE = """<input id=task><button onclick="list.append(Object.assign(document.createElement('li'),
{textContent: task.value}))">Add</button><ul id=list><li hidden>Buy milk</li></ul>"""
ADD = [{"fill": "#task", "text": "Buy milk"}, {"click": "button"}]


@pytest.mark.needs("chromium")
@pytest.mark.parametrize(
    ("keys", "met"),
    [
        ({"steps": ADD, "text": "buy milk"}, True),
        ({"steps": ADD, "text": "buy eggs"}, False),
        ({"steps": [*ADD, {"reload": True}]}, False),
        ({"max": 0}, True),
    ],
)
def test_html_counts_visible_elements_after_the_steps(check, keys, met):
    assert check("html", {"index.html": PAGE}, selector="#list li", **keys).credit is met
