"""PDF, through PDFium."""

from gta_grader.evidence.readers.pdf.pages import pictures, render_pages

__all__ = ["pictures", "render_pages"]
