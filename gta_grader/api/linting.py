"""`lint`: what is wrong with some rubrics, and what could not be tested."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gta_grader.api.common import PathLike, as_paths, run_to_end
from gta_grader.authoring.linting.finding import Finding, Level, Remark
from gta_grader.authoring.linting.idle import try_idle_work
from gta_grader.authoring.linting.reference import try_reference
from gta_grader.authoring.linting.rules import read_task
from gta_grader.evidence import Library
from gta_grader.grading import Grader, JudgeChoice, Settings
from gta_grader.model import CannotGrade, InputError, Run, Submission, Task, describe
from gta_grader.model.atomic.reference import SCORING as ATOMIC
from gta_grader.runtime.secrets import redact
from gta_grader.suites import Suite, load_rubrics, open_runs


@dataclass(frozen=True, slots=True)
class Lint:
    findings: list[Finding]
    tasks: int = 0
    counts: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        found = Counter(one.level for one in self.findings)
        object.__setattr__(self, "counts", {level: found[level] for level in ("error", "warning", "untested")})

    @property
    def is_valid(self) -> bool:
        return all(one.rule != "invalid" for one in self.findings)

    def __repr__(self) -> str:
        """Leaves that went untested for one cause share a line."""
        lines, untested = [], dict[tuple[str, str], list[Finding]]()
        for one in self.findings:
            if one.level == "untested" and one.checkpoint:
                untested.setdefault((one.rule, one.message), []).append(one)
            else:
                lines.append(str(one))
        for first, *others in untested.values():
            lines.append(str(first) + (f" (and {len(others)} more)" if others else ""))
        errors, warnings, unknown = self.counts.values()
        return "\n".join([*lines, f"Tasks: {self.tasks}; errors: {errors}; warnings: {warnings}; untested: {unknown}"])


def lint(
    rubrics: PathLike | Iterable[PathLike],
    *,
    reference: PathLike | None = None,
    judge: JudgeChoice = None,
    **options: Any,
) -> Lint:
    """Validates and self-tests rubrics. `reference` is a run, or one task's submission, that is known to be right.

    An invalid rubric is a finding. `judge` and `options` are as for `grade`; a bad one raises InputError.
    """
    settings = Settings.of(options)
    try:
        suite = load_rubrics(as_paths(rubrics), keep_places=True)
    except InputError as error:
        return Lint([_from_loader(problem, "error", "invalid") for problem in error.problems])
    run = None if reference is None else _open_reference(Path(reference).expanduser(), suite)
    findings = [
        _from_loader(absent[0], "error", "missing-input")
        if (absent := re.match(r".*: the input .+ is absent", warning))
        else _from_loader(warning, "warning", "loading")
        for warning in suite.warnings
    ]
    for name, remarks in run_to_end(_examine(suite, run, settings, judge)).items():
        findings += _placed(suite, suite.tasks[name], remarks)
    return Lint(findings, len(suite.tasks))


def _from_loader(line: str, level: Level, rule: str) -> Finding:
    where, _, message = redact(line).partition(": ")
    return Finding(where=where, level=level, rule=rule, message=message)


def _open_reference(path: Path, suite: Suite) -> Run:
    task, *others = suite.tasks.values()
    is_predictions = task.scoring == ATOMIC and path.is_file()
    is_one_answer = not (others or is_predictions or (path / task.id).is_dir())
    return open_runs([(None, path)], suite.tasks, suite.warnings, submissions=is_one_answer)[0]


async def _examine(suite: Suite, run: Run | None, settings: Settings, judge: JudgeChoice) -> dict[str, list[Remark]]:
    remarks = {name: list(read_task(task)) for name, task in suite.tasks.items()}
    waiting = iter(suite.tasks.values())

    async def work() -> None:
        for task in waiting:
            try:
                remarks[task.id] += await try_idle_work(grader, task)
                if run:
                    remarks[task.id] += await try_reference(grader, library, task, run.fetch(task.id) or Submission())
            except (CannotGrade, OSError) as fault:
                remarks[task.id].append(Remark(None, "untested", "self-test", describe(fault)))

    with closing(Library()) as library:
        async with Grader(settings, judge) as grader:
            await asyncio.gather(*(work() for _ in range(settings.concurrency)))
    return remarks


def _placed(suite: Suite, task: Task, remarks: list[Remark]) -> Iterator[Finding]:
    order = {node.checkpoint.id: index for index, node in enumerate(task.walk())}
    for name, level, rule, message in sorted(remarks, key=lambda one: order.get(one.checkpoint or "", len(order))):
        where = suite.where(task.id, name)
        yield Finding(where=where, level=level, rule=rule, task=task.id, checkpoint=name, message=redact(message))
