import ctypes
from io import BytesIO

import docx
import openpyxl
import pptx
import pypdfium2 as pdfium
import pytest
from PIL import Image
from pypdfium2 import raw

from gta_grader.authoring.linting.damage import NotDamaged, damages_of
from gta_grader.authoring.linting.damage.numbers import with_other_numbers
from gta_grader.evidence import open_files

SECTIONS = {"Results": "Kettles earned 412,900", "Advice": "Stock more"}


def saved(thing, **options):
    thing.save(written := BytesIO(), **options)
    return written.getvalue()


def word():
    document = docx.Document()
    for title, text in SECTIONS.items():
        document.add_heading(title)
        document.add_paragraph(text[:-4]).add_run(text[-4:]).bold = True
    return saved(document)


def workbook():
    book = openpyxl.Workbook()
    for title, row in (("Results", ["Kettles", "=C2*100", 4129]), ("Advice", ["Stock more"])):
        sheet = book.create_sheet(title)
        sheet.append([title])
        sheet.append(row)
        sheet["B2"].number_format = "#,##0"
    return saved(book)


def slides():
    deck = pptx.Presentation()
    for title, text in SECTIONS.items():
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
    return saved(deck)


def pdf():
    document = pdfium.PdfDocument.new()
    for text in SECTIONS.values():
        page, run = document.new_page(400, 200), raw.FPDFPageObj_NewTextObj(document, b"Times-Roman", 14)
        wide = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
        raw.FPDFText_SetText(run, ctypes.cast(wide, ctypes.POINTER(raw.FPDF_WCHAR)))
        raw.FPDFPageObj_Transform(run, 1, 0, 0, 1, 40, 100)
        raw.FPDFPage_InsertObject(page, run)
        page.gen_content()
    return saved(document)


@pytest.fixture
def damaged_texts(evidence_of, library, tmp_path):
    def texts(name, content):
        evidence = evidence_of({name: content})
        damages, skipped = damages_of(evidence)
        assert (skipped, damages[0].apply(evidence.submission, tmp_path, library).files) == ([], {})
        works = (damage.apply(evidence.submission, tmp_path, library) for damage in damages[1:])
        return [open_files(work.files, library)[0].document.text for work in works]

    return texts


@pytest.mark.parametrize(
    ("name", "build"),
    [
        ("a.md", lambda: "Results\n=======\nKettles earned 412,900\n## *Advice*\nStock more".encode("utf-16")),
        ("a.html", lambda: "<h1>Results</h1><div>Kettles earned <b>412,900</b><h2>Advice</h2></div><p>Stock more"),
        ("a.json", lambda: '{"results": {"Kettles": "412,900"}, "advice": ["Stock more"]}'),
        ("a.docx", word),
        ("a.xlsx", workbook),
        ("a.pptx", slides),
        ("a.pdf", pdf),
    ],
)
def test_each_damage_does_just_what_it_says(damaged_texts, name, build):
    marks = ("Kettles", "412,900", "812,900", "Stock more")
    assert [[mark for mark in marks if mark in text] for text in damaged_texts(name, build())] == [
        ["Kettles", "812,900", "Stock more"],
        ["Stock more"],
        ["Kettles", "412,900"],
    ]


def test_a_table_keeps_its_header(damaged_texts):
    assert damaged_texts("a.csv", "name;units;price\nMugs;12;1,5\nCups;7;2,5\n") == [
        "name\tunits\tprice\nMugs\t52\t5,5\nCups\t2\t6,5",
        "name\tunits\tprice\nMugs\t12\t1,5",
    ]


def test_only_figures_change():
    kept = "1. In Q3 of 2024, on 3 March 2024 and 2024-03-05, order INV-1001"
    assert with_other_numbers(f"{kept} cost $1,250.50, up 0.9%.") == f"{kept} cost $5,250.50, up 0.4%."


@pytest.mark.needs("chromium")
def test_what_cannot_be_damaged_is_declared(evidence_of, library, tmp_path):
    page = "<p>Total <script>document.write(412900)</script></p>"
    evidence = evidence_of({"a.html": page, "b.png": saved(Image.new("RGB", (9, 9)), format="PNG")})
    damages, skipped = damages_of(evidence)
    assert skipped == ["could not damage what is in b.png: files of the kind image can only be dropped"]
    with pytest.raises(NotDamaged, match="would stay the same"):
        damages[1].apply(evidence.submission, tmp_path, library)
