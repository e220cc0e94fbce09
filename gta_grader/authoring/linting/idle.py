"""Grades submissions that do no work, and names the leaves that they pass."""

import asyncio
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from gta_grader.authoring.linting.finding import Remark
from gta_grader.evidence.work import input_files
from gta_grader.grading import Grader
from gta_grader.grading.judging import NEEDS_A_MODEL
from gta_grader.model import Checkpoint, Submission, Task
from gta_grader.model.inputs import place_in_workspace
from gta_grader.model.results import TaskResult
from gta_grader.model.trace import Trace, Usage

UNTESTED_LEAF = "self-test"
_NO_CALLS = Trace(format="self-test", steps=1, usage=Usage(), seconds=0, cost=0)
# The grader scores a submission that holds nothing at all as 0 without asking any leaf.
_EMPTY = Submission(final_message="Done.", trace=_NO_CALLS)
_PROSE_CHECKS = ("contains", "regex", "number", "date", "headings")
_MESSAGES = {
    "passes-empty": 'is passed by a submission with no files or calls that only says "Done."',
    "passes-goal": "is passed by text that only repeats the goal",
    "passes-inputs": "is passed by the inputs, saved again with nothing added",
}


async def try_idle_work(grader: Grader, task: Task) -> list[Remark]:
    earning = [
        leaf for leaf, parents in task.walk() if leaf.is_leaf and not any(one.is_penalty for one in (*parents, leaf))
    ]
    if not grader.endpoints and not any(leaf.check or leaf.fact for leaf in earning):
        return [Remark(leaf.id, "untested", UNTESTED_LEAF, NEEDS_A_MODEL) for leaf in earning]
    with TemporaryDirectory(prefix="gta-grader-") as folder:
        copies = await asyncio.to_thread(_resaved_inputs, task, Path(folder))
        trials = {
            "passes-empty": (task, _EMPTY),
            "passes-goal": (_in_any_format(task), Submission(final_message=task.goal, trace=_NO_CALLS)),
            **({"passes-inputs": (task, Submission(files=copies, trace=_NO_CALLS))} if copies else {}),
        }
        results = await asyncio.gather(*(grade(grader, *trial) for trial in trials.values()))
    outcomes = {rule: {one.id: one for one in result.checkpoints} for rule, result in zip(trials, results, strict=True)}
    remarks = []
    for leaf in earning:
        found = {rule: by_id[leaf.id] for rule, by_id in outcomes.items() if leaf.id in by_id}
        if rule := next((rule for rule, one in found.items() if one.passed), None):
            remarks.append(Remark(leaf.id, "warning", rule, _MESSAGES[rule]))
        elif ungraded := [one for one in found.values() if one.passed is None]:
            cause = ungraded[0].reason if ungraded[0].score is None else "it needs a leaf that is ungraded"
            remarks.append(Remark(leaf.id, "untested", UNTESTED_LEAF, cause))
    return remarks


async def grade(grader: Grader, task: Task, submission: Submission) -> TaskResult:
    return await grader.grade(task, lambda _: submission)


def _resaved_inputs(task: Task, folder: Path) -> dict[str, Path]:
    """An exact copy never earns credit, but one that differs by a byte counts as the agent's work."""
    copies = {}
    for number, (name, path) in enumerate(input_files(task).items()):
        copy = shutil.copyfile(path, folder / f"{number}{path.suffix}")
        with copy.open("ab") as file:
            file.write(b"\n")
        copies[place_in_workspace(name, task)] = copy
    return copies


def _in_any_format(task: Task) -> Task:
    """The task as if the final message had been saved under whatever name a leaf wants."""
    gates = {one.id for one, _ in task.walk() if one.check and one.check["type"] == "file_exists"}

    def loosened(checkpoints: Sequence[Checkpoint]) -> tuple[Checkpoint, ...]:
        return tuple(
            replace(
                one,
                path=None,
                check=one.check | {"path": None} if one.check and one.check["type"] in _PROSE_CHECKS else one.check,
                needs=tuple(name for name in one.needs if name not in gates),
                checkpoints=loosened(one.checkpoints),
            )
            for one in checkpoints
        )

    return replace(task, checkpoints=loosened(task.checkpoints))
