from io import BytesIO

import pytest
from PIL import Image

from gta_grader.evidence import limits
from gta_grader.evidence.readers import pdf as reader
from gta_grader.model import CannotGrade
from tests.evidence.samples import encoded, notes_of, pdf, poster, say, words_of

NAVY_BOX = "q 0 0 0.4 rg 60 590 300 30 re f Q\n"
PICTURE = "q 300 0 0 40 60 585 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 20f0f020> EI Q\n"


@pytest.mark.parametrize(
    "drawing",
    [
        say("Kiln 412", y=600, before="1 g"),
        say("Kiln 412", y=600, size=1),
        say("Kiln 412", y=600, before="3 Tr"),
        say("Kiln 412", x=700, y=600),
        say("Kiln 412", y=600) + NAVY_BOX,
        say("Kiln 412", y=600) + PICTURE,
        NAVY_BOX + say("Kiln 412", y=600, before="0 0 0.4 rg"),
        say("Kiln 412", y=600, before="0 0 10 10 re W n"),
        say("Kiln 412", x=80, y=701, before="1 g"),
        say("Kiln 412", x=80, y=701, before="3 Tr"),
    ],
    ids=["white", "tiny", "unpainted", "off", "boxed", "pictured", "navy", "clipped", "white over", "unpainted over"],
)
@pytest.mark.parametrize("entries", ["", "/Rotate 90 /CropBox [30 40 600 780]"])
def test_text_that_leaves_no_ink_is_hidden(exhibit_of, drawing, entries):
    document = exhibit_of("a.pdf", pdf(say("The plain body of the page") + drawing, entries=entries)).document
    assert (document.text, words_of(document.hidden)) == ("The plain body of the page", "Kiln 412")


@pytest.mark.parametrize(
    "drawing",
    [
        NAVY_BOX + say("Kiln 412", y=600, before="1 g"),
        say("Kiln 412", size=6, before="0.8 g"),
        say("Kiln 412", x=7, y=60, size=1, before="10 0 0 10 0 0 cm"),
        say("Kiln 412", x=100, y=-300, before="0 1 -1 0 0 0 cm"),
        say("Kiln 412") + say("Kiln 412", x=72.2),
        "q 0 0.51 0 rg 60 690 300 30 re f Q\n" + say("Kiln 412", before="1 0 0 rg"),
    ],
    ids=["white on navy", "small grey", "scaled", "sideways", "struck twice", "red on green"],
)
def test_unusual_text_that_shows_is_visible(exhibit_of, drawing):
    document = exhibit_of("a.pdf", pdf(drawing)).document
    assert (document.text, document.hidden) == ("Kiln 412", ())


def test_a_line_is_seen_up_to_the_edge_of_the_page(exhibit_of):
    document = exhibit_of("a.pdf", pdf(say("Inside words overflowing beyond", x=540))).document
    assert (document.text, words_of(document.hidden)) == ("Inside words", "overflowing beyond")


def test_columns_drawn_across_are_read_down(exhibit_of):
    lines = {
        x: [f"the {side} column goes on in line {n}" for n in range(5)] for x, side in ((72, "west"), (320, "east"))
    }
    page = "".join(say(lines[x][n], x, 700 - 14 * n) for n in range(5) for x in lines)
    assert exhibit_of("a.pdf", pdf(page)).document.text.split("\n") == lines[72] + lines[320]


def test_a_table_keeps_its_rows_through_wrapped_cells_and_pages(exhibit_of):
    header = say("Item", 72, 700) + say("Note", 200, 700) + say("Cost", 400, 700)
    first = say("Kiln", 72, 678) + say("fired twice", 200, 678) + say("a week", 200, 664) + say("412", 400, 678)
    exhibit = exhibit_of("a.pdf", pdf(header + first, header + say("Dock", 72, 678) + say("9", 400, 678)))
    assert "Kiln\tfired twice a week\t412" in exhibit.document.text
    rows = [["Item", "Note", "Cost"], ["Kiln", "fired twice a week", "412"], ["Dock", "", "9"]]
    assert [table.rows for table in exhibit.tables()] == [rows]


def test_headings_are_ranked_by_size(exhibit_of):
    page = (
        say("Yearly", y=724, size=20)
        + say("report", size=20)
        + say("Costs", y=660, font="B")
        + say("They rose through the whole year.", y=630)
    )
    headings = exhibit_of("a.pdf", pdf(page)).document.headings
    assert [(heading.text, heading.level) for heading in headings] == [("Yearly report", 1), ("Costs", 2)]


def test_fields_stand_by_their_labels_and_comments_and_links_are_kept(exhibit_of):
    annotations = [
        "<< /Subtype /Widget /FT /Tx /T (a) /V (Ann) /Rect [150 695 300 712] >>",
        "<< /Subtype /Widget /FT /Tx /T (b) /V (Kiln 412) /F 2 /Rect [150 500 300 520] >>",
        "<< /Subtype /Text /Contents (Check this) /Rect [400 600 420 620] >>",
        "<< /Subtype /Link /A << /S /URI /URI (https://example.org/a) >> /Rect [72 640 99 660] >>",
    ]
    form = pdf(
        say("Name:") + say("Signed below", y=650),
        entries="/Annots [3 0 R 4 0 R 5 0 R 6 0 R]",
        catalog="/AcroForm << /Fields [3 0 R 4 0 R] >>",
        objects=annotations,
    )
    document = exhibit_of("a.pdf", form).document
    assert words_of(document.passages) == "Name: Ann Signed below Check this"
    assert words_of(document.hidden) == "Kiln 412"
    assert "https://example.org/a" in notes_of(document)


@pytest.mark.needs("tesseract")
def test_a_scan_is_read_by_ocr_or_declared_a_gap(source_of, monkeypatch):
    scan = source_of("a.pdf", encoded(poster("Kiln 412"), "PDF", resolution=150))
    assert reader.read(scan).text == "Kiln 412"
    monkeypatch.setenv("PATH", "")
    assert reader.read(scan).gaps[0].startswith("page 1 not read")


def test_pictures_span_the_file(exhibit_of):
    pictures = exhibit_of("a.pdf", pdf(*[NAVY_BOX] * 5)).pictures(3)
    assert [picture.location for picture in pictures] == ["page 1", "page 3", "page 5"]
    assert Image.open(BytesIO(pictures[0].data)).getpixel((400, 380)) == (0, 0, 102)


def test_too_many_pages_are_refused(source_of, monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 2)
    with pytest.raises(CannotGrade, match="3 pages is past the limit of 2"):
        reader.read(source_of("a.pdf", pdf("", "", "")))
