"""`plan` and `aplan`: goals in, a rubric file out."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gta_grader.api.common import PathLike, as_paths, run_to_end
from gta_grader.api.saving import Contents, add_copies, changes_among, file_name, moved, write
from gta_grader.authoring.planning.goals import add_inputs, goal_path, read_goals
from gta_grader.authoring.planning.job import Work, open_client, plan_all
from gta_grader.authoring.planning.planner import Planner, can_deepen
from gta_grader.grading import JudgeChoice, Settings
from gta_grader.grading.out_folder import replacing
from gta_grader.model import InputError, Task
from gta_grader.runtime.secrets import redact
from gta_grader.suites import Suite, load_rubrics
from gta_grader.suites.importers.workspace import is_temporary
from gta_grader.suites.writing import to_yaml

_MODEL_OPTIONS = ("base_url", "concurrency", "context_tokens", "timeout", "judge_options", "max_cost", "price")
_CODE_CHECKS = ("command", "python")
_MOST = {"max-depth": 10, "max-leaves": 500}


@dataclass(frozen=True, slots=True)
class Plan:
    """`tasks` are those in `out`, which is not written if every one failed. `failed` gives the cause by task id."""

    out: Path
    tasks: list[Task]
    failed: dict[str, str]
    warnings: list[str]
    requests: int
    cost: float | None

    def __repr__(self) -> str:
        leaves = [leaf for task in self.tasks for leaf, _ in task.walk() if leaf.is_leaf]
        checks, facts = sum(bool(leaf.check) for leaf in leaves), sum(bool(leaf.fact) for leaf in leaves)
        counts = f"tasks: {len(self.tasks)}; leaves: {len(leaves)}, of which checks: {checks}, facts: {facts}"
        spent = f"Requests: {self.requests}" + (f", for ${self.cost:.2f}" if self.cost else "")
        return f"Wrote {self.out} ({counts}). {spent}." if self.tasks else f"Wrote nothing. {spent}."


def plan(goal: PathLike, *, out: PathLike, **options: Any) -> Plan:
    """Splits goals into checkpoint trees and writes them to `out`. It takes the arguments of `aplan`."""
    return run_to_end(aplan(goal, out=out, **options))


async def aplan(
    goal: PathLike,
    *,
    out: PathLike,
    inputs: PathLike | Iterable[PathLike] = (),
    judge: JudgeChoice = None,
    tasks: Sequence[str] = (),
    deepen: str | None = None,
    propose_checks: bool = False,
    max_depth: int = 4,
    max_leaves: int = 40,
    force: bool = False,
    **options: Any,
) -> Plan:
    """`goal` is text, or a file that holds a goal, many goals or a rubric. `options` choose and limit the model.

    A rubric's goals are planned afresh, unless `deepen` or `propose_checks` asks to add to its trees. `tasks` names the
    only tasks to work on. Raises InputError, before anything is sent, for a bad goal or setting.
    """
    settings, target = Settings.of(options), Path(out).expanduser()
    _refuse_bad_options(options, {"max-depth": max_depth, "max-leaves": max_leaves})
    if deepen is not None and propose_checks:
        raise InputError("give --deepen or --propose-checks, not both")
    is_addition = deepen is not None or propose_checks
    suite = load_rubrics(as_paths(goal)) if is_addition else read_goals(goal, target.stem)
    add_inputs(suite, as_paths(inputs))
    _refuse_overwriting(target, goal_path(goal), suite, force)
    chosen = _chosen(suite, [tasks] if isinstance(tasks, str) else tasks)
    work: Work = Planner.propose_checks if propose_checks else Planner.plan
    jobs = [(task, work) for task in chosen] if deepen is None else [_deepening(chosen, deepen)]
    client = open_client(judge, settings)

    try:
        _beside(target, suite.tasks.values() if is_addition else chosen, keeps_checks=is_addition)  # To fail early.
        target.parent.mkdir(parents=True, exist_ok=True)
        cache = target.with_name(f".{target.name}.sqlite")
        harvest = await plan_all(
            jobs, client, cache, settings.context_tokens, max_depth=max_depth, max_leaves=max_leaves
        )
        kept = (suite.tasks if is_addition and harvest.tasks else {}) | harvest.tasks
        if written := [kept[name] for name in suite.tasks if name in kept]:
            _refuse_overwriting(target, None, suite, force)  # Planning takes minutes.
            written, copies = _beside(target, written, keeps_checks=is_addition)
            write(copies)
            with replacing(target) as file:
                file.write(to_yaml(written, target.parent).encode())
    except OSError as error:
        raise InputError(f"{error.filename or target}: {error.strerror}") from error
    notes = [f"{name}: {note}" for name in suite.tasks for note in harvest.notes.get(name, ())]
    return Plan(
        out=target,
        tasks=written,
        failed={name: harvest.failed[name] for name in suite.tasks if name in harvest.failed},
        warnings=[redact(note) for note in (*suite.warnings, *client.adaptations, *notes)],
        requests=client.meter.usage.requests,
        cost=client.meter.cost,
    )


def _beside(target: Path, tasks: Iterable[Task], *, keeps_checks: bool) -> tuple[list[Task], Contents]:
    """The tasks as `target` holds them, and the files to copy. Other inputs are named where they are."""
    placed, contents, taken = [], Contents(), set[str]()
    for task in tasks:
        # Code finds its inputs by name, and a name is relative to the rubric.
        runs_code = keeps_checks and any(one.check and one.check["type"] in _CODE_CHECKS for one, _ in task.walk())
        if (runs_code and task.inputs) or is_temporary(task.folder):
            home = target.parent if runs_code else target.parent / f"{target.stem}-inputs" / file_name(task.id, taken)
            add_copies(task, home, contents)
            task = moved(task, home)
        placed.append(task)
    return placed, changes_among(contents, overwrite=False, remedy="choose an --out in another folder")


def _refuse_bad_options(options: dict[str, Any], limits: dict[str, int]) -> None:
    problems = [
        f"{name.replace('_', '-')}: is for grading, not planning" for name in options if name not in _MODEL_OPTIONS
    ]
    problems += [f"{name}: must be from 1 to {_MOST[name]}" for name, n in limits.items() if not 1 <= n <= _MOST[name]]
    if problems:
        raise InputError(*problems)


def _refuse_overwriting(target: Path, source: Path | None, suite: Suite, force: bool) -> None:
    if target.suffix.lower() not in (".yaml", ".yml") or target.is_dir():
        raise InputError(f"{target}: --out must name a .yaml file")
    if not os.path.lexists(target):
        return
    read = [source, *(task.folder / name for task in suite.tasks.values() for name in task.inputs)]
    if any(path and target.resolve().is_relative_to(path.resolve()) for path in read):
        raise InputError(f"{target}: is one of the files to plan from, and is never replaced; choose another --out")
    if not force:
        raise InputError(f"{target}: exists; choose another --out, or replace it with --force")


def _chosen(suite: Suite, ids: Sequence[str]) -> list[Task]:
    if unknown := [name for name in ids if name not in suite.tasks]:
        raise InputError(*(f"there is no task {name!r}" for name in unknown))
    return [task for task in suite.tasks.values() if not ids or task.id in ids]


def _deepening(tasks: Sequence[Task], name: str) -> tuple[Task, Work]:
    holders = [task for task in tasks if any(checkpoint.id == name for checkpoint, _ in task.walk())]
    if not holders:
        raise InputError(f"there is no checkpoint {name!r}")
    if len(holders) > 1:
        raise InputError(f"{len(holders)} tasks have a checkpoint {name!r}; choose one, as with --task {holders[0].id}")
    within = (node for node in holders[0].walk() if any(one.id == name for one in (*node.parents, node.checkpoint)))
    if not (leaves := list(filter(can_deepen, within))):
        raise InputError(f"{name!r} has nothing to split: checks, facts and penalties stay as they are")
    return holders[0], partial(Planner.deepen, leaves=leaves)
