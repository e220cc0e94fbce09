"""What one task adds to each of GTA-Atomic's metrics."""

from collections.abc import Iterable, Mapping

from gta_grader.model.atomic.reference import ANSWER, CALL, IMAGE, USES, checks_of, has_reference
from gta_grader.model.atomic.steps import CATEGORIES, Prediction, Step
from gta_grader.model.results import Share
from gta_grader.model.task import Task
from gta_grader.model.verdict import FULL_MARKS

Credits = Mapping[str, float | None]


def shares(task: Task, scores: Mapping[str, float | None], prediction: Prediction | None) -> dict[str, Share]:
    """`prediction` is None if the steps could not be read."""
    credits = {name: None if score is None else score / FULL_MARKS for name, score in scores.items()}
    if prediction and prediction.is_step_by_step:
        return _step_by_step(task, credits, prediction)
    return _end_to_end(task, credits, prediction)


def _step_by_step(task: Task, credits: Credits, prediction: Prediction) -> dict[str, Share]:
    # A call earns half for its tool, and the rest for its arguments.
    calls = [credits.get(name) for name, _ in checks_of(task, CALL)]
    steps = [(prediction.at(check.get("step")), check["type"]) for _, check in checks_of(task, CALL, ANSWER)]
    return {
        "inst_acc": _share(_is_well_formed(step, wanted) for step, wanted in steps),
        "tool_acc": _share(credit and credit > 0 for credit in calls),
        "arg_acc": _share(credit and credit == 1 for credit in calls),
        "summ_acc": _share(credits.get(name) for name, check in checks_of(task, ANSWER) if has_reference(check)),
    }


def _is_well_formed(step: Step | None, wanted: str) -> bool:
    return step is not None and not step.error and (step.kind == "call" if wanted == CALL else step.is_text)


def _end_to_end(task: Task, credits: Credits, prediction: Prediction | None) -> dict[str, Share]:
    calls = prediction.calls if prediction and not prediction.unseen else None
    found = {}
    for letter, tools in CATEGORIES.items():
        hits = _share(credits.get(name) for name, check in checks_of(task, USES) if check["tool"] in tools)
        made = hits.of if calls is None else sum(call.tool in tools for call in calls)
        found[f"{letter}_f1"] = Share(2 * hits.low, 2 * hits.high, hits.of + made, may_be_larger=calls is None)
    return found | {
        "ans_acc": _share(credits.get(name) for name, _ in checks_of(task, ANSWER)),
        "ans_acc_i": _share(credits.get(name) for name, _ in checks_of(task, ANSWER, IMAGE)),
    }


def _share(credits: Iterable[float | None]) -> Share:
    every = list(credits)
    earned = sum(credit or 0 for credit in every)
    return Share(earned, earned + every.count(None), len(every))
