import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import docx
import openpyxl
import pptx
import pytest
from docx.shared import RGBColor

from gta_grader.evidence import Source
from gta_grader.evidence.readers.office import converted, libreoffice, word
from gta_grader.model import BrokenDeliverable, CannotGrade
from tests.evidence.office.builders import hidden_text, linked, patched, picture, saved


def report(folder, pages=1):
    document = docx.Document()
    document.add_paragraph("Kiln 412 ").add_run("Unseen").font.color.rgb = RGBColor(255, 255, 255)
    for _ in range(pages - 1):
        document.add_page_break()
        document.add_paragraph("More")
    return saved(document, folder / f"{pages}.docx")


def ledger(folder):
    book = openpyxl.Workbook()
    book.active.append(['="Kiln "&400+12', "Unseen"])
    book.active.column_dimensions["B"].hidden = True
    return saved(book, folder / "a.xlsx")


def talk(folder):
    deck = pptx.Presentation()
    for text in ("Kiln 412", "Unseen"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = text
    deck.slides[1].element.set("show", "0")
    return saved(deck, folder / "a.pptx")


def saved_as(source, kind):
    with libreoffice.converted(source.path, source.path.suffix[1:], kind, "") as path:
        return Source(shutil.copyfile(path, source.path.with_suffix(f".{kind}")), f"a.{kind}")


@pytest.mark.needs("soffice")
@pytest.mark.parametrize(
    ("build", "kind"),
    [(report, "doc"), (report, "odt"), (report, "rtf"), (ledger, "xls"), (ledger, "ods"), (talk, "ppt"), (talk, "odp")],
)
def test_other_formats_read_like_their_counterparts(tmp_path, build, kind):
    read = converted.read(saved_as(build(tmp_path), kind))
    assert (read.kind, read.text, hidden_text(read).strip()) == (kind, "Kiln 412", "Unseen")


@pytest.mark.needs("soffice")
@pytest.mark.parametrize(("build", "kind"), [(ledger, "ods"), (report, "doc")])
def test_a_damaged_file_is_the_agents_failure(tmp_path, build, kind):
    source = saved_as(build(tmp_path), kind)
    if kind == "doc":
        source.path.write_bytes(source.path.read_bytes().replace(b"\xec\xa5", b"\0\0"))
    else:
        patched(source, {"content.xml": lambda xml: xml[: len(xml) // 2]})
    with pytest.raises(BrokenDeliverable, match="damaged"):
        converted.read(source)


@pytest.mark.needs("soffice")
def test_eight_documents_are_laid_out_at_once(tmp_path):
    sources = [report(tmp_path, pages) for pages in range(1, 9)]

    # PDFium is for one thread, so the threads only convert.
    def convert(source):
        return saved_as(source, "pdf").path

    with ThreadPoolExecutor(8) as pool:
        printed = list(pool.map(convert, sources))
    assert [libreoffice.Printout(path).page_count for path in printed] == list(range(1, 9))


@pytest.mark.needs("soffice")
def test_pages_are_counted_and_spread(tmp_path):
    source = report(tmp_path, 5)
    assert word.page_count(source) == 5
    assert [drawn.location for drawn in word.pictures(source, 3)] == ["page 1", "page 3", "page 5"]


def test_without_libreoffice_the_wording_is_read_and_the_layout_is_ungraded(tmp_path, monkeypatch):
    source = report(tmp_path)
    monkeypatch.setenv("PATH", "")
    assert word.read(source).text == "Kiln 412"
    with pytest.raises(CannotGrade, match="apt-get install libreoffice"):
        word.pictures(source, 1)


def test_libreoffice_gets_no_key(tmp_path, monkeypatch):
    program = tmp_path / "soffice"
    program.write_text(f"#!/bin/sh\nexport > {tmp_path}/environment\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", "made-up-key")
    with pytest.raises(CannotGrade, match="made no PDF"):
        word.page_count(report(tmp_path))
    assert "made-up-key" not in (tmp_path / "environment").read_text()


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def parse_request(self):
            self.server.requests.append(self.raw_requestline)
            return super().parse_request()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.address = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.needs("soffice")
def test_a_linked_picture_is_not_fetched(tmp_path, server):
    document = docx.Document()
    document.add_picture(picture())
    changes = {
        "word/document.xml": lambda xml: xml.replace('r:embed="', 'r:link="web" r:old="'),
        "word/_rels/document.xml.rels": linked("web", "image", f"{server.address}/a.png", "External"),
    }
    assert word.page_count(patched(saved(document, tmp_path / "a.docx"), changes)) == 1
    rtf = tmp_path / "a.rtf"
    rtf.write_text(r'{\rtf1 Kiln{\field{\*\fldinst INCLUDEPICTURE "%s/b.png" \\d}{\fldrslt}}}' % server.address)  # noqa: UP031
    assert converted.page_count(Source(rtf, "a.rtf")) == 1
    assert server.requests == []


@pytest.mark.needs("soffice")
def test_an_opendocument_file_takes_nothing_from_its_links(tmp_path, server):
    (tmp_path / "outside.txt").write_text("From outside")
    (tmp_path / "outside.png").write_bytes(picture("From outside").getvalue())
    addresses = (f"{server.address}/a", (tmp_path / "outside").as_uri())
    links = "".join(
        f'<text:section text:name="s{number}"><text:section-source xlink:href="{address}.txt"/><text:p/></text:section>'
        '<text:p><draw:frame svg:width="9cm" svg:height="2cm" text:anchor-type="as-char">'
        f'<draw:image xlink:href="{address}.png" xlink:type="simple"/></draw:frame></text:p>'
        for number, address in enumerate(addresses)
    )
    change = {"content.xml": lambda xml: xml.replace("</office:text>", links + "</office:text>")}
    source = patched(saved_as(report(tmp_path), "odt"), change)
    assert converted.read(source).text == "Kiln 412"
    with libreoffice.converted(source.path, "odt", "pdf", "") as pdf:
        assert b"/Width 700" not in pdf.read_bytes()
    assert server.requests == []
