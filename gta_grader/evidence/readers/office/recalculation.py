"""Recomputes formulas with IronCalc. Where it may be the engine that fails, LibreOffice is asked too."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from gta_grader.evidence import limits
from gta_grader.evidence.mishaps import work_folder
from gta_grader.evidence.readers.office import libreoffice
from gta_grader.evidence.readers.office.doubts import Doubts, is_error, libreoffice_lacks
from gta_grader.evidence.readers.office.package import attribute, is_true
from gta_grader.evidence.readers.office.references import cell_name
from gta_grader.evidence.readers.office.sheets import Address, Book, Formula, Position, Sheet, Value, open_book
from gta_grader.model import CannotGrade

if TYPE_CHECKING:
    from ironcalc import Model


# IronCalc holds a whole workbook in memory, at about four times the size of its XML.
_ENGINE_BYTES = 250 * limits.MEGABYTE
# An error of IronCalc's own, which it hands on to every formula that depends on the cell.
_UNCOMPUTED = "#N/IMPL!"
_COMMENTS_LINK = re.compile(rb'<Relationship [^<>]*/relationships/comments"[^<>]*/>')


def recalculate(book: Book) -> list[str]:
    """Fills in each sheet's `results`. Returns a gap for each sheet with formulas that could not be computed."""
    if not any(sheet.formulas for sheet in book.sheets):
        return []
    model = _load(book)
    results, cause = _by_libreoffice_alone(book) if model is None else _by_both(book, model)
    del model  # It holds every cell.
    uncomputed: dict[Sheet, list[Position]] = {}
    for (index, row, column), value in results:
        sheet = book.sheets[index]
        if value == _UNCOMPUTED:
            uncomputed.setdefault(sheet, []).append((row, column))
            value = _stand_in(sheet.formulas.get((row, column)))
        sheet.results.setdefault(row, {})[column] = value
    return [
        f"{len(cells):,} of the formulas on {sheet.name}, from {cell_name(*min(cells))}, were not computed: {cause}"
        for sheet, cells in uncomputed.items()
    ]


def _stand_in(formula: Formula | None) -> Value:
    if formula is None:
        return None
    return f"={formula.text}" if formula.stored in (None, "", 0) or is_error(formula.stored) else formula.stored


def _load(book: Book) -> "Model | None":
    import ironcalc

    if sum(book.package.size(sheet.part) for sheet in book.sheets if sheet.part) > _ENGINE_BYTES:
        return None
    if is_true(attribute(book.root, "{*}calcPr", "iterate")):  # Circular on purpose.
        return None
    try:
        with _without_comments(book) as path:
            model = ironcalc.load_from_xlsx(str(path))
        if [sheet["name"] for sheet in model.get_worksheets_properties()] != [sheet.name for sheet in book.sheets]:
            return None
        for index, sheet in enumerate(book.sheets):
            for position in sheet.blanks:
                model.clear_cell_contents(index, *position)
        model.evaluate()
    except BaseException as fault:  # A Rust panic is not an Exception.
        if isinstance(fault, KeyboardInterrupt):
            raise
        return None
    return model


@contextmanager
def _without_comments(book: Book) -> Iterator[Path]:
    """IronCalc refuses a workbook that names its comments by an absolute path, as openpyxl does.

    Nor can it open a path that is not UTF-8.
    """
    package = book.package
    if str(book.path).isprintable() and not any(package.related(sheet.part, "comments") for sheet in book.sheets):
        yield book.path
        return
    with work_folder() as folder:
        with ZipFile(path := folder / "book.xlsx", "w") as copy:
            for name in package.archive.namelist():
                data = package.archive.read(name)
                copy.writestr(name, _COMMENTS_LINK.sub(b"", data) if name.endswith(".rels") else data)
        yield path


