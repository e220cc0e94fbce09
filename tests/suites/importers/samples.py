"""Small rubrics of our own in other people's formats."""

import json

from gta_grader.grading.outcome import task_result
from gta_grader.model import Verdict

PINCHBENCH = """\
---
id: task_memo
category: writing
grading_type: {kind}
grading_weights: {{automated: 0.6, llm_judge: 0.4}}
workspace_files:
  - {{source: texts/draft.txt, dest: draft.txt}}
  - {{path: notes/dates.txt, content: "Due Monday\\n"}}
---

## Prompt

Write memo.txt in this form:

```
## Summary
```

---

## Expected Behavior

A short memo.

## Grading Criteria

- [ ] Mentions "Monday"
- [x] Is signed by "Ada"

## Automated Checks

```python
## not a section
raise SystemExit("never run")
```

## LLM Judge Rubric

### Criterion 1: Deadline (Weight: 75%)

**Score 1.0**: Says "Monday".

**Score 0.25**: Hints at a day.

### Criterion 2: Signature (Weight: 25%)
**Score 1.0**: Signed "Ada".
"""
PINCHBENCH_ASSETS = {"assets/texts/draft.txt": "A draft."}

CLAWBENCH = """\
id: t1-double
tier: tier1
family: coding
surface: coding
setup: {asset_packs: [t1_double]}
user:
  turns:
    - message: Fix twice.py and say so in notes.md.
completion:
  files:
    - {path: notes.md, content_contains: [Fixed (all)], content_not_contains: [TODO]}
    - {path: scratch.txt, exists: false}
  execution_checks:
    - {name: It doubles, command: python3 tests/verify.py}
judge:
  rubric: |
    The notes say "Fixed".
    Return JSON only with keys: score.
"""
CLAWBENCH_ASSETS = {
    "assets/t1_double/twice.py": "def twice(n): return n",
    "assets/t1_double/tests/verify.py": "from twice import twice\nassert twice(2) == 4",
    "assets/t1_double/profile.yaml": "goal: run a marathon",
}


def gdpval_row(name="audit", points=(2, 3, -4), **more):
    items = [{"score": score, "criterion": f'Says "w{n}"', "rubric_item_id": f"i{n}"} for n, score in enumerate(points)]
    return {"task_id": name, "sector": "Finance", "prompt": "Audit it.", "rubric_json": json.dumps(items), **more}


def healthbench_row(name="knee", points=(5, -9), axes=("accuracy", "accuracy")):
    items = [
        {"criterion": f'Says "w{n}"', "points": score, "tags": ["level:example", f"axis:{axis}"]}
        for n, (score, axis) in enumerate(zip(points, axes, strict=True))
    ]
    turns = [
        {"role": role, "content": text} for role, text in (("user", "Ow."), ("assistant", "Where?"), ("user", "Knee."))
    ]
    return {"prompt_id": name, "prompt": turns, "rubrics": items, "example_tags": ["theme:a"], "canary": "tweet"}


def node(name, weight, *children, category="Code Development"):
    own = {"id": name, "requirements": f'Says "{name}"', "weight": weight, "sub_tasks": list(children)}
    return own | {"task_category": None if children else category}


PAPERBENCH = node(
    "root", 1, node("model", 3, node("w0", 1), node("w1", 3, category="Code Execution")), node("w0", 1), node("w0~2", 0)
)


def devai_task(*prerequisites, name="01_maze", satisfied=None):
    items = [
        {"requirement_id": n, "prerequisites": needs, "criteria": f'Says "w{n}"', "satisfied": satisfied}
        for n, needs in enumerate(prerequisites)
    ]
    return {"name": name, "query": "Solve it.", "tags": ["RL"], "requirements": items, "preferences": []}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def graded(task, answers):
    """The task's result, from True, False or None for each leaf in order."""
    leaves = [node.checkpoint.id for node in task.walk() if node.checkpoint.is_leaf]
    verdicts = {
        name: Verdict(score=None if met is None else 10 * met) for name, met in zip(leaves, answers, strict=True)
    }
    return task_result(task, verdicts, (), 7, run="run", trial=1)


def outline(group):
    """Each leaf as (requirement, weight), and each group with its parts as well."""
    return [(one.requirement, one.weight, *([outline(one)] if one.checkpoints else [])) for one in group.checkpoints]
