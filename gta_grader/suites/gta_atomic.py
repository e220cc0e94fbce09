"""GTA-Atomic's `dataset.json`. A task gets a group of leaves for each mode, and a run is graded on one of them."""

from collections import Counter
from pathlib import Path
from typing import Any

from gta_grader.model.atomic.reference import ANSWER, CALL, END_TO_END, IMAGE, OFFERED, SCORING, STEP_BY_STEP, USES
from gta_grader.model.atomic.steps import IMAGE_MAKERS
from gta_grader.suites.data_file import DataFile
from gta_grader.suites.suite import Suite
from gta_grader.traces.values import Record, mapping, mappings, word


def recognises(data: object) -> bool:
    return isinstance(data, dict) and any(isinstance(task, dict) and "gt_answer" in task for task in data.values())


def read(file: DataFile, suite: Suite) -> None:
    warned = len(suite.warnings)
    for name, entry in file.data.items():
        _add(name, mapping(entry), file.path, suite)
    # These are all about absent images, which only running an agent needs.
    del suite.warnings[warned:]


def _add(name: str, entry: Record, path: Path, suite: Suite) -> None:
    # Finding a line would take a second parse of the whole file.
    place = f"{path}: task {name}"
    try:
        suite.add(_task(name, entry), path.parent, lambda _: place)
    except ValueError as fault:
        suite.problems.append(f"{place}: {fault}")


def _task(name: str, entry: Record) -> Record:
    dialog = list(mappings(entry.get("dialogs")))
    if not dialog or "gt_answer" not in entry:
        raise ValueError("a task must be a mapping with tools, dialogs and gt_answer")
    tools = {word(tool.get("name")): list(mappings(tool.get("inputs"))) for tool in mappings(entry.get("tools"))}
    steps = [_reference_call(step, tools) for step in dialog if step.get("role") == "assistant"]
    kind, answer = _reference_answer(entry["gt_answer"])
    return {
        "id": name,
        "goal": dialog[0].get("content"),
        "inputs": list(dict.fromkeys(word(given["path"]) for given in mappings(entry.get("files")) if "path" in given)),
        "tags": [kind],
        "scoring": SCORING,
        "checkpoints": [
            {"id": STEP_BY_STEP, "checkpoints": _step_by_step(steps, answer)},
            {"id": END_TO_END, "checkpoints": _end_to_end([call for call in steps if call], answer, tools)},
        ],
    }


def _reference_call(step: Record, tools: dict[str, list[Record]]) -> Record | None:
    """None for an answer."""
    if not (calls := list(mappings(step.get("tool_calls")))):
        return None
    function = mapping(calls[0].get("function"))
    tool = word(function.get("name"))
    defaults = {word(given.get("name")): given.get("default") for given in tools.get(tool, ()) if given.get("optional")}
    return {"tool": tool, "arguments": function.get("arguments")} | ({"defaults": defaults} if defaults else {})


def _reference_answer(given: Any) -> tuple[str, Record]:
    """The kind of task, and the answer's part of a check."""
    if not given:
        return "image", {}
    if isinstance(given, list):
        return "subjective", {"references": given}
    if lists := {key: given[key] for key in ("whitelist", "blacklist") if mapping(given).get(key)}:
        return "objective", lists
    raise ValueError("gt_answer must be null, a list of texts, or a mapping with a whitelist")


def _step_by_step(steps: list[Record | None], answer: Record) -> list[Record]:
    leaves = []
    for number, call in enumerate(steps, start=1):
        if call:
            requirement, check = f"calls {call['tool']} as the reference does", {"type": CALL, **call}
        else:
            requirement, check = "gives the right answer" if answer else "is an answer", {"type": ANSWER, **answer}
        # A reference answer is half of the task, so that right calls cannot carry a wrong one.
        weight = max(len(steps) - 1, 1) if answer and not call else 1
        leaves.append(_leaf(f"step-{number}", f"Step {number} {requirement}.", weight, {**check, "step": number}))
    return leaves


def _end_to_end(calls: list[Record], answer: Record, tools: dict[str, list[Record]]) -> list[Record]:
    """Only the outcome has weight, since an agent may reach it by other calls."""
    leaves = []
    times: Counter[str] = Counter()
    for number, tool in enumerate((call["tool"] for call in calls), start=1):
        times[tool] += 1
        requirement = f"{tool} is called{f' {times[tool]} times' if times[tool] > 1 else ''}."
        leaves.append(_leaf(f"call-{number}", requirement, 0, {"type": USES, "tool": tool, "times": times[tool]}))
    if tools:
        offered = {
            tool: {word(given.get("name")): "optional" if given.get("optional") else "required" for given in inputs}
            for tool, inputs in tools.items()
        }
        leaves.append(_leaf("offered", "Every call fits a tool on offer.", 0, {"type": OFFERED, "tools": offered}))
    if answer:
        return [*leaves, _leaf("answer", "The run ends with the right answer.", 1, {"type": ANSWER, **answer})]
    if not (makers := [call for call in calls if call["tool"] in IMAGE_MAKERS]):
        raise ValueError("has neither a gt_answer nor a call that makes an image")
    return [*leaves, _leaf("image", "The image is made as in the reference.", 1, {"type": IMAGE, "calls": makers})]


def _leaf(name: str, requirement: str, weight: int, check: Record) -> Record:
    return {"id": name, "requirement": requirement, "weight": weight, "check": check}
