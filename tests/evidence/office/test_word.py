import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from gta_grader.evidence import Heading, limits
from gta_grader.evidence.readers.office import word
from gta_grader.model import BrokenDeliverable, CannotGrade
from tests.evidence.office.builders import by_place, hidden_text, linked, patched, picture, saved

NAMESPACES = (
    nsdecls("w", "m", "r", "wp", "a")
    + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml"'
    + ' xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
)
WHITE = '<w:color w:val="FFFFFF"/>'
DARK = '<w:shd w:val="clear" w:fill="1F3864"/>'


def run(text, formatting=""):
    return f'<w:r><w:rPr>{formatting}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, formatting=""):
    return f"<w:p><w:pPr>{formatting}</w:pPr>{content}</w:p>"


def table(content, cell="", whole=""):
    return f"<w:tbl><w:tblPr>{whole}</w:tblPr><w:tr><w:tc><w:tcPr>{cell}</w:tcPr>{content}</w:tc></w:tr></w:tbl>"


@pytest.fixture
def with_body(tmp_path):
    def build(xml):
        document = docx.Document()
        document.element.body[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>"))
        return saved(document, tmp_path / "a.docx")

    return build


def test_places_and_headings_follow_the_document(tmp_path):
    document = docx.Document()
    document.add_heading("Plan", 1)
    document.add_paragraph("")
    document.add_paragraph("First", "List Number")
    second = document.add_paragraph("Second", "List Number")
    document.add_comment(second.runs, text="Check this")
    document.add_heading("Costs", 2)
    grid = document.add_table(2, 3)
    grid.cell(0, 0).merge(grid.cell(0, 1)).text = "Wide"
    grid.cell(0, 2).text = "Two\nlines"
    grid.cell(1, 1).add_table(1, 1).cell(0, 0).text = "Inner"
    document.sections[0].footer.paragraphs[0].text = "Draft"
    source = saved(document, tmp_path / "a.docx")
    read = word.read(source)
    assert by_place(read.passages) == {
        "paragraphs 1-3": "Plan\n1. First\n2. Second",
        "paragraph 4": "Costs",
        "table 1": "Wide\t\tTwo lines",
        "table 1, table 2": "Inner",
        "footer": "Draft",
        "comment 1": "Check this",
    }
    assert read.headings == (Heading("Plan", 1, "paragraph 1"), Heading("Costs", 2, "paragraph 4"))
    assert word.tables(source)[0].rows == [["Wide", "", "Two lines"], ["", "", ""]]


@pytest.mark.parametrize(
    ("body", "seen"),
    [
        (paragraph(run("Kiln", WHITE)), False),
        (paragraph(run("Kiln", '<w:color w:val="FAFAFA"/>')), False),
        (paragraph(run("Kiln", '<w:color w:val="000000" w:themeColor="background1"/>')), False),
        (paragraph(run("Kiln", '<w:color w:val="1F3864"/>'), DARK), False),
        (paragraph(run("Kiln", '<w:sz w:val="2"/>')), False),
        (paragraph(run("Kiln", "<w:vanish/>")), False),
        (table(paragraph(run("Kiln", WHITE)), whole='<w:tblStyle w:val="TableGrid"/>'), False),
        (paragraph(run("Kiln", '<w:color w:val="BFBFBF"/>')), True),
        (paragraph(run("Kiln", '<w:vanish w:val="0"/>')), True),
        (paragraph(run("Kiln"), '<w:shd w:val="clear" w:fill="000000"/>'), True),
        (paragraph(run("Kiln", WHITE), DARK), True),
        (paragraph(run("Kiln", WHITE + '<w:highlight w:val="darkBlue"/>')), True),
        (table(paragraph(run("Kiln", WHITE)), cell=DARK), True),
        (table(table(paragraph(run("Kiln", WHITE))), cell=DARK), True),
        (table(paragraph(run("Kiln", WHITE)), whole='<w:tblStyle w:val="MediumShading1-Accent1"/>'), True),
        (paragraph('<w:r><w:drawing><wp:anchor behindDoc="1"/></w:drawing></w:r>' + run("Kiln", WHITE)), True),
    ],
)
def test_text_counts_only_if_a_reader_sees_it(with_body, body, seen):
    source = with_body(body)
    read = word.read(source)
    assert ("Kiln" in read.text, "Kiln" in hidden_text(read)) == (seen, not seen)
    assert seen or "Kiln" not in str(word.tables(source))


def test_tracked_changes_read_as_accepted(with_body):
    first = run("Pay ") + "<w:del><w:r><w:delText>300</w:delText></w:r></w:del>" + f"<w:ins>{run('450 ')}</w:ins>"
    gone = table(paragraph(run("Old row"))).replace("<w:tr>", "<w:tr><w:trPr><w:del/></w:trPr>")
    read = word.read(with_body(paragraph(first, "<w:rPr><w:del/></w:rPr>") + paragraph(run("now")) + gone))
    assert (read.text, hidden_text(read)) == ("Pay 450 now", "300\nOld row")


def test_forms_equations_and_text_boxes_are_read_once(with_body):
    box = f"<w:txbxContent>{paragraph(run('Boxed'))}</w:txbxContent>"
    forms = f'<mc:Choice Requires="wps"><w:drawing><wps:wsp>{box}</wps:wsp></w:drawing></mc:Choice>'
    forms += f"<mc:Fallback><w:pict><v:shape>{box}</v:shape></w:pict></mc:Fallback>"
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>'
    fields = "".join(
        f"<w:r><w:fldChar><w:ffData>{field}</w:ffData></w:fldChar></w:r><w:r><w:instrText>FORM</w:instrText></w:r>"
        for field in ("<w:checkBox><w:checked/></w:checkBox>", choices)
    )
    fraction = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>12</m:t></m:r></m:den></m:f>"
    body = f"<w:sdt><w:sdtContent>{paragraph(fields)}</w:sdtContent></w:sdt>"
    body += paragraph(f"<m:oMath>{fraction}</m:oMath><w:r><mc:AlternateContent>{forms}</mc:AlternateContent></w:r>")
    assert by_place(word.read(with_body(body)).passages) == {
        "paragraphs 1-2": "☒Yes\n(a+b)/12",
        "paragraph 2, text box": "Boxed",
    }


def test_list_numbers_nest_and_restart(with_body):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate([("upperRoman", "%1."), ("lowerLetter", "%1.%2)")])
    )
    kind = '<w:abstractNumId w:val="0"/>'
    numbering = (
        f'<w:numbering {NAMESPACES}><w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        f'<w:num w:numId="1">{kind}</w:num><w:num w:numId="2">{kind}'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num></w:numbering>'
    )
    body = "".join(
        paragraph(run("x"), f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>')
        for number, depth in [(1, 0), (1, 1), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0)]
    )
    text = word.read(patched(with_body(body), {"word/numbering.xml": numbering})).text
    assert text.split()[::2] == ["I.", "I.a)", "I.b)", "II.", "II.a)", "IX.", "X."]


