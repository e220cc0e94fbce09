"""Submissions from GTA's files: OpenCompass predictions and eval packs."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from gta_grader.model import InputError, Submission, Task
from gta_grader.model.atomic.reference import SCORING as ATOMIC
from gta_grader.model.forms.state import SCORING as FORMS
from gta_grader.suites import gta_workflow
from gta_grader.suites.atomic_predictions import read_atomic
from gta_grader.suites.atomic_steps import flattened
from gta_grader.suites.data_file import DataFile
from gta_grader.suites.goal_index import GoalIndex, one_line
from gta_grader.suites.turking.answers import read_answers
from gta_grader.traces.gta import read_steps
from gta_grader.traces.values import amount, mapping

Record = dict[str, Any]
_LONGEST_PATH = 1_000


def read_predictions(paths: Sequence[Path], tasks: Mapping[str, Task], warnings: list[str]) -> dict[str, Submission]:
    """Submissions by task id. Several paths are the shards of one run."""
    if atomic := {name: task for name, task in tasks.items() if task.scoring == ATOMIC}:
        return read_atomic(paths, atomic, warnings)
    if len(paths) == 1 and all(task.scoring == FORMS for task in tasks.values()):
        return read_answers(paths[0], tasks, warnings)
    submissions: dict[str, Submission] = {}
    for path in paths:
        strays = 0
        for name, submission in _read(DataFile(path), tasks):
            if name is None or name not in tasks:
                strays += 1
            elif submissions.setdefault(name, submission) is not submission:
                raise InputError(f"{path}: task {name} is answered twice; give each trial as a RUN of its own")
        if strays:
            warnings.append(f"{path}: {strays} of its records match no task")
    return submissions


def lone_record(path: Path) -> Record | None:
    """The record in a task folder's `prediction.json`, unless that is an ordinary deliverable of the same name."""
    with suppress(InputError):
        return next(iter(_records(DataFile(path).data)), None)
    return None


def final_message(record: Record) -> str:
    """The last thing that the assistant said."""
    steps = flattened(record.get("prediction") or record.get("assistant_outputs"))
    said = [step.get("content") for step in steps if isinstance(step, dict) and step.get("role") == "assistant"]
    return next((text for text in reversed(said) if isinstance(text, str) and text.strip()), "")


def _read(file: DataFile, tasks: Mapping[str, Task]) -> Iterator[tuple[str | None, Submission]]:
    if gta_workflow.is_pack(file.data):
        for record in file.data["tasks"]:
            if not isinstance(record, dict):
                raise InputError(f"{file.where(('tasks',))}: each of tasks must be a mapping")
            yield str(record.get("task_id")), _submission(record, file.path, None)
        return
    if not (records := _records(file.data)):
        raise InputError(f"{file.path}: is neither an OpenCompass predictions file nor an eval pack")
    # Records are keyed by position and hold no id. A list of tools may stand before the goal.
    by_goal = {one_line(task.goal): task for task in tasks.values()}
    goals = GoalIndex(by_goal)
    for record in records:
        prompt = one_line(str(next(flattened(record["origin_prompt"]), "")))
        task = by_goal.get(prompt) or next(map(by_goal.get, goals.within(prompt)), None)
        yield (task.id, _submission(record, file.path, task)) if task else (None, Submission())


def _records(data: object) -> list[Record]:
    values = data.values() if isinstance(data, dict) else ()
    return [value for value in values if isinstance(value, dict) and {"prediction", "origin_prompt"} <= value.keys()]


def _submission(record: Record, origin: Path, scraped_for: Task | None) -> Submission:
    """A pack lists deliverables. OpenCompass scrapes its list from tool output, so that may name anything."""
    folder = origin.resolve().parent
    bases = [folder, *folder.parents, Path.cwd()]
    inputs = tuple(PurePosixPath(name).name for name in scraped_for.inputs) if scraped_for else ()
    found, skipped = [], []
    for written in dict.fromkeys(map(str, flattened(record.get("attached_files")))):
        if len(written) > _LONGEST_PATH or not written.isprintable():
            continue
        options = [base / written.replace("\\", "/") for base in bases]
        path = next((option for option in options if os.path.isfile(option)), None)  # noqa: PTH113
        if path is None:
            # A deliverable that has gone astray is kept, so that it counts as unread and not as never made.
            is_deliverable = {"generated", "attachments"} & set(PurePosixPath(written.replace("\\", "/")).parts)
            was_never_made = any(os.path.isdir(option.parent) for option in options)  # noqa: PTH112
            if not scraped_for or (is_deliverable and not was_never_made and not written.endswith(inputs)):
                found.append(options[0])
        elif path.is_symlink() and not path.resolve().is_relative_to(path.parent.resolve()):
            skipped.append(f"{written}: a link that points outside the submission")
        elif not scraped_for or _is_within(path, [folder, *(base / "generated" for base in bases)]):
            found.append(path)
        elif not written.endswith(inputs):
            skipped.append(f"{written}: outside the run's folder and OpenCompass's generated/")
    trace = read_steps(flattened(record.get("prediction")))
    return Submission(
        final_message=final_message(record),
        files=_named(found),
        trace=trace if trace.steps or trace.failure else None,
        seconds=_seconds(mapping(record.get("meta"))),
        skipped=tuple(skipped),
    )


def _seconds(meta: Mapping[str, Any]) -> float | None:
    """Each of the scripts that make packs has its own place for the time."""
    places = (
        meta.get("elapsed_sec"),
        mapping(meta.get("timing")).get("elapsed_sec"),
        mapping(meta.get("execution")).get("duration_seconds"),
    )
    return next((seconds for seconds in map(amount, places) if seconds is not None), None)


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    """Each by its path below the folder that they share, or below `files/`."""
    if not paths:
        return {}
    paths = [Path(os.path.normpath(path)) for path in paths]
    shared = Path(os.path.commonpath([path.parent for path in paths]))
    top = next((folder for folder in (shared, *shared.parents[:3]) if folder.name == "files"), shared)
    return {path.relative_to(top).as_posix(): path for path in paths}


def _is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder) for folder in folders)
