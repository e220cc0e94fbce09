"""Former names of what `evidence.inputs` now does."""

from gta_grader.evidence.inputs import input_files as given_files
from gta_grader.evidence.inputs import is_all_given, results_test
from gta_grader.model import Submission, Task

__all__ = ["as_given", "given_files", "is_all_given", "results_test"]


def as_given(task: Task, submission: Submission) -> Task:
    return task
