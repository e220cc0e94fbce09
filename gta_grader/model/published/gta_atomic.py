"""GTA-Atomic as its own evaluator scores it. docs/gta-atomic.md lists where that departs from our metrics."""

import json
import re
from collections.abc import Mapping, Sequence
from math import fsum, prod

from gta_grader.model.atomic.metrics import shares
from gta_grader.model.atomic.reference import (
    ANSWER,
    CALL,
    CheckData,
    checks_of,
    has_reference,
    reference_calls,
    tree_for,
)
from gta_grader.model.atomic.steps import CATEGORIES, IMAGE_MAKERS, Prediction, SimilarIfPossible, Step
from gta_grader.model.published.rule import Rule
from gta_grader.model.results import Figures, TaskResult
from gta_grader.model.task import Task

# The evaluator adds this to the divisors of precision and F1.
_SMOOTHING = 1e-5
# Each rate, as the sums that it divides.
_RATES = {
    "inst_acc": ("aligned", "aligned_of"),
    "tool_acc": ("right_tools", "gold_calls"),
    "arg_acc": ("right_arguments", "gold_calls"),
    "summ_acc": ("summary", "summaries"),
    "ans_acc": ("total_ansacc", "answers"),
    "ans_acc_i": ("total_ansacc_wimggen", "tasks"),
}
_TOTALS = ("tool_call", "tool_call_error", "total_ansacc", "total_ansacc_wimggen")


def _of_task(task: Task, scores: Mapping[str, float | None], result: TaskResult) -> Figures:
    """The leaves hold our verdicts, so the evaluator's figures come from the steps."""
    return {"score": None}


def _of_steps(task: Task, prediction: Prediction, similar: SimilarIfPossible) -> Figures:
    """`score` is that of the answer or image, from 0 to 1. The rest are what the task adds to the run's sums."""
    gold = reference_calls(task)
    if len(prediction.gold) == len(gold):
        gold = list(prediction.gold)
    elif not prediction.unseen:
        gold = [_on_their_machine(call, prediction) for call in gold]
    return (_step_by_step if prediction.is_step_by_step else _end_to_end)(task, prediction, gold, similar)


def _on_their_machine(call: Step, prediction: Prediction) -> Step:
    """The evaluator would have had the image under the same folder as the agent."""
    image = call.arguments.get("image")
    seen = (one.arguments.get("image") for one in prediction.calls if isinstance(one.arguments, dict))
    path = next((path for path in seen if isinstance(path, str) and path.endswith(f"/{image}")), None)
    return call._replace(arguments=call.arguments | {"image": path}) if path else call


def _step_by_step(task: Task, prediction: Prediction, gold: list[Step], similar: SimilarIfPossible) -> Figures:
    calls = [
        (prediction.at(check["step"]), call) for (_, check), call in zip(checks_of(task, CALL), gold, strict=False)
    ]
    if prediction.steps is not None:  # Reference steps beyond the last one predicted drop out of every divisor.
        calls = [(step, call) for step, call in calls if step]
    made = [(step, call) for step, call in calls if step and step.kind == "call"]
    answers = [(prediction.at(check["step"]), check) for _, check in checks_of(task, ANSWER) if "step" in check]
    said = [(step, check) for step, check in answers if step and step.is_text]
    # A task with a reference counts even if its dialog has no answer step.
    summaries = int(_reference_answer(task) is not None)
    scores = [_answer_score(step.text, check, similar) for step, check in said if has_reference(check)]
    score = None if None in scores else fsum(one or 0 for one in scores)
    return {
        "score": score,
        "summary": score,
        "summaries": summaries,
        "aligned": sum(step.error is None for step, _ in (*made, *said)),
        "aligned_of": len(calls) + summaries,
        "gold_calls": len(calls),
        "right_tools": sum(step.tool == call.tool for step, call in made),
        "right_arguments": sum((step.tool, step.arguments) == (call.tool, call.arguments) for step, call in made),
        **_call_counts([step for step, _ in (*calls, *answers) if step and step.kind == "call"]),
    }


