"""Holds a model's proposals to what the goal and inputs say, since a prompt alone cannot."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gta_grader.checks import parse_check
from gta_grader.checks.language.dates import Dates
from gta_grader.checks.language.phrases import Phrase, fold, plain
from gta_grader.checks.language.tolerance import is_close
from gta_grader.judges.embedded.figures import figures
from gta_grader.judges.embedded.words import FUNCTION_WORDS, words

# Not those that run code, need a file of the author's, or hold a pattern or selector whose origin cannot be traced.
OFFERED_CHECKS = (
    *("file_exists", "file_count", "contains", "absent", "headings", "number", "date", "word_count", "page_count"),
    *("slide_count", "duration", "image_size", "table", "table_cell", "formulas", "no_error_cells", "json_path"),
)
_SETTINGS = ("type", "each", "ordered", "exact", "decimal", "dates")
_BOUNDS = ("min", "max", "equals", "rows", "count", "width", "height")
_ROUNDING = "1%"
# How a goal may ask for a kind of file without giving its extension.
_KINDS_OF_FILE = {
    "docx doc": ("word",),
    "xlsx xls xlsm": ("excel", "spreadsheet", "workbook"),
    "pptx ppt": ("powerpoint", "slide", "deck", "presentation"),
    "html htm": ("web page", "webpage", "website", "web app"),
    "md": ("markdown",),
    "txt": ("text file", "plain text"),
    "py": ("python",),
    "ipynb": ("notebook",),
    "png jpg jpeg": ("image", "picture", "photo"),
    "mp3 wav": ("audio",),
    "mp4": ("video",),
}


class Unfounded(Exception):
    """Why a proposal is refused, worded for the model and the user alike."""


class Given:
    """Some texts, and the words and values that occur in them."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = [plain(text) for text in texts]

    def has_words(self, text: str) -> bool:
        return bool(fold(text)) and any(any(Phrase(text).spans(one)) for one in self._folded)

    def has_quote(self, quote: str) -> bool:
        parts = [part for piece in plain(quote).split("...") if (part := piece.strip(" .,;:\"'"))]
        return bool(set(words(quote)) - FUNCTION_WORDS) and all(map(self.has_words, parts))

    def has_amount(self, amount: float) -> bool:
        return abs(Decimal(str(amount))) in self._amounts

    def has_date(self, day: date) -> bool:
        return any(day in found.values for text in self._texts for found in Dates(text).mentions(text))

    def lacking_figures(self, text: str) -> list[str]:
        found = (figure for figure in figures(plain(text)) if not figure.is_loose)
        return [figure.text.strip() for figure in found if figure.values[0] not in self._amounts]

    @cached_property
    def _folded(self) -> list[str]:
        return [text.casefold() for text in self._texts]

    @cached_property
    def _amounts(self) -> set[Decimal]:
        return {value for text in self._texts for figure in figures(text) for value in figure.values}


class Grounds:
    """`demands` are the goal and what the rubric's author wrote. `known` adds the inputs, which demand nothing."""

    def __init__(self, demands: Given, inputs: Given) -> None:
        self.demands = demands
        self._known = (demands, inputs)

    def require_figures(self, text: str, *, digits_only: bool = False) -> None:
        lacking = self.demands.lacking_figures(text)
        lacking = [one for one in lacking if not digits_only or any(map(str.isdigit, one))]
        if lacking and (lacking := [one for one in lacking if self._known[1].lacking_figures(one)]):
            raise Unfounded(f"{', '.join(lacking)} is in neither the goal nor the inputs")

    def require_fact(self, fact: str, source: str) -> None:
        self.require_figures(fact)
        if not any(given.has_quote(source) for given in self._known):
            raise Unfounded("its source is not copied from the goal or the inputs")

    def check_of(self, text: str) -> dict[str, Any]:
        """The data of a check that is valid and expects nothing of its own making."""
        try:
            data = json.loads(text)
            if not isinstance(data, dict) or data.get("type") not in OFFERED_CHECKS:
                raise Unfounded(f"a check is an object whose type is one of {', '.join(OFFERED_CHECKS)}")
            data = {key: value for key, value in data.items() if value is not None}
            parsed = parse_check(data, Path())
        except ValidationError as error:
            first = error.errors()[0]
            raise Unfounded(": ".join([*map(str, first["loc"][:1]), first["msg"]])) from None
        except (ValueError, RecursionError):
            raise Unfounded("not valid JSON") from None
        for key, value in data.items():
            if key not in _SETTINGS and not self._is_given(key, getattr(parsed, key), value, data):
                raise Unfounded(f"{key} {json.dumps(value, ensure_ascii=False)} is not given by the goal or the inputs")
        return data

    def _is_given(self, key: str, parsed: object, value: Any, check: dict[str, Any]) -> bool:
        if key == "path":
            return self._names_files(value)
        if key == "tolerance":
            return self._is_tolerable(value, check.get("value", check.get("equals")))
        if key == "query":
            return all(map(self._is_known, re.findall(r"[^\W\d]\w*", value)))
        if isinstance(parsed, date):
            return any(given.has_date(parsed) for given in self._known)
        if key in _BOUNDS and not (key == "equals" and check["type"] in ("table_cell", "json_path")):
            # Any small number occurs in a table of data, so only a demand can set a bound.
            units = (1, 60, 3600) if check["type"] == "duration" else (1,)
            return all(
                (name, one) in (("min", 1), ("max", 0)) or any(self.demands.has_amount(one / unit) for unit in units)
                for name, one in (value if isinstance(value, dict) else {key: value}).items()
                if one is not None
            )
        if key == "value" and isinstance(value, str):
            return any(not given.lacking_figures(value) for given in self._known)
        return key != "pattern" and all(map(self._is_known, _values_in(value)))

    def _is_known(self, value: object) -> bool:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return any(given.has_amount(value) for given in self._known)
        return any(given.has_words(str(value)) for given in self._known)

    def _is_tolerable(self, tolerance: float | str, target: object) -> bool:
        amount = float(str(tolerance).strip().removesuffix("%"))
        if "%" in str(tolerance):
            return amount <= float(_ROUNDING[:-1]) or not self.demands.lacking_figures(str(tolerance))
        is_rounding = isinstance(target, int | float) and is_close(target + amount, target, _ROUNDING)
        return not amount or is_rounding or self.demands.has_amount(amount)

    def _names_files(self, glob: str) -> bool:
        if glob == "final.txt" or self.demands.has_words(glob):
            return True
        if "/" in glob:  # A goal may lay out its folders in prose.
            *folders, name = glob.split("/")
            return all(set(one) <= {"*"} or self.demands.has_words(one) for one in folders) and self._names_files(name)
        stem, dot, extensions = glob.rpartition(".")
        names = re.findall(r"[^\W_][\w-]*(?<![_-])", stem if dot else glob)
        kinds = words(extensions) if dot else []
        spelled = [name for group, names in _KINDS_OF_FILE.items() if set(group.split()) & set(kinds) for name in names]
        is_asked_for = any(self.demands.has_words(name + plural) for name in (*kinds, *spelled) for plural in ("", "s"))
        # Mentioning a report does not ask for the name report.pdf.
        is_whole_name = bool(names) and not re.search(r"[*?{]", glob)
        return not is_whole_name and all(map(self.demands.has_words, names)) and (is_asked_for or not kinds)


def _values_in(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _values_in(part)
    else:
        yield value
