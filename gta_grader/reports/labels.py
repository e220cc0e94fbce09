"""Reads the user's own verdicts from JSONL or CSV."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gta_grader.evidence.delimited import read_rows
from gta_grader.evidence.records import Record, column_key, read_text, records_of
from gta_grader.model import InputError
from gta_grader.runtime.secrets import redact

_COLUMNS = ("task", "checkpoint", "label")
_MEANINGS = dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "y", "pass", "passed", "met"), True) | dict.fromkeys(
    ("0", "0.0", "0,0", "false", "no", "n", "fail", "failed", "unmet", "not met"), False
)


class Label(NamedTuple):
    """`met` says whether the leaf's requirement holds; for a penalty, that the work has the fault."""

    where: str
    run: str | None
    trial: int | None
    task: str
    checkpoint: str
    met: bool
    note: str = ""
    work: str | None = None


def read_labels(path: Path) -> list[Label]:
    """A row with a blank label is not labelled yet. Raises InputError with every problem."""
    text = read_text(path)
    if text.lstrip().startswith("{"):
        records = [(f"{path}:{record.row}", record) for record in _json_records(text, path)]
    else:
        records = [(f"{path} row {record.row}", record) for record in records_of(read_rows(text), _COLUMNS, str(path))]
    labels, problems = [], []
    for where, record in records:
        task, checkpoint, said, trial = map(record.get, (*_COLUMNS, "trial"))
        if not said:
            continue
        if not task or not checkpoint:
            problems.append(f"{where}: a label needs a task and a checkpoint")
        elif column_key(said) not in _MEANINGS:
            problems.append(f"{where}: the label {said!r} is not one of 1 or 0, yes or no, true or false, pass or fail")
        elif trial and not trial.isdecimal():
            problems.append(f"{where}: the trial {trial!r} is not a whole number")
        else:
            run, met = record.get("run") or None, _MEANINGS[column_key(said)]
            note, work = redact(record.get("note")), record.get("work") or None
            labels.append(Label(where, run, int(trial) if trial else None, task, checkpoint, met, note, work))
    if problems or not labels:
        raise InputError(*problems or [f"{path}: holds no label; each needs {', '.join(_COLUMNS)}"])
    return labels


def by_leaf(labels: Sequence[Label], trials: Mapping[str, int]) -> dict[tuple[str, int, str, str], Label]:
    """By run, trial, task and checkpoint. `trials` says how many each run has."""
    found: dict[tuple[str, int, str, str], Label] = {}
    problems = []
    for label in labels:
        run = label.run or (next(iter(trials)) if len(trials) == 1 else "")
        if run not in trials:
            problems.append(f"{label.where}: give the label's run, one of {', '.join(trials)}")
        elif label.trial is None and trials[run] > 1:
            problems.append(f"{label.where}: give the label's trial, since {run} has several")
        elif (label.trial or 1) > trials[run]:
            problems.append(f"{label.where}: {run} has no trial {label.trial}")
        elif (first := found.setdefault((run, label.trial or 1, label.task, label.checkpoint), label)).met != label.met:
            problems.append(f"{label.where}: contradicts the label at {first.where}")
    if problems:
        raise InputError(*problems)
    return found


def _json_records(text: str, path: Path) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                cells = {column_key(key): value for key, value in json.loads(line).items() if value is not None}
            except (ValueError, AttributeError, RecursionError):
                raise InputError(f"{path}:{number}: each line must be one JSON object") from None
            yield Record(number, {key: str(value).strip() for key, value in cells.items()})