def _addresses(book: Book) -> Iterator[Address]:
    for index, sheet in enumerate(book.sheets):
        yield from ((index, *position) for position in sheet.formulas)
        for area in sheet.arrays:
            spilled = product([index], range(area.top, area.bottom + 1), range(area.left, area.right + 1))
            yield from (address for address in spilled if address[1:] not in sheet.formulas)


def _by_both(book: Book, model: "Model") -> tuple[Iterator[tuple[Address, Value]], str]:
    doubts = Doubts(book, model)
    doubtful = list(filter(doubts.applies, _addresses(book)))
    cause = "they use a function or a link that needs Excel"
    try:
        second = _by_libreoffice(book) if doubtful else {}
    except CannotGrade as fault:
        second, cause = dict.fromkeys(doubtful, _UNCOMPUTED), str(fault)
    settled = {address: second[address] for address in doubtful if not is_error(second[address])}
    _settle(model, settled)
    # What failed only for want of those values is now right. LibreOffice's errors stand, unless it lacked a function.
    failed = {at: second[at] for at in doubtful if at not in settled and doubts.applies(at)}
    any_lacking = _UNCOMPUTED in second.values()
    for address in list(failed):
        formula = book.sheets[address[0]].formulas.get(address[1:])
        if formula and doubts.is_beyond_engine(formula.text):
            if any_lacking or doubts.needs_excel(formula.text):
                failed[address] = _UNCOMPUTED
        elif failed[address] != _UNCOMPUTED:
            del failed[address]  # It keeps its formula, since it may inherit its error from an uncomputed cell.
    _settle(model, failed)
    settled |= failed
    values = [_as_excel(settled[at] if at in settled else model.get_cell_value(*at)) for at in _addresses(book)]
    return zip(_addresses(book), values, strict=True), cause


def _settle(model: "Model", values: dict[Address, Value]) -> None:
    """Puts values in the place of formulas, and recomputes what depends on them."""
    from ironcalc import WorkbookError

    for address, value in values.items():
        with suppress(WorkbookError):  # Part of an array cannot be set.
            if isinstance(value, bool):
                model.update_cell_with_bool(*address, value)
            elif isinstance(value, float):
                model.update_cell_with_number(*address, value)
            elif is_error(value):
                model.set_user_input(*address, str(value))
            else:
                model.update_cell_with_text(*address, str(value or ""))
    if values:
        model.evaluate()


def _by_libreoffice_alone(book: Book) -> tuple[Iterator[tuple[Address, Value]], str]:
    try:
        values, cause = _by_libreoffice(book), "LibreOffice lacks a function or a link that they use"
    except CannotGrade as fault:
        values, cause = {}, str(fault)
    # Which cells depend on one that failed is not known, so any error may be its doing.
    any_failed = _UNCOMPUTED in values.values()
    found = ((address, values.get(address, _UNCOMPUTED)) for address in _addresses(book))
    return ((address, _UNCOMPUTED if any_failed and is_error(value) else value) for address, value in found), cause


def _by_libreoffice(book: Book) -> dict[Address, Value]:
    values: dict[Address, Value] = dict.fromkeys(_addresses(book))
    with (
        libreoffice.converted(book.path, "xlsx", "xlsx", "computing these formulas") as path,
        open_book(path) as computed,
    ):
        values.update(entry for entry in _stored_values(computed) if entry[0] in values)
    return values


def _stored_values(computed: Book) -> Iterator[tuple[Address, Value]]:
    for index, sheet in enumerate(computed.sheets):
        for row, cells in sheet.stored_rows():
            for column, (_, value) in cells.items():
                formula = sheet.formulas.get((row, column))
                yield (index, row, column), _UNCOMPUTED if formula and libreoffice_lacks(formula.text) else value


def _as_excel(value: Value) -> Value:
    """Excel has no codes of its own for a formula that is malformed or circular."""
    return {"#ERROR!": "#NAME?", "#CIRC!": "#REF!"}.get(value, value) if isinstance(value, str) else value
