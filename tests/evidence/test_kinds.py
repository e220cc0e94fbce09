import random
import struct
from zlib import crc32

import pytest

from gta_grader.evidence import Library, limits, open_files
from gta_grader.evidence.document import spread
from gta_grader.evidence.kinds import kind_of, misnamed
from gta_grader.runtime.store import Store
from tests.conftest import write_files
from tests.evidence.samples import encoded, pdf, poster, say, zipped

DOCX = zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<document/>"})
NOISE = random.Random(1).randbytes(4000)
_START = struct.pack("<QQI", 0, 2, crc32(b"\x01\x00"))
# The least that passes for each format that has no reader.
UNREADABLE = {
    "a.7z": b"7z\xbc\xaf\x27\x1c\0\x04" + struct.pack("<I", crc32(_START)) + _START + b"\x01\x00",
    "four.rar": bytes.fromhex("526172211a0700 cf907300000d00000000000000 c43d7b00400700"),
    "five.rar": bytes.fromhex("526172211a070100 3392b5e50a01050600050101808000 1d77565103050400"),
    "a.heic": b"\0\0\0\x0cftypheic\0\0\0\x08meta\0\0\0\x09mdat\0",
}


@pytest.mark.parametrize(
    ("name", "content", "kind", "is_misnamed"),
    [
        ("a.vnd.openxmlformats-officedocument.wordprocessingml.document", DOCX, "docx", False),
        ("a.doc", DOCX, "docx", True),
        ("a.txt", pdf(""), "pdf", True),
        ("a.png", encoded(poster("x"), "JPEG"), "image", False),
        ("a.odt", zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "odt", False),
        ("a.xls", "<html><table><tr><td>1", "html", True),
        ("REPORT.MD", "# BMW", "markdown", False),
        ("cars.csv", "BMW,ID3\n1,2", "csv", False),
        ("index", "<!DOCTYPE html><html>", "html", False),
        ("page.txt", "<!DOCTYPE html><html>", "text", False),
        ("wide.txt", "Totals for the year".encode("utf-16-le"), "text", False),
        ("model.pt", NOISE, "binary", False),
        ("pkg/__init__.py", "", "text", False),
        ("data/.gitkeep", "", "text", False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_what_its_bytes_say(source_of, name, content, kind, is_misnamed):
    assert kind_of(source_of(name, content)).name == kind
    assert misnamed(name, kind) is is_misnamed


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", "", "empty"),
        ("a.md", " \n\n", "white space"),
        ("a.pdf", "Here is the report.", "named .pdf but is plain text"),
        ("a.docx", "# Report", "named .docx but is plain text"),
        ("a.pdf", DOCX, "named .pdf but is a file of type DOCX"),
        ("a.docx", DOCX[:-30], "cut short"),
        ("a.md", NOISE, "binary"),
        ("a.pdf", pdf(say("x"))[:60], "damaged"),
        ("a.png", encoded(poster("Cut off"))[:900], "damaged"),
        ("a.zip", zipped({}), "no files"),
        pytest.param("a.mp4", b"\0\0\0\x14ftypisom\0\0\0\0isom", "damaged", marks=pytest.mark.needs("ffmpeg")),
        ("a.7z", "junk", "named .7z but is plain text"),
        ("a.rar", NOISE, "binary"),
        ("a.md", UNREADABLE["a.7z"], "named .md but is a file of type 7Z"),
        ("a.svg", "<svg><text>R&D</text></svg>", "not well-formed"),
        ("a.ipynb", '{"cell": 1}', "not a notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_says_what_it_really_is(exhibit_of, name, content, cause):
    document = exhibit_of(name, content).document
    assert cause in document.broken
    assert (document.unread, document.text) == (None, "")


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_format_with_no_reader_is_our_failure_unless_it_is_junk(exhibit_of, name):
    sound = UNREADABLE[name]
    assert "files cannot be read" in exhibit_of(name, sound).document.unread
    for junk in (sound[:12], sound[:12] + NOISE):
        assert "cut short or damaged" in exhibit_of(name, junk).document.broken


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.svg", "<svg>" + "<g>" * 3_000 + "</g>" * 3_000 + "</svg>"), ("a.ipynb", "[" * 1_000_000 + "]" * 1_000_000)],
    ids=["svg", "notebook"],
)
def test_deep_nesting_is_refused_as_a_limit(exhibit_of, name, content):
    assert "limit" in exhibit_of(name, content).document.unread


def test_unknown_data_is_neither_broken_nor_unread(exhibit_of):
    document = exhibit_of("weights.bin", NOISE).document
    assert (document.kind, document.broken, document.unread, document.text) == ("binary", None, None, "")


def test_a_file_past_the_limit_is_our_failure(exhibit_of, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 10)
    document = exhibit_of("a.txt", "x" * 11).document
    assert (document.broken, document.unread) == (None, "11 bytes is past the limit of 10")


def test_a_file_that_vanishes_costs_only_itself(tmp_path, library):
    files = write_files(tmp_path, {"a.txt": "Here", "b.txt": "Gone"})
    files["b.txt"].unlink()
    here, gone = open_files(files, library)
    assert here.document.text == "Here"
    assert "b.txt changed or vanished" in gone.document.unread


@pytest.mark.needs("tesseract")
def test_a_reading_made_without_ocr_does_not_outlive_its_installing(tmp_path, monkeypatch):
    files, store = write_files(tmp_path, {"a.png": encoded(poster("Kiln 412"))}), Store()

    def read():
        library = Library(store)
        try:
            return open_files(files, library)[0].document
        finally:
            library.close()

    with monkeypatch.context() as bare:
        bare.setenv("PATH", str(tmp_path))
        assert "apt-get install tesseract-ocr" in read().gaps[0]
    assert read().text == "Kiln 412"


@pytest.mark.parametrize(("count", "limit", "pages"), [(2, 5, [0, 1]), (9, 3, [0, 4, 8]), (9, 1, [0]), (9, 0, [])])
def test_pages_are_spread_from_first_to_last(count, limit, pages):
    assert spread(count, limit) == pages
