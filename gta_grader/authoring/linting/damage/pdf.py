"""Damage to a PDF. Runs in a worker process."""

# mypy: allow-untyped-calls

import ctypes
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium
from pypdfium2 import raw

from gta_grader.authoring.linting.damage.numbers import with_other_numbers
from gta_grader.evidence import Document


def sections(path: Path, document: Document) -> dict[int, str]:
    with closing(pdfium.PdfDocument(path)) as pdf:
        return {index: f"page {index + 1}" for index, page in enumerate(pdf) if raw.FPDFPage_CountObjects(page)}


def emptied(path: Path, document: Document, index: int) -> bytes:
    with closing(pdfium.PdfDocument(path)) as pdf:
        width, height = pdf.get_page_size(index)
        pdf.del_page(index)
        pdf.new_page(width, height, index=index)
        return _saved(pdf)


def renumbered(path: Path, document: Document) -> bytes:
    with closing(pdfium.PdfDocument(path)) as pdf:
        for page in pdf:
            with closing(page.get_textpage()) as text_page:
                runs = page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=1, textpage=text_page)
                texts = [(run, run.extract()) for run in runs]
            for run, text in texts:
                if (changed := with_other_numbers(text)) != text:
                    _rewrite(pdf, page, run, changed)
            page.gen_content()
        return _saved(pdf)


def _rewrite(pdf: pdfium.PdfDocument, page: pdfium.PdfPage, run: pdfium.PdfTextObj, text: str) -> None:
    """In a standard font, since the file's own may hold only the digits that it used, and at the same width."""
    new = pdfium.PdfObject(raw.FPDFPageObj_NewTextObj(pdf, b"Helvetica", run.get_font_size()), pdf=pdf)
    wide = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
    raw.FPDFText_SetText(new, ctypes.cast(wide, ctypes.POINTER(raw.FPDF_WCHAR)))
    colour = [ctypes.c_uint() for _ in "rgba"]
    if raw.FPDFPageObj_GetFillColor(run, *colour):
        raw.FPDFPageObj_SetFillColor(new, *colour)
    new.set_matrix(run.get_matrix())
    page.insert_obj(new)
    (left, _, right, _), (new_left, _, new_right, _) = run.get_bounds(), new.get_bounds()
    if new_right > new_left:
        new.transform(
            pdfium.PdfMatrix()
            .translate(-new_left, 0)
            .scale((right - left) / (new_right - new_left), 1)
            .translate(left, 0)
        )
    page.remove_obj(run)


def _saved(pdf: pdfium.PdfDocument) -> bytes:
    pdf.save(written := BytesIO())
    return written.getvalue()
