"""Compares runs, paired by task."""

from gta_grader.reports.comparison.job import compare_gradings
from gta_grader.reports.comparison.showing import Comparison

__all__ = ["Comparison", "compare_gradings"]
