"""The words in a picture, read by Tesseract."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from gta_grader.evidence import limits
from gta_grader.evidence.mishaps import mishap, work_folder
from gta_grader.runtime.secrets import child_environment

if TYPE_CHECKING:
    from PIL.Image import Image

_MISSING = "reading words in pictures needs tesseract on PATH: apt-get install tesseract-ocr"
LONGEST_SIDE = 3_500
# Tesseract wants letters some 20 pixels high, and a chart's labels are half that.
_ENLARGE_BELOW = 1_400
# On a scale of 100. What it makes of textures and icons mostly falls below this.
_LEAST_CONFIDENCE = 55


class Scanner:
    """Counts one file's pictures against the limit, and says which went unread."""

    def __init__(self) -> None:
        self._left = limits.OCR_PICTURES if is_available() else 0
        self._skipped: list[str] = []

    def admits(self, place: str) -> bool:
        self._left -= 1
        if self._left < 0:
            self._skipped.append(place)
        return self._left >= 0

    @property
    def gaps(self) -> tuple[str, ...]:
        if not self._skipped:
            return ()
        more = f" and {len(self._skipped) - 1} more" if len(self._skipped) > 1 else ""
        cause = f"OCR is limited to {limits.OCR_PICTURES} pictures a file" if is_available() else _MISSING
        return (f"{self._skipped[0]}{more} not read: {cause}",)


def is_available() -> bool:
    return shutil.which("tesseract") is not None


def read_picture(data: bytes) -> str:
    """Empty if no OCR is installed. Raises BrokenDeliverable if the data is no picture."""
    return read_pages([page_of(data)])[0] if is_available() else ""


def read_image(image: "Image") -> str:
    return read_pages([_prepare(image)])[0] if is_available() else ""


def page_of(data: bytes) -> "Image":
    """A picture made ready for `read_pages`. Raises BrokenDeliverable if the data is no picture."""
    from gta_grader.evidence.imaging import open_image

    with open_image(data) as image:
        return _prepare(image)


def read_pages(pages: Iterable["Image"]) -> list[str]:
    """One process reads them all, and each only once: starting it costs as much as reading a chart."""
    with work_folder() as folder:
        names = [_saved(page, folder) for page in pages]
        distinct = list(dict.fromkeys(filter(None, names)))
        texts = dict(zip(distinct, _recognise(distinct, folder), strict=True))
    return [texts.get(name, "") for name in names]


def _prepare(image: "Image") -> "Image":
    from PIL.Image import Resampling

    from gta_grader.evidence.imaging import as_seen

    page = as_seen(image, LONGEST_SIDE, grey=True)
    larger = (page.width * 3 // 2, page.height * 3 // 2)
    return page.resize(larger, Resampling.LANCZOS) if max(page.size) < _ENLARGE_BELOW else page


def _saved(page: "Image", folder: Path) -> str:
    """The file's name, or none for a page that is blank or too small to hold a word."""
    if min(page.size) < 16 or page.entropy() == 0:
        return ""
    page.save(data := BytesIO(), "PPM")  # Saving to a file, Pillow overlooks a write that a full disk cuts short.
    name = f"{hashlib.sha256(data.getbuffer()).hexdigest()}.pgm"
    (folder / name).write_bytes(data.getbuffer())
    return name


def _recognise(names: list[str], folder: Path) -> list[str]:
    if not names:
        return []
    languages = os.environ.get("GTA_GRADER_OCR_LANGUAGES") or "eng"
    (listing := folder / "pages.txt").write_bytes(b"".join(bytes(folder / name) + b"\n" for name in names))
    done = subprocess.run(
        ["tesseract", listing, "stdout", "-l", languages, "-c", "tessedit_create_tsv=1"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=child_environment() | {"OMP_THREAD_LIMIT": "1"},
        check=False,
    )
    # If it has any of the languages, it goes on without the others.
    if done.returncode or b"Failed loading language" in done.stderr:
        raise mishap(f"tesseract failed: {' '.join(done.stderr.decode(errors='replace').split())[:300]}")
    # Columns 1 to 4 number a word's page, block, paragraph and line; 10 is its confidence and 11 its text.
    rows = (row.split("\t") for row in done.stdout.decode().split("\n")[1:])
    words = [row for row in rows if len(row) == 12 and row[11].strip()]
    pages: list[list[str]] = [[] for _ in names]
    for (page, *_), group in groupby(words, key=lambda word: word[1:5]):
        line = list(group)
        if sum(float(word[10]) for word in line) >= _LEAST_CONFIDENCE * len(line):
            pages[int(page) - 1].append(" ".join(word[11] for word in line))
    return list(map("\n".join, pages))
