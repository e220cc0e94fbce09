"""PDF, through PDFium."""

from gta_grader.evidence.readers.pdf.pages import pictures, render_pages
from gta_grader.evidence.readers.pdf.reading import read, tables

__all__ = ["pictures", "read", "render_pages", "tables"]
