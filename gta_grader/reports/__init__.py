"""Shows and compares results."""

from gta_grader.reports.table import closing_table

__all__ = ["closing_table"]
