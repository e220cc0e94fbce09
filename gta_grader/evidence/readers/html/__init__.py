"""Web pages, in Chromium where there is one."""

from gta_grader.evidence.readers.html.reading import pictures, read, render, tables

__all__ = ["pictures", "read", "render", "tables"]
