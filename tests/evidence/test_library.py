import pytest
from PIL import Image, ImageDraw, ImageFont

from gta_grader.evidence import Library, library, ocr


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
