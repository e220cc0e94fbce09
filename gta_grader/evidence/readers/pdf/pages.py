"""Opens a PDF and draws its pages."""

# mypy: allow-untyped-calls

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw

from gta_grader.evidence import limits
from gta_grader.evidence.document import Picture, Source, spread
from gta_grader.evidence.imaging import LONGEST_SIDE, picture_of
from gta_grader.evidence.mishaps import mishap
from gta_grader.model import BrokenDeliverable

# 144 dots an inch, at which small print is legible.
_PICTURE_SCALE = 2


@contextmanager
def open_pdf(path: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        # pypdfium2 would take a leading ~ for a home folder.
        with closing(pdfium.PdfDocument(path.absolute())) as pdf:
            limits.check(len(pdf), limits.PAGES, "pages")
            pdf.init_forms()
            yield pdf
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_FILE:
            raise mishap("PDFium could not open the file") from None
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise BrokenDeliverable("the PDF is locked with a password") from None
        raise BrokenDeliverable(f"the PDF is damaged: {error}") from None


def pictures(source: Source, limit: int) -> list[Picture]:
    with open_pdf(source.path) as pdf:
        count = len(pdf)
    return render_pages(source.path, spread(count, limit))


def render_pages(path: Path, pages: Sequence[int], label: str = "page") -> list[Picture]:
    """`pages` count from 0, and the pictures' locations from 1."""
    drawn = []
    with open_pdf(path) as pdf:
        for index in pages:
            with closing(pdf[index]) as page:
                drawn.append(picture_of(draw(page, _PICTURE_SCALE, LONGEST_SIDE), f"{label} {index + 1}"))
    return drawn


def draw(page: pdfium.PdfPage, scale: float, longest_side: int, *, grey: bool = False) -> Image:
    scale = min(scale, (longest_side - 1) / max(page.get_size()))
    image: Image = page.render(scale, grayscale=grey, rev_byteorder=True).to_pil()
    return image
