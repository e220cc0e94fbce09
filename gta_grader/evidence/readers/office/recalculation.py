"""Recomputes formulas with IronCalc. Where it may be the engine that fails, LibreOffice is asked too."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, TypeAlias

from gta_grader.evidence import limits
from gta_grader.evidence.readers.office import libreoffice
from gta_grader.evidence.readers.office.package import attribute, is_true
from gta_grader.evidence.readers.office.references import QUOTED, SHEET, cell_name, sheet_and_area
from gta_grader.evidence.readers.office.sheets import Book, Formula, Position, Sheet, Value, open_book
from gta_grader.model import BrokenDeliverable, CannotGrade

if TYPE_CHECKING:
    from ironcalc import Model

# A sheet's index, a row and a column.
Address: TypeAlias = tuple[int, int, int]

# IronCalc holds the XML of a sheet in some 20 times its size.
_ENGINE_BYTES = 12 * limits.MEGABYTE
# An error of IronCalc's own, which it hands on to every formula that depends on the cell.
_UNCOMPUTED = "#N/IMPL!"
_ERROR = re.compile(r"#(?:NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|N/A|SPILL!|CALC!|CIRC!|ERROR!|N/IMPL!)|Err:\d+")
_LITERALS = re.compile(rf"{QUOTED}|'(?:[^']|'')*'")
_FUNCTION = re.compile(r"([A-Za-z_][\w.]*)\(")
_OPERAND = re.compile(rf"{QUOTED}|#[A-Z/0]+[!?]?|(?:{SHEET}!)?[\w.$]+(?::[\w.$]+)?\(?")
# An operator with nothing to work on.
_MALFORMED = re.compile(r"[(,=*/^&+-]\s*[=*/^&]|[=*/^&+<>-]\s*(?:[),]|$)")
_COMMON = re.compile(r"SUM|AVERAGE|MIN|MAX|COUNTA?|IF|AND|OR|NOT|ROUND(?:UP|DOWN)?|ABS|INT", re.IGNORECASE)
# Excel's older functions that need the outside world. Its newer ones are stored with a prefix, such as _xlfn.
_CONNECTED = re.compile(r"_xl|CUBE|RTD$|GETPIVOTDATA$")


def recalculate(book: Book) -> list[str]:
    """Fills in each sheet's `results`. Returns a gap for each sheet with formulas that could not be computed."""
    if not any(sheet.formulas for sheet in book.sheets):
        return []
    model = _load(book)
    results, cause = _by_libreoffice_alone(book) if model is None else _by_both(book, model)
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
    return f"={formula.text}" if formula.stored in (None, "", 0) or _is_error(formula.stored) else formula.stored


def _load(book: Book) -> "Model | None":
    import ironcalc

    if sum(book.package.size(sheet.part) for sheet in book.sheets if sheet.part) > _ENGINE_BYTES:
        return None
    if is_true(attribute(book.root, "{*}calcPr", "iterate")):  # Circular on purpose.
        return None
    try:
        model = ironcalc.load_from_xlsx(str(book.path))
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


def _addresses(book: Book) -> Iterator[Address]:
    for index, sheet in enumerate(book.sheets):
        yield from ((index, *position) for position in sheet.formulas)
        for area in sheet.arrays:
            spilled = product([index], range(area.top, area.bottom + 1), range(area.left, area.right + 1))
            yield from (address for address in spilled if address[1:] not in sheet.formulas)


def _by_both(book: Book, model: "Model") -> tuple[Iterator[tuple[Address, Value]], str]:
    doubtful = [address for address in _addresses(book) if _is_doubtful(book, model, address)]
    cause = "they use a function or a link that only Excel can follow"
    try:
        second = _by_libreoffice(book) if doubtful else {}
    except CannotGrade as fault:
        second, cause = {}, str(fault)
    settled: dict[Address, Value] = {}
    for address in doubtful:
        formula = book.sheets[address[0]].formulas.get(address[1:])
        value = second.get(address, _UNCOMPUTED)
        if formula and _needs_excel(book, formula.text, value):
            value = _UNCOMPUTED
        # A cell in which both fail keeps its formula: it may only have inherited the error.
        if value == _UNCOMPUTED or not _is_error(value) or (formula and _foreign_functions(formula.text)):
            settled[address] = value
            with suppress(Exception):  # Part of an array cannot be set.
                _set(model, address, value)
    if settled:
        model.evaluate()
    values = ((at, settled[at] if at in settled else _as_excel(model.get_cell_value(*at))) for at in _addresses(book))
    return values, cause


def _by_libreoffice_alone(book: Book) -> tuple[Iterator[tuple[Address, Value]], str]:
    try:
        values, cause = _by_libreoffice(book), "LibreOffice lacks a function or a link that they use"
    except CannotGrade as fault:
        values, cause = {}, str(fault)
    # Which cells depend on one that failed is not known, so any error may be its doing.
    any_failed = _UNCOMPUTED in values.values()
    found = ((address, values.get(address, _UNCOMPUTED)) for address in _addresses(book))
    return ((address, _UNCOMPUTED if any_failed and _is_error(value) else value) for address, value in found), cause


