"""Grades a submission that is known to be right, then damaged copies of it, and names what goes unnoticed."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from gta_grader.authoring.linting.damage import Damage, NotDamaged, damages_of
from gta_grader.authoring.linting.finding import Remark
from gta_grader.authoring.linting.idle import grade
from gta_grader.evidence import Evidence, Library
from gta_grader.evidence.document import spread
from gta_grader.grading import Grader
from gta_grader.model import Node, Submission, Task
from gta_grader.model.results import CheckpointResult

MOST_DAMAGES = 40
_AT_ONCE = 4
Outcomes = dict[str, CheckpointResult]


async def try_reference(grader: Grader, library: Library, task: Task, reference: Submission) -> list[Remark]:
    result = await grade(grader, task, reference)
    if result.status == "missing":
        return [Remark(None, "untested", "reference", "the reference holds nothing for this task")]
    right = {one.id: one for one in result.checkpoints}
    # A task with several modes is graded on the leaves of one.
    leaves = [node for node in task.walk() if node.checkpoint.is_leaf and node.checkpoint.id in right]
    remarks = list(_failures(task, leaves, right, result.success))
    if all(right[leaf.id].passed is None for leaf, _ in leaves):
        return [*remarks, Remark(None, "untested", "damage", "no damage was tried, since no leaf could be graded")]
    if reference.prediction:  # Its leaves read the steps, which no damage touches.
        return remarks

    damages, skipped = await asyncio.to_thread(lambda: damages_of(Evidence(task, reference, library)))
    remarks += [Remark(None, "untested", "damage", cause) for cause in skipped]
    if len(damages) > MOST_DAMAGES:
        cause = f"{len(damages) - MOST_DAMAGES} of {len(damages)} damages are past the limit of {MOST_DAMAGES}"
        remarks.append(Remark(None, "untested", "damage", cause))
    turns = asyncio.Semaphore(_AT_ONCE)

    async def tried(damage: Damage) -> Remark | None:
        async with turns:
            with TemporaryDirectory(prefix="gta-grader-") as folder:
                try:
                    damaged = await asyncio.to_thread(damage.apply, reference, Path(folder), library)
                except NotDamaged as fault:
                    return Remark(None, "untested", "damage", f"could not try {damage.description}: {fault}")
                found = await grade(grader, task, damaged)
        return _unnoticed(damage, leaves, right, {one.id: one for one in found.checkpoints})

    chosen = [damages[index] for index in spread(len(damages), MOST_DAMAGES)]
    return [*remarks, *filter(None, await asyncio.gather(*map(tried, chosen)))]


def _is_met(node: Node, outcomes: Outcomes) -> bool | None:
    """Whether the leaf turned out as it should for right work. The leaves of a penalty group describe faults."""
    passed = outcomes[node.checkpoint.id].passed
    return None if passed is None else passed != (sum(one.is_penalty for one in node.parents) % 2 == 1)


def _failures(task: Task, leaves: list[Node], right: Outcomes, success: bool | None) -> Iterator[Remark]:
    for node in leaves:
        outcome, is_met = right[node.checkpoint.id], _is_met(node, right)
        choices = [right[one.id].passed for one in node.parents if one.combine == "any" and not one.is_penalty]
        if outcome.status == "ungraded":
            yield Remark(outcome.id, "untested", "reference", outcome.reason)
        elif is_met is False and not any(choices) and not (task.combine == "any" and success):
            yield Remark(outcome.id, "warning", "reference-fails", f"the reference fails it. {outcome.reason}")


def _unnoticed(damage: Damage, leaves: list[Node], right: Outcomes, damaged: Outcomes) -> Remark | None:
    undecided = 0
    for node in leaves:
        before, after = _is_met(node, right), _is_met(node, damaged)
        was, now = right[node.checkpoint.id].score, damaged[node.checkpoint.id].score
        is_fault = sum(one.is_penalty for one in (*node.parents, node.checkpoint)) % 2 == 1
        # A judge's score wavers, so it must cross the threshold. A check's credit need only fall.
        is_worse = (
            node.checkpoint.check and was is not None and now is not None and was != now and (now > was) == is_fault
        )
        if (before and after is False) or is_worse:
            return None
        undecided += before is not False and None in (before, after)
    if undecided:
        message = f"no graded leaf notices {damage.description}; ungraded leaves that might: {undecided}"
        return Remark(None, "untested", "damage", message)
    return Remark(None, "warning", "unnoticed-damage", f"no leaf notices {damage.description}")
