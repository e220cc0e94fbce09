"""The figures that a benchmark's own code would give, faults and all, so that users can compare with papers."""

from gta_grader.model.published import gta_atomic, gta_workflow

# By a task's `scoring`.
RULES = {"gta-atomic": gta_atomic.RULE, "gta-workflow": gta_workflow.RULE}
