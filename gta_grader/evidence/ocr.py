"""The words in a picture, read by Tesseract."""

import os
import shutil
import subprocess
from io import BytesIO
from itertools import groupby
from statistics import fmean
from typing import TYPE_CHECKING

from gta_grader.evidence import limits
from gta_grader.model import CannotGrade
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
    from gta_grader.evidence.imaging import open_image

    if not is_available():
        return ""
    with open_image(data) as image:
        page = _prepare(image)
    return _recognise(page)


def read_image(image: "Image") -> str:
    return _recognise(_prepare(image)) if is_available() else ""


def _prepare(image: "Image") -> "Image":
    from PIL.Image import Resampling

    from gta_grader.evidence.imaging import as_seen

    page = as_seen(image, LONGEST_SIDE).convert("L")
    larger = (page.width * 3 // 2, page.height * 3 // 2)
    return page.resize(larger, Resampling.LANCZOS) if max(page.size) < _ENLARGE_BELOW else page


def _recognise(page: "Image") -> str:
    if page.entropy() == 0 or min(page.size) < 16:
        return ""
    page.save(pixels := BytesIO(), "PPM")
    languages = os.environ.get("GTA_GRADER_OCR_LANGUAGES") or "eng"
    done = subprocess.run(
        ["tesseract", "stdin", "stdout", "-l", languages, "-c", "tessedit_create_tsv=1"],
        input=pixels.getvalue(),
        capture_output=True,
        env=child_environment() | {"OMP_THREAD_LIMIT": "1"},
        check=False,
    )
    if done.returncode:
        raise CannotGrade(f"tesseract failed: {' '.join(done.stderr.decode(errors='replace').split())[:300]}")
    # Columns 2 to 4 number a word's block, paragraph and line; 10 is its confidence and 11 its text.
    rows = (row.split("\t") for row in done.stdout.decode().split("\n")[1:])
    words = [row for row in rows if len(row) == 12 and row[11].strip()]
    lines = [list(line) for _, line in groupby(words, key=lambda word: word[2:5])]
    sure = [line for line in lines if fmean(float(word[10]) for word in line) >= _LEAST_CONFIDENCE]
    return "\n".join(" ".join(word[11] for word in line) for line in sure)
