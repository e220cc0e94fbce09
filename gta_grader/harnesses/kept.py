"""`OUT/runs/<name>/`: where each trial and round of an agent is kept, and how they are read again."""

import hashlib
import os
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from gta_grader.grading.rounds import NotRun, RunInRounds
from gta_grader.model import InputError, Submission, Task
from gta_grader.model.atomic.steps import Prediction
from gta_grader.model.results import TaskResult
from gta_grader.model.submission import Fetch
from gta_grader.suites.folders import read_folder
from gta_grader.suites.predictions import read_predictions

MANIFEST = "gta-grader-run.json"
_UNSAFE = re.compile(r"^[.@]|[\x00-\x1f/\\%]")
_LONGEST_NAME = 200

Stored = TypeVar("Stored", bound=BaseModel)
# Given a trial, then as `RunInRounds.next_round`: brings the round's folder up to date.
Play = Callable[[int, Task, int, TaskResult | None], Awaitable[None]]


class Manifest(BaseModel, defer_build=True):
    format: Literal[1] = 1
    trials: int = Field(ge=1)
    rounds: int = Field(ge=1)
    tasks: list[str]
    # A hash of its options and scripts.
    agent: str
    # Of GTA-Atomic. It decides what a task that was not run leaves open.
    is_step_by_step: bool = False


class RunInfo(BaseModel, defer_build=True):
    """`run.json`. `seconds` and `cost` take in the earlier rounds."""

    seconds: float | None = None
    cost: float | None = None
    exit: int | str | None = None
    # Why our side could not run the turn. The folder then holds no work.
    not_run: str | None = None
    isolation: str = "none"
    turn_seconds: float = 0
    time_limit: float = 0
    skipped: list[str] = Field(default_factory=list)
    # Hashes of the agent, of the goal and inputs, and of all that the turn depended on.
    agent: str = ""
    given: str = ""
    key: str = ""


def folder_name(name: str) -> str:
    """A task's id, unless that would be a path, hidden, or taken for a trial or a round."""
    safe = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name)
    data = safe.encode(errors="replace")
    return safe if len(data) <= _LONGEST_NAME else f"{safe[:30]}-{hashlib.sha256(data).hexdigest()[:16]}"


def place_of(task_id: str, trial: int, number: int) -> Path:
    """Relative to the run. The first round of the first trial stands where any run has it."""
    above = [f"@{kind}-{count}" for kind, count in (("trial", trial), ("round", number)) if count > 1]
    return Path(*above, folder_name(task_id))


def read_info(folder: Path) -> RunInfo | None:
    return _load(folder / "run.json", RunInfo) if (folder / "run.json").exists() else None


def read_manifest(run: Path) -> Manifest:
    return _load(run / MANIFEST, Manifest)


def is_kept(path: Path) -> bool:
    return os.path.isfile(path / MANIFEST)  # noqa: PTH113


def open_kept(
    name: str,
    path: Path,
    tasks: Mapping[str, Task],
    *,
    play: Play | None = None,
    given: Callable[[str], str] | None = None,
) -> list[RunInRounds]:
    """A run for each trial, or none if it had none of the tasks. With `given`, work on an older goal is not graded."""
    manifest = read_manifest(path)

    def not_run(reason: str) -> NotRun:
        return NotRun(f"{name} {reason}", Submission(prediction=Prediction(True)) if manifest.is_step_by_step else None)

    def fetch(trial: int, number: int, task_id: str) -> Submission:
        folder = path / place_of(task_id, trial, number)
        if not (info := read_info(folder)):
            raise not_run("has not finished this task; `gta-grader run` goes on with it")
        if info.not_run:
            raise not_run(f"could not be run: {info.not_run}")
        if info.agent != manifest.agent or (given and given(task_id) != info.given):
            raise not_run("ran before a change to it, the goal or an input; run it again")
        if (record := folder / "prediction.json").exists():  # Steps that were predicted, and not taken.
            found = read_predictions([record], {task_id: tasks[task_id]}, [])[task_id]
            return replace(found, run_info=folder / "run.json")
        found = read_folder(folder)
        # Git and archives drop an empty `files/`, and our own log must not then pass for the work.
        files = found.files if (folder / "files").is_dir() else {}
        return replace(found, files=files, skipped=(*found.skipped, *info.skipped))

    async def next_round(trial: int, task: Task, number: int, before: TaskResult | None) -> Fetch | None:
        if play:
            await play(trial, task, number, before)
        is_there = number == 1 or (path / place_of(task.id, trial, number)).is_dir()
        return partial(fetch, trial, number) if is_there else None

    return [
        RunInRounds(name, trial, path, partial(fetch, trial, 1), manifest.rounds, partial(next_round, trial))
        for trial in range(1, manifest.trials + 1)
        if any(task in tasks for task in manifest.tasks)
    ]


def _load(path: Path, kind: type[Stored]) -> Stored:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(": ".join(map(str, (path, *first["loc"], first["msg"])))) from None