def _by_libreoffice(book: Book) -> dict[Address, Value]:
    values: dict[Address, Value] = dict.fromkeys(_addresses(book))
    with libreoffice.converted(book.path, "xlsx", "xlsx", "computing these formulas") as path:
        try:
            with open_book(path) as computed:
                for index, sheet in enumerate(computed.sheets):
                    for row, cells in sheet.stored_rows():
                        for column, (_, value) in cells.items():
                            if (index, row, column) in values:
                                is_lacking = _libreoffice_lacks(sheet.formulas.get((row, column)))
                                values[index, row, column] = _UNCOMPUTED if is_lacking else value
        except BrokenDeliverable as fault:
            raise CannotGrade(f"LibreOffice's copy could not be read: {fault}") from fault
    return values


def _libreoffice_lacks(formula: Formula | None) -> bool:
    """It writes a function that it does not know in lower case."""
    if formula is None:
        return False
    unknown = [name for name in _functions(formula.text) if name.islower()]
    return _links_out(formula.text) or any(_CONNECTED.match(name) or _engine_has(name) for name in unknown)


def _needs_excel(book: Book, formula: str, by_libreoffice: Value) -> bool:
    """A function that neither engine knows is the author's slip, unless it is Excel's own or may be a macro's."""
    has_macros = bool(book.package.related(book.package.main, "vbaProject"))
    unknown = _foreign_functions(formula) if _is_error(by_libreoffice) else []
    return any(has_macros or _CONNECTED.match(name) for name in unknown)


def _is_doubtful(book: Book, model: "Model", address: Address) -> bool:
    """Whether Excel may show something else. A function unknown to the engine counts even under IFERROR."""
    formula, value = book.sheets[address[0]].formulas.get(address[1:]), model.get_cell_value(*address)
    if formula is None:
        return _is_error(value)
    if _foreign_functions(formula.text) or _links_out(formula.text):
        return True
    return _is_error(value) and not _is_authors_error(book, model, address[0], formula.text, str(value))


def _is_authors_error(book: Book, model: "Model", index: int, formula: str, error: str) -> bool:
    """For the faults that any engine reports. Each that is recognised here saves starting LibreOffice."""
    bare = _LITERALS.sub("x", formula)
    if _MALFORMED.search(bare) or bare.count("(") != bare.count(")"):
        return "[" not in bare
    if "[" in bare or re.search(r"\b(?:LET|LAMBDA)\(", bare, re.IGNORECASE):
        return False
    operands = [operand for operand in _OPERAND.findall(formula) if not operand.endswith("(")]
    if "#REF!" in operands or any(_is_undefined(book, operand) for operand in operands):
        return True
    if not all(map(_COMMON.fullmatch, _functions(formula))):
        return False
    if error == "#VALUE!":
        return all(_is_plainly_typed(book, model, index, operand) for operand in operands)
    return error in ("#DIV/0!", "#CIRC!", "#REF!", "#N/A", "#NAME?")


def _is_undefined(book: Book, operand: str) -> bool:
    """Whether it names a sheet or a range that the workbook does not have."""
    if operand[0] in '"#' or operand[0].isdigit():
        return False
    sheet, area = sheet_and_area(operand)
    if sheet and ":" not in sheet and book.sheet_named(sheet) is None:
        return True
    words = operand.rpartition("!")[2].upper().split(":")
    if (area and (len(words) == 2 or words[0][-1].isdigit())) or words[0] in ("TRUE", "FALSE") or words[0][0] == ".":
        return False
    return not any(word in book.names or book.sheet_named(word) for word in words)


def _is_plainly_typed(book: Book, model: "Model", index: int, operand: str) -> bool:
    """Engines differ in which texts they take for numbers or dates, and in what they make of a whole range."""
    name, area = sheet_and_area(operand)
    value: Value = operand
    if re.fullmatch(r"[\d.]+", operand):
        return True
    if not operand.startswith('"'):
        if area is None or area[:2] != area[2:]:
            return False
        sheet = book.sheet_named(name)
        value = model.get_cell_value(book.sheets.index(sheet) if sheet else index, area.top, area.left)
    return not isinstance(value, str) or _is_error(value) or not re.search(r"\d", value)


def _functions(formula: str) -> list[str]:
    return _FUNCTION.findall(_LITERALS.sub("", formula)) if "(" in formula else []


def _foreign_functions(formula: str) -> list[str]:
    return [name for name in _functions(formula) if not _engine_has(name)]


def _links_out(formula: str) -> bool:
    return "[" in formula and bool(re.search(r"\[[^\]]+\][^!\[\](),*/+]*!", re.sub(QUOTED, "", formula)))


@cache
def _engine_has(function: str) -> bool:
    import ironcalc

    model = ironcalc.create("probe")
    model.set_user_input(0, 1, 1, f"={function}()")
    model.evaluate()
    return model.get_cell_value(0, 1, 1) != "#NAME?"


def _set(model: "Model", address: Address, value: Value) -> None:
    if isinstance(value, bool):
        model.update_cell_with_bool(*address, value)
    elif isinstance(value, float):
        model.update_cell_with_number(*address, value)
    elif _is_error(value):
        model.set_user_input(*address, str(value))
    else:
        model.update_cell_with_text(*address, str(value or ""))


def _is_error(value: Value) -> bool:
    return isinstance(value, str) and _ERROR.fullmatch(value) is not None


def _as_excel(value: Value) -> Value:
    """Excel has no codes of its own for a formula that is malformed or circular."""
    return {"#ERROR!": "#NAME?", "#CIRC!": "#REF!"}.get(value, value) if isinstance(value, str) else value
