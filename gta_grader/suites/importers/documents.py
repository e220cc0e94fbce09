"""Rubrics that are documents and not data: PinchBench's tasks, and checklists in CSV, XLSX or Markdown."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from enum import IntEnum, auto
from pathlib import Path
from statistics import median

from gta_grader.evidence import Library, Table, open_files
from gta_grader.evidence.delimited import read_rows
from gta_grader.evidence.readers.office.references import cell_name
from gta_grader.evidence.records import read_text
from gta_grader.model import BrokenDeliverable, CannotGrade, InputError
from gta_grader.model.task import MAX_DEPTH
from gta_grader.suites.importers import pinchbench
from gta_grader.suites.importers.checklist import UNITS, Checklist, add_checklists
from gta_grader.suites.importers.checklist_columns import Header, find_header
from gta_grader.suites.importers.checklist_markdown import has_boxes, read_markdown
from gta_grader.suites.importers.checklist_table import read_table
from gta_grader.suites.suite import Suite

_MARKDOWN = (".md", ".markdown")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SAYS_CHECKLIST = re.compile(r"check.?list|rubric|criteria", re.IGNORECASE)
_CRITERIA_COLUMN = re.compile(r"\| *\**(?:criteri|requirement|checkpoint)", re.IGNORECASE)
_STATED_POINTS = re.compile(r"\d ?(?:points?|pts?)\b|\| *(?:points|weight)", re.IGNORECASE)
_SENTENCE_WORDS = 3
_MOST_UNNAMED_BYTES = 200_000


class Look(IntEnum):
    """What a file that was found in a folder seems to be, the surest first."""

    BENCHMARK = auto()
    CHECKLIST = auto()
    # It has the form of one, but so has a list of chores.
    PERHAPS_A_CHECKLIST = auto()
    # Descriptions with a weight or a score may be goods or reviews.
    PERHAPS_DATA = auto()
    OTHER = auto()


def read(path: Path, suite: Suite, name: str = "") -> None:
    """`name` is for a checklist that gives no task id; by default it is the file's. Raises InputError."""
    suite.sources.add(path)
    try:
        _read(path, suite, name or path.stem)
    except RecursionError:
        raise InputError(f"{path}: the criteria are nested past the limit of {MAX_DEPTH} levels") from None


def _read(path: Path, suite: Suite, name: str) -> None:
    if path.suffix.lower() not in _MARKDOWN:
        add_checklists(_from_tables(path), name, path.parent, suite)
    elif pinchbench.recognises(text := read_text(path)):
        pinchbench.read(path, text, suite)
    elif checklists := read_markdown(text, path):
        add_checklists(checklists, name, path.parent, suite)
    else:
        raise InputError(f"{path}: holds no checklist; write each criterion as a bullet, a `- [ ]` box or a table row")


def read_among(paths: Sequence[Path], suite: Suite, homes: Collection[Path]) -> None:
    """Reads those of a folder's documents that are rubrics. The surer the others are, the less doubt is allowed.

    `homes` are the folders in which rubrics of other formats were found, with the top one.
    """
    looks = {path: _look_of(path) for path in paths if _is_worth_opening(path, homes)}
    stems = Counter(path.stem for path, look in looks.items() if look is not Look.OTHER)
    surest = Look.BENCHMARK if homes else min(looks.values(), default=Look.OTHER)
    allowed = Look.CHECKLIST if surest is Look.BENCHMARK else max(surest, Look.PERHAPS_A_CHECKLIST)
    for path, look in looks.items():
        if look is Look.OTHER:
            continue
        if look > allowed:
            suite.warnings.append(f"{path}: passed over; if it is a rubric, put 'checklist' in its name")
            continue
        try:
            # As in `essay/rubric.md` and `slides/rubric.md`.
            read(path, suite, path.resolve().parent.name if stems[path.stem] > 1 else "")
        except InputError as error:
            suite.problems += error.problems


def _is_worth_opening(path: Path, homes: Collection[Path]) -> bool:
    """Data that lies beside rubrics must not slow every start."""
    if not homes or _SAYS_CHECKLIST.search(path.stem):
        return True
    return path.stat().st_size <= _MOST_UNNAMED_BYTES and (
        path.suffix.lower() not in _WORKBOOKS or path.parent in homes
    )


