"""Values at a JSONPath."""

import json
from typing import Any, ClassVar, Self

from jsonpath import JSONPathEnvironment, JSONPathError
from pydantic import JsonValue, field_validator, model_validator

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import EXCERPT_SIZE, FileCheck, Sighting
from gta_grader.checks.fields import Bounded, Figure, Text, figure
from gta_grader.checks.json.data import load_json, within_time
from gta_grader.checks.language.tolerance import Tolerance, is_close
from gta_grader.evidence import Evidence, Exhibit

_RFC_9535 = JSONPathEnvironment(strict=True)


class JsonPath(FileCheck):
    """The query finds something, and all that it finds meets the conditions given."""

    reads_text: ClassVar[bool] = False

    query: Text
    equals: JsonValue = None
    tolerance: Tolerance = 0
    min: Figure | None = None
    max: Figure | None = None
    count: Bounded | None = None

    @field_validator("query")
    @classmethod
    def _compiles(cls, query: str) -> str:
        try:
            _RFC_9535.compile(query)
        except JSONPathError as error:
            raise ValueError(f"is not a JSONPath such as $.items[0].price: {error.message}") from None
        return query

    @model_validator(mode="after")
    def _can_pass(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"`min` ({figure(self.min)}) is above `max` ({figure(self.max)})")
        return self

    @property
    def expected(self) -> str:
        conditions = [f"equal to {_shown(self.equals)}"] if "equals" in self.model_fields_set else []
        conditions += [
            f"at {word} {figure(n)}" for word, n in (("least", self.min), ("most", self.max)) if n is not None
        ]
        found = f"{self.count.span} values" if self.count else "a value"
        return f"{found} at {self.query} {' and '.join(conditions)}".strip()

    def fingerprint(self) -> str | None:
        return RULES_VERSION if "?" in self.query else None

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        data = load_json(exhibit)
        # A filter may hold a pattern.
        found = within_time(find, self.query, data, exhibit, evidence) if "?" in self.query else find(self.query, data)
        if not (self.count.admits(len(found)) if self.count else found):
            there = f": {_shown([value for _, value in found[:EXCERPT_SIZE]])}" if found else f", in {_shown(data)}"
            return Sighting(False, f"{len(found)} values there{there}", is_near=True)
        for place, value in found:
            if not self._admits(value):
                return Sighting(False, _shown(value), place, is_near=True)
        return Sighting(True, _shown([value for _, value in found[:EXCERPT_SIZE]]), found[0][0] if found else None)

    def _admits(self, value: Any) -> bool:
        if "equals" in self.model_fields_set and not self._same(value, self.equals):
            return False
        if self.min is None and self.max is None:
            return True
        return _is_number(value) and (self.min is None or self.min <= value) and (self.max is None or value <= self.max)

    def _same(self, value: Any, wanted: Any) -> bool:
        if _is_number(value) and _is_number(wanted):
            exact = isinstance(value, int) and isinstance(wanted, int) and not self.tolerance
            return value == wanted or (not exact and abs(value) < 1e308 and is_close(value, wanted, self.tolerance))
        if type(value) is not type(wanted):
            return False
        if isinstance(value, list):
            return len(value) == len(wanted) and all(map(self._same, value, wanted))
        if isinstance(value, dict):
            return value.keys() == wanted.keys() and all(self._same(value[key], wanted[key]) for key in value)
        return bool(value == wanted)


def find(query: str, data: Any) -> list[tuple[str, Any]]:
    # The library would parse a string once more.
    matches = _RFC_9535.finditer(query, json.dumps(data) if isinstance(data, str) else data)
    return [(match.path, match.obj) for match in matches]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:EXCERPT_SIZE]
