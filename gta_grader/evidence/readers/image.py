"""Pictures: their size, and the words in them."""

from PIL.Image import Image

from gta_grader.evidence import ocr
from gta_grader.evidence.document import Document, Passage, Picture, Source, spread
from gta_grader.evidence.imaging import EXIF_ORIENTATION, LONGEST_SIDE, as_seen, open_image, picture_of
from gta_grader.evidence.readers.text import placed_passages

_ANIMATION_FRAMES = 4
_TOOL_STAMPS = ("Software", "Creation Time")


def read(source: Source) -> Document:
    scanner = ocr.Scanner()
    passages: list[Passage] = []
    with open_image(source.path.read_bytes()) as image:
        width, height = image.size
        if image.getexif().get(EXIF_ORIENTATION) in (5, 6, 7, 8):
            width, height = height, width
        # A camera's JPEG with a preview inside is an MPO to Pillow.
        name = "JPEG" if image.format == "MPO" else str(image.format)
        properties: dict[str, int | float | str] = {"format": name, "width": width, "height": height}
        if (count := _frame_count(image)) > 1:
            properties["frames"] = count
        for index in range(count) if name == "TIFF" else spread(count, _ANIMATION_FRAMES):
            place = _place(index, count)
            # The first frame is decoded even with no OCR, since that is what finds a damaged file.
            if scanner.admits(place) or not index:
                image.seek(index)
                words = ocr.read_image(as_seen(image, ocr.LONGEST_SIDE, grey=True))
                passages += placed_passages(words, f"{place} (OCR)", is_recognised=True)
        notes = [value for key, value in image.info.items() if isinstance(value, str) and key not in _TOOL_STAMPS]
    # Only prose: the rest is dates and settings.
    hidden = tuple(Passage(note, "metadata") for note in notes if " " in note and not note.lstrip().startswith("<"))
    return Document(kind="image", passages=tuple(passages), hidden=hidden, properties=properties, gaps=scanner.gaps)


def pictures(source: Source, limit: int) -> list[Picture]:
    found = []
    with open_image(source.path.read_bytes()) as image:
        count, photograph = _frame_count(image), image.format in ("JPEG", "MPO")
        for index in spread(count, limit if image.format == "TIFF" else min(limit, _ANIMATION_FRAMES)):
            image.seek(index)
            found.append(picture_of(as_seen(image, LONGEST_SIDE), _place(index, count), photograph=photograph))
    return found


def _frame_count(image: Image) -> int:
    return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)


def _place(index: int, count: int) -> str:
    return f"frame {index + 1}" if count > 1 else "picture"
