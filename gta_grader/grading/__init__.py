"""Schedules checks and judges, and adds up what they find."""

from gta_grader.grading.grader import Grader
from gta_grader.grading.job import grade_runs
from gta_grader.grading.judging import JudgeChoice
from gta_grader.grading.out_folder import OutFolder, ResultSpool
from gta_grader.grading.settings import Settings

__all__ = ["Grader", "JudgeChoice", "OutFolder", "ResultSpool", "Settings", "grade_runs"]
