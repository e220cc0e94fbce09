"""Reads the user's own verdicts from JSONL or CSV."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gta_grader.evidence.delimited import read_rows
from gta_grader.evidence.records import Record, column_key, read_text, records_of
from gta_grader.model import InputError
from gta_grader.runtime.secrets import redact
from gta_grader.suites.data_file import JSON_LINES

_COLUMNS = ("task", "checkpoint", "label")
_MEANINGS = dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "y", "pass", "passed", "met"), True) | dict.fromkeys(
    ("0", "0.0", "0,0", "false", "no", "n", "fail", "failed", "unmet", "not met"), False
)
# Spreadsheets and data frames write 2 as 2.0.
_TRIAL = re.compile(r"0*([1-9][0-9]{0,8})(?:[.,]0+)?")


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
    if re.match(r"\s*\[\s*\{", text):
        records = [(f"{path} item {record.row}", record) for record in _listed_records(text, path)]
    elif text.lstrip().startswith("{") or path.suffix.lower() in JSON_LINES:
        records = [(f"{path}:{record.row}", record) for record in _json_records(text, path)]
    else:
        records = [(f"{path} row {record.row}", record) for record in records_of(read_rows(text), _COLUMNS, str(path))]
    labels, problems = [], []
    for where, record in records:
        task, checkpoint, said, trial = map(record.get, (*_COLUMNS, "trial"))
        whole = _TRIAL.fullmatch(trial)
        if not said:
            continue
        if not task or not checkpoint:
            problems.append(f"{where}: a label needs a task and a checkpoint")
        elif column_key(said) not in _MEANINGS:
            problems.append(f"{where}: the label {said!r} is not one of 1 or 0, yes or no, true or false, pass or fail")
        elif trial and not whole:
            problems.append(f"{where}: the trial {trial!r} is not a whole number from 1")
        else:
            run, met = record.get("run") or None, _MEANINGS[column_key(said)]
            note, work = redact(record.get("note")), record.get("work") or None
            labels.append(Label(where, run, int(whole[1]) if whole else None, task, checkpoint, met, note, work))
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
            unknown = f", and not {run!r}" if run else ""
            problems.append(f"{label.where}: give the label's run, one of {', '.join(trials)}{unknown}")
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
                yield _record(number, json.loads(line))
            except (ValueError, AttributeError, RecursionError):
                raise InputError(f"{path}:{number}: each line must be one JSON object") from None


def _listed_records(text: str, path: Path) -> list[Record]:
    try:
        return [_record(number, item) for number, item in enumerate(json.loads(text), start=1)]
    except (ValueError, AttributeError, RecursionError):
        raise InputError(f"{path}: is not a valid JSON list of objects") from None


def _record(number: int, cells: dict[str, object]) -> Record:
    return Record(number, {column_key(key): str(value).strip() for key, value in cells.items() if value is not None})
