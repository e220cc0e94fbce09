import gzip
import json
import tarfile
from base64 import b64encode
from io import BytesIO

import pytest

from gta_grader.evidence import limits
from gta_grader.evidence.readers import archive
from gta_grader.model import CannotGrade
from tests.evidence.samples import encoded, notes_of, pdf, poster, say, words_of, zipped


def places_of(passages):
    return {passage.text: passage.location for passage in passages if passage.text}


def test_members_go_to_their_own_readers(exhibit_of):
    members = {
        "a/notes.md": "Dock 9<!-- Draft -->",
        "a/old.zip": zipped({"b.pdf": pdf(say("Kiln 412")), "c.csv.gz": gzip.compress(b"x;y\n1;2")}),
        "fake.pdf": "Not one",
        "__MACOSX/a/._notes.md": "Litter",
    }
    exhibit = exhibit_of("out.zip", zipped(members))
    assert places_of(exhibit.document.passages) == {
        "Dock 9": "a/notes.md, line 1",
        "Kiln 412": "a/old.zip/b.pdf, page 1",
        "x\ty\n1\t2": "a/old.zip/c.csv.gz/c.csv, rows 1-2",
    }
    assert places_of(exhibit.document.hidden) == {"Draft": "a/notes.md, line 1"}
    assert "fake.pdf: the file is named .pdf but is plain text" in notes_of(exhibit.document)
    assert [table.rows for table in exhibit.tables()] == [[["x", "y"], ["1", "2"]]]
    assert [picture.location for picture in exhibit.pictures(4)] == ["a/old.zip/b.pdf, page 1"]


def test_a_tar_neither_writes_nor_reads_outside(exhibit_of, tmp_path):
    (private := tmp_path / "private.txt").write_text("Private")
    climber, link = tarfile.TarInfo(f"../../..{tmp_path}/escaped.txt"), tarfile.TarInfo("link.txt")
    climber.size, link.type, link.linkname = 4, tarfile.SYMTYPE, str(private)
    with tarfile.open(fileobj=(data := BytesIO()), mode="w:gz") as tarred:
        tarred.addfile(climber, BytesIO(b"Kiln"))
        tarred.addfile(link)
    assert words_of(exhibit_of("out.tar.gz", data.getvalue()).document.passages) == "Kiln"
    assert not (tmp_path / "escaped.txt").exists()


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [("ARCHIVE_BYTES", 15_000, "unpacked bytes"), ("ARCHIVE_MEMBERS", 3, "members"), ("ARCHIVE_DEPTH", 1, "levels")],
)
def test_nested_archives_count_against_one_limit(source_of, monkeypatch, limit, value, unit):
    inner = zipped({"a.txt": "x" * 10_000})
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(CannotGrade, match=f"{unit}.* past the limit of {value:,}"):
        archive.read(source_of("out.zip", zipped({"1.zip": inner, "2.zip": inner})))


def test_a_notebook_shows_json_output_and_not_its_stand_in(exhibit_of):
    data = {"application/json": {"kiln": 412}, "text/plain": "<IPython.core.display.JSON object>"}
    cell = {"cell_type": "code", "source": "", "outputs": [{"output_type": "display_data", "data": data}]}
    assert exhibit_of("a.ipynb", json.dumps({"cells": [cell]})).document.text == '{"kiln": 412}'


@pytest.mark.needs("tesseract")
def test_a_notebook_shows_its_cells_and_their_richest_outputs(exhibit_of):
    outputs = [
        {"output_type": "stream", "text": ["10%\r\x1b[32m100%\x1b[0m\n"]},
        {"output_type": "display_data", "data": {"text/html": "<table><tr><td>a<td>1</table>", "text/plain": "Unseen"}},
        {"output_type": "display_data", "data": {"image/png": b64encode(encoded(poster("Kiln 412"))).decode()}},
        {"output_type": "error", "ename": "KeyError", "evalue": "dock"},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Plan", "<!-- Draft -->"]},
        {"cell_type": "code", "source": "run()", "outputs": outputs},
    ]
    exhibit = exhibit_of("a.ipynb", json.dumps({"cells": cells, "metadata": {}}))
    assert places_of(exhibit.document.passages) == {
        "# Plan": "cell 1, line 1",
        "run()": "cell 2",
        "100%": "cell 2 output",
        "a\t1": "cell 2 output",
        "Kiln 412": "cell 2 output, picture (OCR)",
        "KeyError: dock": "cell 2 output",
    }
    assert words_of(exhibit.document.hidden) == "Draft"
    assert [table.rows for table in exhibit.tables()] == [[["a", "1"]]]
    assert [picture.location for picture in exhibit.pictures(4)] == ["cell 2 output"]


@pytest.mark.parametrize("name", ["a.txt.gz", "a.tgz"])
def test_a_bomb_is_refused_before_any_of_it_is_written(source_of, monkeypatch, name):
    data = b"x" * 3_000_000
    if name == "a.tgz":
        with tarfile.open(fileobj=(packed := BytesIO()), mode="w") as tar:
            for number in range(3):
                (member := tarfile.TarInfo(f"{number}.txt")).size = 1_000_000
                tar.addfile(member, BytesIO(data))
        data = packed.getvalue()
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 2_500_000)
    monkeypatch.setattr(archive._Unpacker, "_store", lambda *_: pytest.fail("it was written"))
    with pytest.raises(CannotGrade, match="unpacked bytes"):
        archive.read(source_of(name, gzip.compress(data)))


def test_one_compressed_file_under_two_names_is_read_as_each(evidence_of):
    data = gzip.compress(b"Kiln,412")
    files = evidence_of({"a.csv.gz": data, "b.txt.gz": data}).files
    assert [one.document.text for one in files] == ["Kiln\t412", "Kiln,412"]