def _end_to_end(task: Task, prediction: Prediction, gold: list[Step], similar: SimilarIfPossible) -> Figures:
    last, answer = prediction.at(None), _reference_answer(task)
    calls = [] if prediction.unseen else prediction.calls
    of_calls, used = _call_counts(calls), {call.tool for call in calls}
    for letter, tools in CATEGORIES.items():
        of_calls[f"{letter}_hits"] = sum(call.tool in tools and call.tool in used for call in gold)
        of_calls[f"{letter}_made"] = sum(call.tool in tools for call in calls)
        of_calls[f"{letter}_gold"] = sum(call.tool in tools for call in gold)
    if answer is None:
        score = None if prediction.unseen else _image_score(calls, gold, similar)
    else:
        score = _answer_score(last.text, answer, similar) if last and last.is_text and last.text else 0
    return {
        "score": score,
        "total_ansacc": score if answer else 0,
        "answers": int(answer is not None),
        "total_ansacc_wimggen": score,
        "tasks": 1,
        **(dict.fromkeys(of_calls) if prediction.unseen else of_calls),
    }


def _reference_answer(task: Task) -> CheckData | None:
    return next((check for _, check in checks_of(task, ANSWER) if has_reference(check)), None)


def _call_counts(calls: Sequence[Step]) -> Figures:
    return {"tool_call": len(calls), "tool_call_error": sum(call.error is not None for call in calls)}


def _answer_score(text: str, answer: CheckData, similar: SimilarIfPossible) -> float | None:
    if references := answer.get("references"):
        scores = similar([(text, reference) for reference in references])
        return max(scores) if scores else None

    def is_found(aliases: Sequence[str]) -> bool:
        return bool(re.search(rf"\b(?:{'|'.join(map(re.escape, aliases))})\b", text, re.IGNORECASE))

    return int(all(map(is_found, answer.get("whitelist", ()))) and not any(map(is_found, answer.get("blacklist", ()))))


def _image_score(calls: Sequence[Step], gold: Sequence[Step], similar: SimilarIfPossible) -> float | None:
    last = {call.tool: call.arguments for call in calls if call.error is None}
    wanted = [call for call in gold if call.tool in IMAGE_MAKERS]
    if any(call.tool not in last for call in wanted):
        return 0
    scores = similar([(json.dumps(call.arguments), json.dumps(last[call.tool])) for call in wanted])
    return None if scores is None else prod(scores)


def _of_run(tasks: Sequence[Figures]) -> Figures:
    names = dict.fromkeys(name for task in tasks for name in task)
    # A task with a score alone is one whose steps could not be read.
    is_unread = any(len(task) == 1 for task in tasks)
    sums: Figures = {}
    for name in names:
        parts = [task.get(name, 0) for task in tasks]
        sums[name] = None if is_unread or None in parts else fsum(part or 0 for part in parts)
    figures: Figures = {}
    for name, (earned, possible) in _RATES.items():
        if possible in sums:
            part, whole = sums[earned], sums[possible]
            figures[name] = 100 * part / whole if whole and part is not None else None
    figures |= {f"{letter}_f1": _f1(letter, sums) for letter in CATEGORIES if f"{letter}_gold" in sums}
    return figures | {name: sums[name] for name in _TOTALS if name in sums}


def _f1(letter: str, sums: Figures) -> float | None:
    hits, made, gold = (sums[f"{letter}_{name}"] for name in ("hits", "made", "gold"))
    if hits is None or made is None or gold is None:
        return None
    precision, recall = hits / (made + _SMOOTHING), hits / gold if gold else 0
    return 100 * 2 * precision * recall / (precision + recall + _SMOOTHING)


RULE = Rule(_of_task, _of_run, tree_for=tree_for, of_steps=_of_steps, shares=shares)