def _look_of(path: Path) -> Look:
    is_named = bool(_SAYS_CHECKLIST.search(path.stem))
    try:
        if path.suffix.lower() in _MARKDOWN:
            look = _look_of_markdown(read_text(path))
        else:
            looks = [_look_of_table(table.rows, header) for table, header in _tables(path) if header]
            look = min(looks, default=Look.OTHER)
    except InputError:
        look = Look.OTHER
    return Look.CHECKLIST if is_named and look is not Look.BENCHMARK and _is_believable(path, look) else look


def _is_believable(path: Path, look: Look) -> bool:
    """`rubric.csv` is a checklist even if it is faulty, but `rubric_scores.csv` only if it looks like one."""
    return look is not Look.OTHER or bool(_SAYS_CHECKLIST.fullmatch(re.split(r"[-_. ]", path.stem)[-1]))


def _look_of_markdown(text: str) -> Look:
    if pinchbench.recognises(text):
        return Look.BENCHMARK
    has_points = bool(_STATED_POINTS.search(text))
    if has_boxes(text) or _CRITERIA_COLUMN.search(text):
        return Look.CHECKLIST if has_points else Look.PERHAPS_A_CHECKLIST
    title = text.lstrip().partition("\n")[0]
    is_list = re.search(r"(?m)^ *(?:[-*+]|\d+[.)]) ", text) and (has_points or _SAYS_CHECKLIST.search(title))
    return Look.PERHAPS_A_CHECKLIST if is_list else Look.OTHER


def _look_of_table(rows: Sequence[Sequence[str]], header: Header) -> Look:
    has_points = "points" in header.columns
    if header.is_of_results:
        return Look.OTHER
    if header.names_criteria:
        return Look.CHECKLIST if has_points else Look.PERHAPS_A_CHECKLIST
    column = header.columns.get("description", header.columns.get("item", 0))
    words = [len(row[column].split()) for row in rows[header.row + 1 :] if column < len(row) and row[column].strip()]
    if not has_points or not words or median(words) < _SENTENCE_WORDS:
        return Look.OTHER
    is_in_points = re.search(UNITS, header.names[header.columns["points"]], re.IGNORECASE)
    return Look.PERHAPS_A_CHECKLIST if is_in_points else Look.PERHAPS_DATA


def _from_tables(path: Path) -> list[Checklist]:
    tables = [(table, header) for table, header in _tables(path) if any(map(any, table.rows))]
    usable = [(table, header) for table, header in tables if header]
    # Beside a sheet that is surely a checklist, a list of items is its data.
    usable = [
        (table, header) for table, header in usable if _look_of_table(table.rows, header) is not Look.OTHER
    ] or usable
    if not usable:
        raise InputError(f"{path}: no row names a column of criteria, such as Criterion, Requirement or Item")
    checklists = []
    for table, header in usable:
        sheet = f"{path}, sheet {table.place}" if table.place else str(path)
        for checklist in read_table(_exact(table, header), header, lambda row: f"{sheet} row {row + 1}"):  # noqa: B023
            checklist.name = checklist.name or (table.place if len(usable) > 1 else "")
            checklists.append(checklist)
    used = {table.place for table, _ in usable}
    checklists[0].omitted += [f"the sheet {table.place!r}" for table, _ in tables if table.place not in used]
    return checklists


def _tables(path: Path) -> Iterator[tuple[Table, Header | None]]:
    tables = _sheets(path) if path.suffix.lower() in _WORKBOOKS else [Table("", read_rows(read_text(path)))]
    return ((table, find_header(table.rows)) for table in tables)


def _sheets(path: Path) -> list[Table]:
    try:
        path.stat()
        with closing(Library()) as library:
            tables = open_files({path.name: path}, library)[0].tables()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (BrokenDeliverable, CannotGrade) as fault:
        raise InputError(f"{path}: {fault}") from None
    for table in tables:  # A sheet's rows end at their last filled cell.
        width = max(map(len, table.rows), default=0)
        for row in table.rows:
            row += [""] * (width - len(row))
    return tables


def _exact(table: Table, header: Header) -> list[list[str]]:
    """The rows, with a sheet's points as they are and not as they are rounded for display."""
    if (column := header.columns.get("points")) is not None:
        for number, row in enumerate(table.rows, start=1):
            if (value := table.numbers.get(cell_name(number, column + 1))) is not None:
                row[column] = f"{value * (100 if '%' in row[column] else 1):.12e}"
    return table.rows
