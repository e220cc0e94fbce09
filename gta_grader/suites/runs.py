"""Opens each RUN of a command: a folder of task folders, a predictions file, or one submission."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from gta_grader.model import CannotGrade, InputError, Run, Submission, Task
from gta_grader.model.atomic.reference import SCORING as ATOMIC
from gta_grader.model.submission import Fetch
from gta_grader.suites.folders import read_folder
from gta_grader.suites.predictions import read_predictions

# OpenCompass numbers the parts of a run, and marks the file of one that is still being written.
_SHARD = re.compile(r"(?:tmp_)?(.*?)(?:_(\d+))?\.json")
_OPENCOMPASS = ("gta_bench", "tmp_gta_bench")


def open_runs(
    specs: Sequence[tuple[str | None, Path]],
    tasks: Mapping[str, Task],
    warnings: list[str],
    *,
    submissions: bool = False,
) -> list[Run]:
    """`specs` pairs each path with its name, if it was given one. Raises InputError with every problem."""
    if submissions and len(tasks) != 1:
        raise InputError(f"--submissions takes a rubric of one task, but this one has {len(tasks)}")
    runs: list[Run] = []
    problems: list[str] = []
    trials: Counter[str] = Counter()
    namesakes = Counter(_name_of(path) for _, path in specs)
    for given_name, (path, *others) in _with_shards_together(specs):
        name = given_name or _name_of(path)
        if submissions and not given_name and namesakes[name] > 1:  # Two people's entries are not trials.
            name = os.path.normpath(path)
        trials[name] += 1
        if trials[name] > 1 and not given_name:
            warnings.append(f"{path}: counts as trial {trials[name]} of {name!r}; write NAME=PATH to keep runs apart")
        try:
            path.stat()
            fetch = _as_submission(path) if submissions else _open([path, *others], tasks, warnings)
            runs.append(Run(name, trials[name], path, fetch))
        except InputError as error:
            problems += error.problems
        except OSError as error:
            problems.append(f"{path}: {error.strerror}")
    problems += _mixed_modes(runs, tasks)
    if problems or not runs:
        raise InputError(*problems or ["no run was given"])
    return runs


def _mixed_modes(runs: Sequence[Run], tasks: Mapping[str, Task]) -> Iterator[str]:
    """GTA-Atomic's two modes score other things, so they are no trials of one run."""
    atomic = [name for name, task in tasks.items() if task.scoring == ATOMIC]
    for name in (run.name for run in runs if run.trial == 2 and atomic):
        paths = {_is_step_by_step(run, atomic): run.path for run in runs if run.name == name}
        if len(paths) > 1:
            yield f"{paths[True]}: is step by step, but {paths[False]} is end to end; name each apart with NAME=PATH"


def _is_step_by_step(run: Run, task_ids: Sequence[str]) -> bool:
    for name in task_ids:
        with suppress(CannotGrade):
            if submission := run.fetch(name):
                return bool(submission.prediction and submission.prediction.is_step_by_step)
    return False


def split_name(spec: str) -> tuple[str | None, Path]:
    """NAME=PATH, unless the whole is a path that exists, such as `runs/lr=0.1`."""
    name, equals, path = spec.partition("=")
    return (name, Path(path).expanduser()) if equals and name and not Path(spec).exists() else (None, Path(spec))


def _with_shards_together(specs: Sequence[tuple[str | None, Path]]) -> list[tuple[str | None, list[Path]]]:
    """A shell's `gta_bench_*.json` names the parts of one run, not several trials."""
    groups: dict[object, tuple[str | None, list[Path]]] = {}
    for place, (name, path) in enumerate(specs):
        shard = _SHARD.fullmatch(path.name) if path.name.startswith(_OPENCOMPASS) else None
        key = (name, path.absolute().parent, shard[1]) if shard and shard[2] else place
        groups.setdefault(key, (name, []))[1].append(path)
    return list(groups.values())


def _in_order(files: Iterable[Path]) -> list[Path]:
    """By shard number, without the draft of a file that was finished."""
    found = {path.name: (path, shard) for path in files if (shard := _SHARD.fullmatch(path.name))}
    kept = [one for name, one in found.items() if not (name.startswith("tmp_") and name[4:] in found)]
    return [path for path, _ in sorted(kept, key=lambda one: (one[1][1], int(one[1][2] or -1)))]


def _name_of(path: Path) -> str:
    path = Path(os.path.normpath(path.absolute()))
    # OpenCompass gives every model's file the same name, in a folder named for the model.
    name = path.name if path.is_dir() else path.parent.name if path.name.startswith(_OPENCOMPASS) else path.stem
    return os.fsencode(name).decode(errors="backslashreplace")


def _as_submission(path: Path) -> Fetch:
    return lambda _: read_folder(path) if path.is_dir() else Submission(files={path.name: path})


def _open(paths: Sequence[Path], tasks: Mapping[str, Task], warnings: list[str]) -> Fetch:
    path = paths[0]
    folders = _task_folders(path, tasks, warnings) if path.is_dir() else {}
    if folders:
        return lambda name: read_folder(path / folders[name]) if name in folders else None
    if path.is_dir():
        paths = _in_order(file for file in path.iterdir() if file.name.startswith(_OPENCOMPASS))
        if not paths and any(task.scoring == ATOMIC for task in tasks.values()):  # The dataset was given another name.
            paths = _in_order(path.glob("*_[0-9]*.json"))
    elif len(paths) > 1:
        paths = _in_order(paths)
    elif path.suffix.lower() != ".json":
        paths = []
    if found := read_predictions(paths, tasks, warnings):
        return found.get
    examples = ", ".join(list(tasks)[:3])
    hint = "; if it is itself one answer, add --submissions" if len(tasks) == 1 else ""
    if inner := next((one.parent for one in path.glob("*/*/") if one.name in tasks), None):
        hint = f"; did you mean {inner}?"
    raise InputError(f"{path}: matches no task; a run has a folder or a record for each task id ({examples}){hint}")


def _task_folders(run: Path, tasks: Mapping[str, Task], warnings: list[str]) -> dict[str, str]:
    """Folder names by task id. Letter case may differ, as it does after a trip through some file systems."""
    with os.scandir(run) as entries:
        names = {entry.name for entry in entries if entry.is_dir()}
    others = {name.casefold(): name for name in sorted(names - tasks.keys())}
    found = {name: name if name in names else others.pop(name.casefold(), "") for name in tasks}
    found = {name: folder for name, folder in found.items() if folder}
    # With every task answered, further folders are just the tasks of other rubrics.
    if 0 < len(found) < len(tasks) and (strays := [name for name in others.values() if not name.startswith(".")]):
        warnings.append(f"{run}: {len(strays)} of its folders match no task, such as {strays[0]!r}")
    return found
