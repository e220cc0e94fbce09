"""Each instance of a task folder becomes a task, with a leaf for each field that it may have."""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gta_grader.evidence.records import read_text
from gta_grader.model import InputError, Task
from gta_grader.model.forms.fields import is_scored_by_markup
from gta_grader.model.forms.scoring import NOT_FIELDS, is_blank
from gta_grader.model.forms.state import FIELD, SCORING, UNKNOWN
from gta_grader.runtime.store import key_of
from gta_grader.suites.suite import Suite
from gta_grader.suites.turking.batch import Instance, files_of, fill, has_answers, is_one_hot, read_batch

if TYPE_CHECKING:
    from gta_grader.suites.turking.markup import Markup

_SPLITS = {
    "evaluation_tasks_easy.txt": "test_easy",
    "evaluation_tasks_hard.txt": "test_hard",
    "subjective_evaluation_tasks.txt": "subjective_test",
}
_TRAIN = "train"
_EXAMPLES_A_TASK = 51
# A browser never sends a comma in a number; a spreadsheet wrote it. Before three digits it may mark thousands.
_DECIMAL_COMMA = re.compile(r"^(-?\d+),(?!\d{3}$)(\d+)$")


def task_folders(path: Path) -> list[Path]:
    """`path` itself if it is one, or else those below it."""
    found = []
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(name for name in inner if not name.startswith(".") and name != "node_modules")
        files = any(name.lower().startswith("batch") for name in names) and files_of(Path(folder))
        # Files of these names may also be the inputs of a rubric. Alone in a folder, they are worth an error.
        if files and (has_answers(files[1]) or (Path(folder) == path and len(names) == 2)):
            found.append(Path(folder))
            inner.clear()
    return found


def is_split(path: Path) -> bool:
    return path.suffix == ".txt" and path.absolute().parent.name == "splits"


def read_split(path: Path, suite: Suite) -> None:
    """The tasks that a split names. The benchmark keeps them in `tasks/`, beside `data/splits/`."""
    above = path.resolve().parents
    if not (home := next((one / "tasks" for one in above[1:3] if (one / "tasks").is_dir()), None)):
        raise InputError(f"{path}: there is no folder `tasks` beside this split's")
    for name in _names(path):
        if (home / name).is_dir():
            read_task_folder(home / name, suite)
        else:
            suite.warnings.append(f"{path}: {name!r} is not in {home}, and is left out")


def _split_of(folder: Path) -> str | None:
    """None for a folder that is not part of the benchmark."""
    home = folder.resolve().parent.parent
    files = [
        file for splits in ("splits", "data/splits") for name in _SPLITS if (file := home / splits / name).is_file()
    ]
    return next(
        (_SPLITS[file.name] for file in files if folder.resolve().name in _names(file)), _TRAIN if files else None
    )


def _names(split: Path) -> list[str]:
    return [line.strip() for line in read_text(split).splitlines() if line.strip()]


def read_task_folder(folder: Path, suite: Suite, most: int | None = None) -> None:
    from gta_grader.suites.turking.markup import CONTROL, read_markup

    try:
        batch, template, instances = read_batch(folder)
    except InputError as error:
        suite.problems += error.problems
        return
    name, split = folder.resolve().name, _split_of(folder)
    # One parse serves all the instances, except where a cell brings controls of its own.
    markup_of = lru_cache(maxsize=1)(read_markup)
    count = len(suite.tasks)
    for number, instance in enumerate(instances[:most]):
        page = fill(template, {column: cell for column, cell in instance.inputs.items() if CONTROL.search(cell)})
        leaves = [
            {"id": check["name"], "requirement": f"{check['name']} agrees with the annotators.", "check": check}
            for check in _checks(instance, markup_of(page))
        ]
        if leaves:
            tags = [name, split] if split else [name]
            # The goal names the page by its content, so that work on an edited page is done again.
            mark = key_of(fill(template, instance.inputs), *instance.answers).hex()[:8]
            goal = f"Fill in the form on the web page, as its instructions ask. (Page {mark}.)"
            task = {"id": f"{name}-{number}", "goal": goal, "tags": tags, "scoring": SCORING, "checkpoints": leaves}
            suite.add(task, folder, lambda _: str(batch))
    if len(suite.tasks) == count:
        suite.warnings.append(f"{folder}: left out, since its answers are all in hidden fields")


def _checks(instance: Instance, markup: "Markup") -> list[dict[str, Any]]:
    """Only a browser can tell that scripts bring nothing to score. Until one has, missing work must still count."""
    checks = list(_as_in_markup(instance, markup))
    if markup.has_scripts and not any(map(is_scored_by_markup, checks)):
        for check in checks:
            if not all(map(is_blank, check["answers"])):
                check.update(kind=check.get("kind", UNKNOWN), shown=True)
    return checks


def _as_in_markup(instance: Instance, markup: "Markup") -> Iterator[dict[str, Any]]:
    fields = {fill(name, instance.inputs): field for name, field in markup.fields.items()}
    for name, answers in instance.answers.items():
        check: dict[str, Any] = {"type": FIELD, "name": name, "answers": answers}
        if (field := fields.get(name)) is None:
            if not is_one_hot(name, answers):
                guess = {"kind": markup.scripted, "shown": any(answers)}
                yield check | guess if markup.scripted else check
        elif field.kind not in NOT_FIELDS:
            if field.kind in ("range", "number"):
                check["answers"] = [_DECIMAL_COMMA.sub(r"\1.\2", one) for one in answers]
            initial = fill(field.initial, instance.inputs) if isinstance(field.initial, str) else field.initial
            yield check | {"kind": field.kind, "initial": initial, "shown": field.shown}


def page_of(task: Task) -> str:
    """The template with the inputs of the task's instance. No answer is in it."""
    _, template, instances = read_batch(task.folder)
    return fill(template, instances[int(task.id.rpartition("-")[2])].inputs)


def examples_for(task: Task) -> Iterator[Task]:
    """Instances to learn from: one of each other `train` task in turn or, if there are none, the task's other ones."""
    own = task.folder.resolve()
    train = [folder for folder in _train_folders(own.parent) if folder != own] if len(task.tags) > 1 else []
    for number in range(_EXAMPLES_A_TASK):
        for folder in train or [own]:
            yield from (one for one in _first_instances(folder)[number : number + 1] if one.id != task.id)


@cache
def _train_folders(home: Path) -> list[Path]:
    return [folder for folder in task_folders(home) if _split_of(folder) == _TRAIN]


@cache
def _first_instances(folder: Path) -> list[Task]:
    suite = Suite()
    read_task_folder(folder, suite, _EXAMPLES_A_TASK)
    return list(suite.tasks.values())
