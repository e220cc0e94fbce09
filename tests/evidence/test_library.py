import threading
from contextlib import closing

import pytest
from PIL import Image, ImageDraw, ImageFont

from gta_grader.evidence import Library, library, ocr, open_files
from gta_grader.runtime.workers import Workers
from tests.conftest import write_files
from tests.evidence.samples import encoded, pdf, poster, say


def test_equipment_follows_the_readers_and_their_programs_but_not_where_those_are(tmp_path, monkeypatch):
    def equipment(folder, *programs):
        (tmp_path / folder).mkdir()
        for program in programs:
            (tmp_path / folder / program).touch(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / folder))
        return Library().equipment

    first = equipment("a", "tesseract", "soffice")
    assert first == equipment("b", "tesseract", "libreoffice") != equipment("c", "soffice")
    monkeypatch.setattr(library, "_READERS_VERSION", "next")
    assert first != equipment("d", "tesseract", "soffice")


@pytest.mark.needs("tesseract")
def test_pictures_read_together_keep_their_own_words():
    def page(words):
        image = Image.new("L", (500, 120), "white")
        ImageDraw.Draw(image).text((20, 30), words, "black", ImageFont.load_default(48))
        return image

    texts = ["Kettles sold", "", "Toasters made", "Kettles sold", ".", "Mixers kept"]
    assert ocr.read_pages(map(page, texts)) == [text.strip(".") for text in texts]


@pytest.mark.parametrize(
    ("files", "is_light"),
    [
        ({"a.md": "Kiln", "b.csv": "a,b", "c": "Dock"}, True),
        ({"a.md": "%PDF-1.4"}, False),
        ({"a.html": "Kiln"}, False),
        ({"a": "<html>Kiln"}, False),
        ({"a.md": "x" * 40_000, "b.md": "x" * 40_000}, False),
    ],
)
def test_only_a_little_plain_text_is_light(tmp_path, files, is_light):
    paths = write_files(tmp_path, files).values()
    assert Library().is_light(paths) is is_light
    assert not Library().is_light([*paths, tmp_path])


def test_the_files_of_one_task_are_read_side_by_side(evidence_of, monkeypatch):
    both, call = threading.Barrier(2, timeout=30), Workers.call

    def in_company(*arguments, **options):
        both.wait()
        return call(*arguments, **options)

    monkeypatch.setattr(Workers, "call", in_company)
    evidence = evidence_of({"a.pdf": pdf(say("Side A")), "b.md": "Between", "c.pdf": pdf(say("Side C"))})
    assert [one.document.text for one in evidence.files] == ["Side A", "Between", "Side C"]


@pytest.mark.parametrize(
    ("program", "script", "name", "content"),
    [
        ("ffprobe", "exit 127", "a.wav", b"RIFF\0\0\0\0WAVE"),
        ("ffprobe", "echo a.wav: Cannot allocate memory >&2; exit 1", "a.wav", b"RIFF\0\0\0\0WAVE"),
        ("soffice", "/bin/mkdir out; echo PK > out/document.docx; kill -9 $$", "a.rtf", r"{\rtf1 Kiln}"),
        ("soffice", "/bin/mkdir out; echo PK > out/document.docx", "a.rtf", r"{\rtf1 Kiln}"),
        ("tesseract", "echo Failed loading language deu >&2", "a.png", encoded(poster("Kiln"))),
    ],
    ids=range(5),
)
def test_a_failing_program_is_not_the_agents_failure(tmp_path, monkeypatch, program, script, name, content):
    files = write_files(tmp_path, {program: f"#!/bin/sh\n{script}", name: content})
    files.pop(program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with closing(Library()) as shelf:
        document = open_files(files, shelf)[0].document
    assert (document.broken, bool(document.unread)) == (None, True)
