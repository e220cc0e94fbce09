import subprocess
from io import BytesIO

import pytest
from PIL import Image

from gta_grader.evidence import limits
from gta_grader.evidence.imaging import to_picture
from gta_grader.evidence.readers import media
from gta_grader.model import CannotGrade
from tests.evidence.samples import encoded, ffmpeg, poster


def shown(data):
    return Image.open(BytesIO(to_picture(data, "picture").data))


@pytest.mark.needs("tesseract")
def test_a_photograph_is_measured_read_and_shown_upright(exhibit_of):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = encoded(poster("Kiln 412").rotate(90, expand=True), "JPEG", exif=exif)
    document = exhibit_of("a.png", sideways).document
    assert (document.text, document.properties) == ("Kiln 412", {"format": "JPEG", "width": 700, "height": 160})
    assert shown(sideways).size == (700, 160)


def test_a_picture_is_shrunk_and_flattened():
    picture = shown(encoded(Image.new("RGBA", (3200, 800), (0, 0, 0, 0))))
    assert (picture.size, picture.getpixel((0, 0))) == ((1600, 400), (255, 255, 255))


def test_too_many_pixels_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PIXELS", 99)
    with pytest.raises(CannotGrade, match="100 pixels is past the limit of 99"):
        shown(encoded(Image.new("L", (10, 10))))


@pytest.mark.needs("ffmpeg", "tesseract")
def test_a_video_has_a_length_a_title_and_timed_frames(exhibit_of, tmp_path):
    for number, text in enumerate(["Kiln 412", "Dock 9"]):
        poster(text).save(tmp_path / f"{number}.png")
    slides = ("-framerate", 1, "-i", tmp_path / "%d.png")
    exhibit = exhibit_of("a.mp4", ffmpeg(tmp_path / "a.mp4", *slides, "-r", 10, "-metadata", "title=Tour"))
    assert [(passage.location, passage.text) for passage in exhibit.document.passages] == [
        ("title tag", "Tour"),
        ("frame at 0:00 (OCR)", "Kiln 412"),
        ("frame at 0:01 (OCR)", "Dock 9"),
    ]
    assert exhibit.document.properties["seconds"] == pytest.approx(2, abs=0.1)
    assert [picture.location for picture in exhibit.pictures(5)] == ["frame at 0:00", "frame at 0:01"]


@pytest.mark.needs("ffmpeg", "tesseract")
def test_a_video_of_one_still_frame_is_shown(exhibit_of, tmp_path):
    poster("Kiln 412").save(tmp_path / "still.png")
    video = ffmpeg(tmp_path / "a.mp4", "-framerate", "1/3", "-i", tmp_path / "still.png")
    assert exhibit_of("a.mp4", video).document.text == "Kiln 412"


@pytest.mark.needs("espeak-ng", "ffmpeg")
def test_speech_is_transcribed_and_noise_is_not(exhibit_of, tmp_path):
    subprocess.run(["espeak-ng", "-s", "130", "-w", tmp_path / "a.wav", "The report is ready for review."], check=True)
    assert "ready for review" in exhibit_of("a.wav", tmp_path / "a.wav").document.text.lower()
    noise = exhibit_of("b.wav", ffmpeg(tmp_path / "b.wav", "-f", "lavfi", "-i", "anoisesrc=d=3:seed=1")).document
    assert (noise.text, noise.gaps) == ("", ())


@pytest.mark.needs("ffmpeg")
def test_a_speech_model_that_cannot_be_had_is_a_gap(source_of, tmp_path, monkeypatch):
    monkeypatch.setenv("GTA_GRADER_SPEECH_MODEL", str(tmp_path))
    document = media.read(source_of("a.wav", ffmpeg(tmp_path / "a.wav", "-f", "lavfi", "-i", "sine=d=1")))
    assert document.properties["seconds"] == 1
    assert "could not be loaded" in document.gaps[0]
