"""The figures that a benchmark's own code would give, faults and all, so that users can compare with papers."""

from gta_grader.model.published import (
    checklist,
    clawbench,
    devai,
    gdpval,
    gta_atomic,
    gta_workflow,
    healthbench,
    paperbench,
    pinchbench,
    turking,
    webarena,
)

# By a task's `scoring`.
RULES = {
    "checklist": checklist.RULE,
    "clawbench": clawbench.RULE,
    "devai": devai.RULE,
    "gdpval": gdpval.RULE,
    "gta-atomic": gta_atomic.RULE,
    "gta-workflow": gta_workflow.RULE,
    "healthbench": healthbench.RULE,
    "paperbench": paperbench.RULE,
    "pinchbench": pinchbench.RULE,
    "turkingbench": turking.RULE,
    "webarena": webarena.RULE,
}
