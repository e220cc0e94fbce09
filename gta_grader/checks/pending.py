"""A leaf that nothing can decide yet."""

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.fields import Text
from gta_grader.evidence import Evidence
from gta_grader.model import CannotGrade


class Pending(Check):
    """Always ungraded. It keeps its weight, so that the rest of the task cannot pass for the whole."""

    reason: Text

    def run(self, evidence: Evidence) -> Finding:
        raise CannotGrade(self.reason)
