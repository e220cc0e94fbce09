"""A template and its batch file, in which each row is one annotator's work on one instance."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gta_grader.evidence.delimited import iterate_rows
from gta_grader.evidence.records import read_text
from gta_grader.model import InputError

_ANSWER = re.compile(r"answer\.(.+)", re.IGNORECASE)
_INPUT = re.compile(r"input\.(.+)", re.IGNORECASE)
# The header tells the separator for certain, where cells full of markup and scripts would mislead a guess.
_SEPARATOR = re.compile(r'([,;\t|]) *"?answer\.', re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{([^{}]+)\}")
_NAME = re.compile(r"""\bname=["']([^"']+)""")
# The platform's own fields, and a timer.
_NOT_ANSWERS = ("csrfmiddlewaretoken", "worker_ip", "ee", "submit")
_HEADER_BYTES = 200_000


class Instance(NamedTuple):
    inputs: Mapping[str, str]
    # By field name: a cell for each annotator.
    answers: Mapping[str, list[str]]


class Batch(NamedTuple):
    path: Path
    template: str
    instances: Sequence[Instance]


def files_of(folder: Path) -> tuple[Path, Path] | None:
    """The template and the batch file, if this is a task folder. MTurk names its file `Batch_1_batch_results.csv`."""
    files = {path.name.lower(): path for path in folder.iterdir()}
    pages = [name for name in files if name.endswith((".html", ".htm"))]
    batches = [name for name in files if name.startswith("batch") and name.endswith(".csv")]
    if "template.html" in pages and "batch.csv" in batches:
        return files["template.html"], files["batch.csv"]
    if len(pages) == len(batches) == 1 and batches[0].endswith("batch_results.csv"):
        return files[pages[0]], files[batches[0]]
    return None


def has_answers(batch: Path) -> bool:
    with batch.open("rb") as file:
        return b"answer." in file.read(_HEADER_BYTES).replace(b"\0", b"").lower()


def fill(text: str, inputs: Mapping[str, str]) -> str:
    """Cells go in unescaped, since they carry markup. An unknown `${x}` belongs to a script."""
    return _VARIABLE.sub(lambda found: inputs.get(found[1], found[0]), text)


def read_batch(folder: Path) -> Batch:
    if not (files := files_of(folder)):
        raise InputError(f"{folder}: holds no template.html and batch.csv")
    return _read(*files, tuple((status.st_mtime_ns, status.st_size) for status in map(Path.stat, files)))


# `version` keys the cache. A run asks for the instances of one folder after another.
@lru_cache(maxsize=4)
def _read(template: Path, batch: Path, version: object) -> Batch:
    header, rows = _table(batch)
    answers = {found[1]: place for place, name in enumerate(header) if (found := _ANSWER.fullmatch(name))}
    inputs = {name: place for place, name in enumerate(header) if not _ANSWER.fullmatch(name)}
    # As MTurk hands it out, the file also has columns that differ with each worker.
    if is_raw := "AssignmentId" in inputs and any(map(_INPUT.fullmatch, inputs)):
        if (status := inputs.get("AssignmentStatus")) is not None:
            rows = [row for row in rows if row[status] != "Rejected"]
        inputs = {found[1]: place for name, place in inputs.items() if (found := _INPUT.fullmatch(name))}
    groups: dict[tuple[str, ...], list[list[str]]] = {}
    for row in rows:
        groups.setdefault(tuple(row[place] for place in inputs.values()), []).append(row)
    if not groups:
        raise InputError(f"{batch}: no rows below the header")
    instances = []
    for cells, group in groups.items():
        given = {name: [row[place] for row in group] for name, place in answers.items() if name not in _NOT_ANSWERS}
        instances.append(Instance(dict(zip(inputs, cells, strict=True)), _joined(given) if is_raw else given))
    markup = read_text(template)
    _refuse_other_case(batch, inputs, _VARIABLE.findall(markup))
    _refuse_other_case(batch, answers, _NAME.findall(markup))
    return Batch(batch, markup, instances)


def _refuse_other_case(batch: Path, columns: Collection[str], names: Sequence[str]) -> None:
    """Guessing is not safe: a script's `${title}` must not take the column `Title`."""
    spelled = {name.casefold(): name for name in names}
    if set(names).isdisjoint(columns) and (column := next((one for one in columns if one.casefold() in spelled), None)):
        raise InputError(f"{batch}: has {column!r} where the template has {spelled[column.casefold()]!r}; case counts")


def _table(path: Path) -> tuple[list[str], list[list[str]]]:
    text = read_text(path)
    if (separator := _SEPARATOR.search(text)) and not text.lstrip('\ufeff"').lower().startswith("sep="):
        text = f"sep={separator[1]}\n{text}"
    header: list[str] = []
    rows = []
    for number, row in enumerate(iterate_rows(text), start=1):
        if not header:
            names = [cell.strip() for cell in row]
            header = names if any(map(_ANSWER.fullmatch, names)) else []
        elif any(row[len(header) :]):
            raise InputError(f"{path} row {number}: more cells than columns; put a value with the separator in quotes")
        elif any(map(str.strip, row)) and row != header:
            rows.append(row + [""] * (len(header) - len(row)))
    if not header:
        raise InputError(f"{path}: no column is named Answer.<field>, so there are no answers to compare with")
    return header, rows


def is_one_hot(name: str, cells: Sequence[str]) -> bool:
    """A crowd form reports each option of `q` in a column `q.option`."""
    return "." in name and any(cells) and all(cell.lower() in ("true", "false", "") for cell in cells)


def _joined(answers: dict[str, list[str]]) -> dict[str, list[str]]:
    joined: dict[str, list[str]] = {}
    for name, cells in answers.items():
        field, _, option = name.partition(".")
        if is_one_hot(name, cells) and field not in answers:
            so_far = joined.get(field, [""] * len(cells))
            joined[field] = [
                f"{chosen}|{option}".lstrip("|") if cell.lower() == "true" else chosen
                for chosen, cell in zip(so_far, cells, strict=True)
            ]
    return answers | joined
