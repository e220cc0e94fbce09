"""Tells an agent what fell short, and nothing of the answers or of the hold-out checkpoints."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

from gta_grader.grading import Grader
from gta_grader.grading.rounds import held_out
from gta_grader.harnesses.withholding import Withholder
from gta_grader.model import FULL_MARKS, Checkpoint, InputError, Task, is_pass
from gta_grader.model.results import CheckpointResult, TaskResult
from gta_grader.model.rollup import evaluation_order
from gta_grader.model.submission import Fetch

Mode = Literal["coarse", "checkpoint", "diagnosis"]

_OPENING = "Your work falls short of what was asked."
_CLOSING = "Improve the work in place, then give your whole final answer again."
_MOST_POINTS = 50


class _Shortfall(NamedTuple):
    leaf: Checkpoint
    # The share of the task's score that this alone would cost.
    loss: float
    # Its requirement describes a fault.
    is_fault: bool
    is_blocked: bool


def check_mode(mode: str) -> None:
    if mode not in get_args(Mode):
        raise InputError(f"unknown feedback mode {mode!r}; the modes are {', '.join(get_args(Mode))}")


async def compose_feedback(grader: Grader, task: Task, fetch: Fetch, result: TaskResult, mode: Mode) -> str | None:
    """None if there is nothing that may be said."""
    threshold = grader.settings.threshold
    found = sorted(_shortfalls(task, result, threshold), key=lambda one: -round(one.loss, 9))[:_MOST_POINTS]
    if not found:
        return None
    if mode == "coarse":
        return f"{_OPENING} {_CLOSING}"
    withhold = await asyncio.to_thread(Withholder, task)
    # The results show a fact where there is no requirement, so the words come from the rubric, and never a parent's.
    told = {leaf.id: withhold(leaf.requirement, leaf) for leaf, *_ in found}
    verdicts = {}
    if mode == "diagnosis" and result.status != "missing":
        asked = [replace(one.leaf, requirement=told[one.leaf.id]) for one in found if not one.is_blocked]
        verdicts = dict(await grader.explain(task, fetch, asked))

    points = []
    for leaf, _, is_fault, _ in found:
        point = f"{'Remove this fault: ' if is_fault else ''}{told[leaf.id]}" if told[leaf.id].strip() else ""
        verdict = verdicts.get(leaf.id)
        # A second verdict that is content has no fault to explain.
        if point and verdict and verdict.score is not None and _shortfall(verdict.score, is_fault, threshold):
            point += f" (The reviewer says: {withhold(verdict.reason, leaf)})"
        points.append(" ".join(point.split()) or "Something else that the task asks for is missing or wrong.")
    lines = (f"- {point}" for point in dict.fromkeys(points))
    return "\n".join([f"{_OPENING} These points are not met, the most important first:", "", *lines, "", _CLOSING])


def _shortfalls(task: Task, result: TaskResult, threshold: float) -> Iterator[_Shortfall]:
    outcomes = {one.id: one for one in result.checkpoints}
    veiled = _veiled(task, outcomes)
    needed = {need for one, _ in task.walk() if one.id not in veiled for need in one.needs}

    def within(group: Task | Checkpoint, share: float, stake: float, is_fault: bool) -> Iterator[_Shortfall]:
        """`stake` is what fails with the group, if that is more than its share."""
        children = [child for child in group.checkpoints if child.id in outcomes and child.id not in veiled]
        total = sum(child.weight for child in group.checkpoints if child.weight > 0) or 1
        if group.combine == "any" and not is_fault and any(outcomes[c.id].passed for c in children if c.weight > 0):
            children = [child for child in children if child.is_penalty or child.critical]
        for child in children:
            outcome, is_bad = outcomes[child.id], is_fault != child.is_penalty
            part = share * (abs(child.weight) / total if group.combine == "mean" or child.is_penalty else 1)
            gated = max(stake, share if child.critical and not outcome.passed else 0)
            if child.checkpoints:
                yield from within(child, part, gated, is_bad)
            elif outcome.score is not None and (lack := _shortfall(outcome.score, is_bad, threshold)):
                yield _Shortfall(child, part * lack + gated, is_bad, outcome.status == "blocked")

    return (one for one in within(task, 1, 0, is_fault=False) if one.loss or one.leaf.id in needed)


def _veiled(task: Task, outcomes: Mapping[str, CheckpointResult]) -> set[str]:
    """The hold-out checkpoints, and those that were blocked through one, which would tell how it went."""
    veiled = held_out(task)
    for one, parents in evaluation_order([node for node in task.walk() if node.checkpoint.id in outcomes]):
        needs = (need for above in (*parents, one) for need in above.needs)
        is_blocked = any(need in veiled and outcomes[need].passed is False for need in needs)
        if is_blocked or (one.checkpoints and all(child.id in veiled for child in one.checkpoints)):
            veiled.add(one.id)
    return veiled


def _shortfall(score: float, is_fault: bool, threshold: float) -> float:
    """From 0, for a pass, to 1."""
    merit = FULL_MARKS - score if is_fault else score
    return 0 if is_pass(merit, threshold) else 1 - merit / FULL_MARKS
