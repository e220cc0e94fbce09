"""Reads rubric formats and run layouts."""

from gta_grader.suites.rubrics import load_rubrics
from gta_grader.suites.runs import open_runs, split_name
from gta_grader.suites.suite import Suite

__all__ = ["Suite", "load_rubrics", "open_runs", "split_name"]
