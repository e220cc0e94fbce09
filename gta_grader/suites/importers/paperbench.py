"""PaperBench's `rubric.json`: a weighted tree whose root is the task."""

from pathlib import Path

from pydantic import Field

from gta_grader.model.published.paperbench import CODE_DEVELOPMENT
from gta_grader.suites.importers.entry import Entry, Shape
from gta_grader.suites.importers.trees import Data, yes_or_no

_THEIR_KEYS: dict[str | int, str] = {"checkpoints": "sub_tasks", "requirement": "requirements", "goal": "requirements"}
_WHAT_COUNTS = {
    CODE_DEVELOPMENT: "the code implements this correctly, whether or not it was run",
    "Code Execution": "the logs or outputs show that this was run successfully",
    "Result Analysis": "the results that were produced agree with this",
}
_LAYOUT_NAMES = ("rubric", "expected_result", "grading")


class _Node(Shape):
    id: str
    requirements: str
    weight: float = Field(default=1, ge=0)
    task_category: str | None = None
    sub_tasks: list["_Node"] | None = None


def read(entry: Entry) -> None:
    root, folder = entry.parse(_Node), entry.file.path.parent
    paper = "paper.md" if (folder / "paper.md").exists() else "paper.pdf"
    task = {
        "id": root.id if entry.route else _paper_name(entry.file.path) or root.id,
        "goal": root.requirements,
        "inputs": [name for name in (paper, "addendum.md") if (folder / name).exists()],
        "scoring": "paperbench",
        "checkpoints": [_checkpoint(node) for node in root.sub_tasks or [root]],
    }
    # Inputs are also shown to the agent, which must not see these.
    omitted = ["judge.addendum.md, the notes for the judge"] if (folder / "judge.addendum.md").exists() else []
    entry.add(task, _THEIR_KEYS, omitted)


def _paper_name(path: Path) -> str:
    """From `<paper>/rubric.json`, `<paper>/0/grading/expected_result.json` or `<paper>.json`."""
    names = list(reversed(path.resolve().with_suffix("").parts[1:]))
    if names[1:2] == ["grading"]:
        del names[2:3]
    return next((name for name in names if name not in _LAYOUT_NAMES), "")


def _checkpoint(node: _Node) -> Data:
    if node.sub_tasks:
        children = [_checkpoint(child) for child in node.sub_tasks]
        return {"id": node.id, "requirement": node.requirements.strip(), "weight": node.weight, "checkpoints": children}
    leaf = yes_or_no(node.id, node.requirements, node.weight)
    if node.task_category in _WHAT_COUNTS:
        leaf["reference"] = f"{node.task_category}: {_WHAT_COUNTS[node.task_category]}."
    return leaf
