"""`report.html`: one page that opens offline, runs only its own script and makes no request."""

from gta_grader.reports.page.attachments import Shelf
from gta_grader.reports.page.writing import DEFAULT_MEGABYTES, write_report

__all__ = ["DEFAULT_MEGABYTES", "Shelf", "write_report"]