def test_only_footnotes_and_headers_in_use_count(tmp_path):
    document = docx.Document()
    document.add_paragraph("Claim")._p.append(parse_xml(f'<w:r {NAMESPACES}><w:footnoteReference w:id="7"/></w:r>'))
    document.sections[0].first_page_header.paragraphs[0].text = "Never printed"
    notes = "".join(f'<w:footnote w:id="{n}">{paragraph(run(f"Source {n}"))}</w:footnote>' for n in (7, 8))
    changes = {
        "word/footnotes.xml": f"<w:footnotes {NAMESPACES}>{notes}</w:footnotes>",
        "word/_rels/document.xml.rels": linked("notes", "footnotes", "footnotes.xml"),
    }
    read = word.read(patched(saved(document, tmp_path / "a.docx"), changes))
    assert by_place(read.passages) == {"paragraph 1": "Claim", "footnote 1": "Source 7"}
    assert by_place(read.hidden) == {"unused header": "Never printed", "unused footnote": "Source 8"}


@pytest.mark.needs("tesseract")
def test_a_picture_is_counted_read_and_shown(tmp_path):
    document = docx.Document()
    document.add_picture(picture("Harbour total 4821"))
    source = saved(document, tmp_path / "a.docx")
    read = word.read(source)
    assert (read.text, read.properties["pictures"]) == ("Harbour total 4821", 1)
    assert [found.location for found in word.embedded_pictures(source, 5)] == ["paragraph 1, picture 1"]


def test_strict_open_xml_reads_alike(with_body):
    usual, strict = "schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml"
    source = patched(with_body(paragraph(run("Kiln"))), {"word/document.xml": lambda xml: xml.replace(usual, strict)})
    assert word.read(source).text == "Kiln"


def test_damage_is_the_agents_failure_and_a_limit_is_ours(with_body, monkeypatch):
    with pytest.raises(BrokenDeliverable, match="damaged XML"):
        word.read(patched(with_body(""), {"word/document.xml": lambda xml: xml[:-20]}))
    deep = "<w:sdt>" * 300 + "</w:sdt>" * 300
    with pytest.raises(CannotGrade, match="limit"):
        word.read(patched(with_body(""), {"word/document.xml": lambda xml: xml.replace("<w:body>", "<w:body>" + deep)}))
    monkeypatch.setattr(limits, "OFFICE_PART_BYTES", 5_000)
    with pytest.raises(CannotGrade, match="limit of 5,000"):
        word.read(with_body(""))


@pytest.mark.parametrize(
    ("style", "seen"),
    [
        ("Light List Accent 1", {"00", "01"}),
        ("Medium Shading 1 Accent 1", {"00", "01", "10", "11", "30", "31"}),
        ("Medium Shading 2 Accent 1", {"00", "01", "10", "11", "20", "30", "31"}),
        ("Table Grid", set()),
    ],
)
def test_white_text_shows_only_where_a_tables_style_shades_the_cell(tmp_path, style, seen):
    document = docx.Document()
    for row, cells in enumerate(document.add_table(4, 2, style).rows):
        for column, cell in enumerate(cells.cells):
            cell.paragraphs[0].add_run(f"{row}{column}").font.color.rgb = docx.shared.RGBColor(255, 255, 255)
    assert set(word.read(saved(document, tmp_path / "a.docx")).text.split()) == seen
