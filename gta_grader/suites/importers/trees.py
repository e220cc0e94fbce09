"""What all importers do to a task in the native shape."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gta_grader.suites.suite import Locator, Suite

Data = dict[str, Any]

_UNGRADED = {"type": "pending", "reason": "this part was not imported; convert the rubric and write a check for it"}


def yes_or_no(name: object, requirement: str, weight: float = 1) -> Data:
    return {"id": str(name), "requirement": requirement.strip(), "weight": weight, "scale": "binary"}


def not_imported(name: str, what: str, weight: float = 1) -> Data:
    """Keeps the weight of a part that we cannot grade, so that the rest cannot pass for the whole."""
    return {"id": name, "requirement": f"Not imported: {what}.", "weight": weight, "check": _UNGRADED}


def add_imported(suite: Suite, task: Data, folder: Path, where: Locator, omitted: list[str]) -> None:
    """`omitted` names each thing that the task does not carry over."""
    if not any(part.get("weight", 1) > 0 for part in task["checkpoints"]):
        suite.problems.append(f"{where(('checkpoints',))}: the task {task['id']!r} has nothing that earns points")
        return
    repeated = _make_ids_unique(task)
    suite.add(task, folder, where)
    if repeated:
        suite.remark(task["id"], f"repeated ids were numbered: {', '.join(repeated)}", where)
    for what in omitted:
        suite.remark(task["id"], f"not carried over: {what}", where)


def _make_ids_unique(task: Data) -> list[str]:
    parts = list(_walk(task))
    taken = {part["id"] for part in parts}
    uses: Counter[str] = Counter()
    for part in parts:
        name = part["id"]
        uses[name] += 1
        if uses[name] > 1:
            while f"{name}~{uses[name]}" in taken:
                uses[name] += 1
            part["id"] = f"{name}~{uses[name]}"
    return [name for name, count in uses.items() if count > 1]


def _walk(group: Data) -> Iterator[Data]:
    for part in group.get("checkpoints", ()):
        yield part
        yield from _walk(part)
