"""GTA-Workflow's `end.json`, and the tasks inside an eval pack."""

from collections.abc import Callable

from gta_grader.suites.data_file import DataFile, Route
from gta_grader.suites.suite import Suite
from gta_grader.traces.values import mappings

SCORING = "gta-workflow"
_THEIR_KEYS: dict[str | int, str] = {"checkpoints": "sub_tasks", "requirement": "requirements", "goal": "dialogs"}


def recognises(data: object) -> bool:
    return isinstance(data, dict) and any(isinstance(task, dict) and "sub_tasks" in task for task in data.values())


def read(file: DataFile, suite: Suite) -> None:
    for name in list(file.data):
        # Each entry's memory then serves the next task.
        entry, where = file.data.pop(name), _locator(file, (name,), _THEIR_KEYS)
        if not isinstance(entry, dict):
            suite.problems.append(f"{where(())}: a task must be a mapping with dialogs and sub_tasks")
            continue
        dialog = next(iter(mappings(entry.get("dialogs"))), {})
        files = [*mappings(entry.get("files")), *mappings(dialog.get("resources"))]
        task = {
            "id": name,
            "goal": dialog.get("content"),
            "inputs": list(dict.fromkeys(str(given["path"]) for given in files if given.get("path"))),
            "tags": [category] if (category := entry.get("workflow_category_6class")) else [],
            "scoring": SCORING,
            "checkpoints": _top_level(entry.get("sub_tasks")),
        }
        suite.add(task, file.path.parent, where)


def is_pack(data: object) -> bool:
    tasks = list(mappings(data.get("tasks"))) if isinstance(data, dict) else []
    return bool(tasks) and "task_id" in tasks[0] and "assistant_outputs" in tasks[0]


def read_pack(file: DataFile, suite: Suite) -> None:
    for index, entry in enumerate(mappings(file.data["tasks"])):
        prompt = entry.get("origin_prompt")
        task = {
            "id": entry.get("task_id"),
            "goal": prompt[0] if prompt and isinstance(prompt, list) else prompt,
            "scoring": SCORING,
            "checkpoints": _top_level(entry.get("full_tree")),
        }
        suite.add(task, file.path.parent, _locator(file, ("tasks", index), {}))


def _locator(file: DataFile, start: Route, their_keys: dict[str | int, str]) -> Callable[[Route], str]:
    return lambda route: file.where((*start, *(their_keys.get(step, step) for step in route)))


def _top_level(tree: object) -> object:
    """A mapping is the root, or a lone leaf if it has no parts."""
    if isinstance(tree, dict):
        tree = tree.get("sub_tasks") or [{**tree, "weight": 1}]
    return [_checkpoint(node) for node in tree] if isinstance(tree, list) else tree


def _checkpoint(node: object) -> object:
    if not isinstance(node, dict):
        return node
    checkpoint = {"id": node.get("id"), "requirement": node.get("requirements") or ""}
    if node.get("weight") is not None:
        checkpoint["weight"] = node["weight"]
    if node.get("sub_tasks"):
        checkpoint["checkpoints"] = _top_level(node["sub_tasks"])
    return checkpoint
