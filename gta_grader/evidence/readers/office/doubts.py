"""Tells an author's error in a formula from a shortcoming of the engine that computed it."""

import re
from functools import cache
from typing import TYPE_CHECKING

from gta_grader.evidence.readers.office.references import QUOTED, SHEET, sheet_and_area
from gta_grader.evidence.readers.office.sheets import Address, Book, Value

if TYPE_CHECKING:
    from ironcalc import Model

_ERROR = re.compile(r"#(?:NULL!|DIV/0!|VALUE!|REF!|NAME\?|NUM!|N/A|SPILL!|CALC!|CIRC!|ERROR!|N/IMPL!)")
_LITERALS = re.compile(rf"{QUOTED}|'(?:[^']|'')*'")
_FUNCTION = re.compile(r"([A-Za-z_][\w.]*)\(")
_OPERAND = re.compile(rf"{QUOTED}|#[A-Z/0]+[!?]?|(?:{SHEET}!)?[\w.$]+(?::[\w.$]+)?\(?")
_CONSTANT = re.compile(r'["#].*|[\d.]+(?:E\d*)?|TRUE|FALSE', re.IGNORECASE | re.DOTALL)
_PLAIN_RANGE = re.compile(rf"{SHEET}!\$[A-Z]+\$\d+(?::\$[A-Z]+\$\d+)?")
# An operator with nothing to work on.
_MALFORMED = re.compile(r"[(,=*/^&+-]\s*[=*/^&]|[=*/^&+<>-]\s*(?:[),]|$)")
_COMMON = re.compile(r"SUM|AVERAGE|MIN|MAX|COUNTA?|IF|AND|OR|NOT|ROUND(?:UP|DOWN)?|ABS|INT", re.IGNORECASE)
# IronCalc's TEXT rounds wrongly, so it is trusted only to write dates.
_TEXT_OF_NUMBER = re.compile(r'\bTEXT\((?![^(),"]*,\s*"[ymd/ ,.-]+"\))', re.IGNORECASE)
# Functions of Excel that both engines may lack. Excel stores its newer ones with a prefix, which scripts leave out.
_OF_EXCEL = re.compile(
    r"_xl|CUBE|FORECAST\.|REGEX|(?:RTD|GETPIVOTDATA|AGGREGATE|GROUPBY|PIVOTBY|PERCENTOF|TRIMRANGE|IMAGE|STOCKHISTORY"
    r"|WEBSERVICE|FILTERXML|ENCODEURL|TRANSLATE|DETECTLANGUAGE|ARRAYTOTEXT|VALUETOTEXT|FIELDVALUE)$",
    re.IGNORECASE,
)


class Doubts:
    def __init__(self, book: Book, model: "Model") -> None:
        self._book, self._model = book, model
        defined = [(entry.get("name", "").upper(), entry.text or "") for entry in book.root.iter("{*}definedName")]
        tables = (book.package.xml(part) for sheet in book.sheets for part in book.package.related(sheet.part, "table"))
        self._names = {name for name, _ in defined} | {table.get("displayName", "").upper() for table in tables}
        # IronCalc knows only names that stand for a range.
        self._computed_names = {name for name, text in defined if not _PLAIN_RANGE.fullmatch(text)}

    def applies(self, address: Address) -> bool:
        """Whether Excel may show something other than the engine does."""
        formula, value = self._book.sheets[address[0]].formulas.get(address[1:]), self._model.get_cell_value(*address)
        if formula is None:
            return is_error(value)
        if self.is_beyond_engine(formula.text):
            return True
        return is_error(value) and not self._is_authors_error(address[0], formula.text, str(value))

    def is_beyond_engine(self, formula: str) -> bool:
        """Whatever it gives, since IFERROR may cover the failure."""
        if _foreign_functions(formula) or _links_out(formula) or _TEXT_OF_NUMBER.search(formula):
            return True
        words = re.findall(r"[\w.]+", _LITERALS.sub("", formula).upper()) if self._computed_names else ()
        return not self._computed_names.isdisjoint(words)

    def needs_excel(self, formula: str) -> bool:
        """A function that neither engine knows is the author's slip, unless it is Excel's own or may be a macro."""
        has_macros = bool(self._book.package.related(self._book.package.main, "vbaProject"))
        return _links_out(formula) or any(has_macros or _OF_EXCEL.match(name) for name in _foreign_functions(formula))

    def _is_authors_error(self, index: int, formula: str, error: str) -> bool:
        """For the faults that any engine reports. Each that is recognised here saves starting LibreOffice."""
        bare = _LITERALS.sub("x", formula)
        if "[" in bare or re.search(r"\b(?:LET|LAMBDA)\(", bare, re.IGNORECASE):
            return False
        if _MALFORMED.search(bare) or bare.count("(") != bare.count(")") or "#REF!" in bare:
            return True
        operands = [operand for operand in _OPERAND.findall(formula) if not operand.endswith("(")]
        references = [operand for operand in operands if not _CONSTANT.fullmatch(operand)]
        if any(map(self._is_undefined, references)):
            return True
        if not all(map(_COMMON.fullmatch, _functions(formula))) or not all(map(self._is_plain, references)):
            return False
        if error == "#VALUE!":
            return all(self._is_plainly_typed(index, operand) for operand in operands)
        return error in ("#DIV/0!", "#CIRC!", "#REF!", "#N/A", "#NAME?")

    def _is_undefined(self, reference: str) -> bool:
        """Whether it names a sheet or a range that the workbook does not have."""
        sheet, area = sheet_and_area(reference)
        if sheet and ":" not in sheet and self._book.sheet_named(sheet) is None:
            return True
        words = reference.rpartition("!")[2].upper().split(":")
        if area and (len(words) == 2 or words[0][-1].isdigit()):
            return False
        return not any(word in self._names or self._book.sheet_named(word) for word in words)

    def _is_plain(self, reference: str) -> bool:
        """IronCalc wants a sheet's name in its exact letter case."""
        name, area = sheet_and_area(reference)
        is_here = not name or any(sheet.name == name for sheet in self._book.sheets)
        return area is not None and reference[-1].isdigit() and is_here

    def _is_plainly_typed(self, index: int, operand: str) -> bool:
        """Engines differ in which texts they take for numbers or dates, and in what they make of a whole range."""
        value: Value = operand if operand.startswith('"') else None
        if not _CONSTANT.fullmatch(operand):
            name, area = sheet_and_area(operand)
            if area is None or area[:2] != area[2:]:
                return False
            sheet = self._book.sheet_named(name)
            value = self._model.get_cell_value(self._book.sheets.index(sheet) if sheet else index, area.top, area.left)
        return not isinstance(value, str) or is_error(value) or not re.search(r"\d", value)


def is_error(value: Value) -> bool:
    return isinstance(value, str) and _ERROR.fullmatch(value) is not None


def libreoffice_lacks(formula: str) -> bool:
    """For a formula as LibreOffice saved it, which puts a function that it does not know in lower case."""
    unknown = [name for name in _functions(formula) if name.islower()]
    return _links_out(formula) or any(_OF_EXCEL.match(name) or _engine_has(name) for name in unknown)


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
