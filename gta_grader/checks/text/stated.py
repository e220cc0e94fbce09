"""A number or a date that the work must state, perhaps beside a label."""

from abc import abstractmethod
from datetime import date
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import FileCheck, Sighting, once_a_file, opening, quoted
from gta_grader.checks.fields import figure, one_or_more
from gta_grader.checks.language.dates import DateOrder, Dates
from gta_grader.checks.language.mentions import Mention
from gta_grader.checks.language.misreading import doubt_near_miss
from gta_grader.checks.language.numerals import DecimalMark, Numerals, NumeralsAndWords
from gta_grader.checks.language.phrases import plain
from gta_grader.checks.language.prose import Prose, cased_text
from gta_grader.checks.language.tolerance import Tolerance, is_close
from gta_grader.checks.language.transcript import Transcript, folded_text
from gta_grader.checks.text.words import ONLY_HIDDEN, Words
from gta_grader.evidence import Evidence, Exhibit
from gta_grader.model import CannotGrade

# Programs write these, and always with a point.
_MACHINE_KINDS = ("json", "notebook", "xlsx", "xls", "ods")


class Stated(FileCheck):
    # Each is a label, or a list of labels of which any will do.
    near: Annotated[list[Words], one_or_more] = Field(default_factory=list)
    and_near: Annotated[list[Words], one_or_more] = Field(default_factory=list)

    @property
    @abstractmethod
    def written(self) -> list[str]:
        """The usual ways to write the value."""

    @abstractmethod
    def prose(self, exhibit: Exhibit) -> Prose: ...

    @abstractmethod
    def distance(self, mention: Mention[Any], written: str) -> float:
        """0 if it is what was asked for."""

    @property
    def labels(self) -> list[list[str]]:
        return [choices for choices in (self.near, self.and_near) if choices]

    @property
    def where(self) -> str:
        return " and".join(f" near {_either(choices)}" for choices in self.labels)

    def fingerprint(self) -> str:
        return RULES_VERSION

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        folded, prose = folded_text(exhibit), self.prose(exhibit)
        text, spans = prose.text, prose.spans(self.labels)
        nearest: tuple[float, Mention[Any]] | None = None
        doubtful = None
        for mention, written in prose.mentions(spans):
            distance = self.distance(mention, written)
            if not distance and not mention.doubt:
                excerpt, location = folded.cite(mention.start, mention.end)
                return Sighting(True, quoted(excerpt), location)
            if not distance:
                doubtful = doubtful or mention
            elif not nearest or distance < nearest[0]:
                nearest = distance, mention
        if doubtful:
            location = folded.cite(doubtful.start, doubtful.end)[1]
            raise CannotGrade(f"{text[doubtful.start : doubtful.end]} ({location}) {doubtful.doubt}")
        if any(passage.is_recognised for passage in exhibit.document.passages):
            # With no figure at the label, we may have misread the label, or lost the layout that ties the two.
            parts = [part for span in spans for part in folded.cut(*span)] if nearest else exhibit.document.passages
            doubt_near_miss(self.written, parts)
        hidden = Prose(cased_text(exhibit.document.hidden), prose.spelling)
        if any(not self.distance(*found) for found in hidden.mentions(hidden.spans(self.labels))):
            return Sighting(False, ONLY_HIDDEN, is_near=True)
        if nearest:
            excerpt, location = folded.cite(nearest[1].start, nearest[1].end)
            observed = f"the nearest is {text[nearest[1].start : nearest[1].end]}, in {quoted(excerpt)}"
            return Sighting(False, observed, location, is_near=True)
        return self._no_figure(folded, prose)

    def _no_figure(self, folded: Transcript, prose: Prose) -> Sighting:
        text, found = prose.text, [prose.places(choices) for choices in self.labels]
        if not all(found):
            return Sighting(False, f"has no label {_either(self.labels[found.index([])])}; {opening(text)}")
        if not found:
            return Sighting(False, f"states no {self.type}; {opening(text)}")
        excerpt, location = folded.cite(*found[0][0])
        return Sighting(False, f"states no {self.type}{self.where}, as in {quoted(excerpt)}", location, is_near=True)


@once_a_file
def _numbers(exhibit: Exhibit, decimal: DecimalMark | None) -> Prose:
    text, kind = cased_text(exhibit.document.passages), exhibit.document.kind
    mark = decimal or ("." if kind in _MACHINE_KINDS else None)
    return Prose(text, NumeralsAndWords(text, mark, has_loose_columns=kind == "pdf"))


@once_a_file
def _dates(exhibit: Exhibit, order: DateOrder | None) -> Prose:
    text = cased_text(exhibit.document.passages)
    return Prose(text, Dates(text, order))


def _either(choices: list[str]) -> str:
    return " or ".join(map(quoted, choices))


class Number(Stated):
    value: Annotated[float, Field(allow_inf_nan=False)] | str
    tolerance: Tolerance = 0
    decimal: DecimalMark | None = None

    @cached_property
    def target(self) -> float:
        if not isinstance(self.value, str):
            return self.value
        text = plain(self.value).strip()
        if not (readings := Numerals(text, self.decimal or ".").whole(text)):
            raise ValueError(f"`value` {self.value!r} is not a number")
        return readings[0].values[0]

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        _ = self.target
        return self

    @property
    def expected(self) -> str:
        value = self.value if isinstance(self.value, str) else figure(self.value)
        return f"{value}{f' ± {self.tolerance}' if self.tolerance else ''}{self.where}"

    @property
    def written(self) -> list[str]:
        return [figure(self.target), f"{self.target:.2f}", *([self.value] if isinstance(self.value, str) else [])]

    def prose(self, exhibit: Exhibit) -> Prose:
        return _numbers(exhibit, self.decimal)

    def distance(self, mention: Mention[float], written: str) -> float:
        values = mention.values
        if isinstance(self.value, str) and self.value.strip().endswith("%"):
            # "12%" asks for a share: 12% or 0.12, but not 12.
            is_percent = "%" in written or "cent" in written.lower()
            values = values[::2] if is_percent else tuple(value * 100 for value in values)
        if any(is_close(value, self.target, self.tolerance) for value in values):
            return 0
        return min(abs(value - self.target) for value in values)


def _day(value: object) -> object:
    if not isinstance(value, str):
        return value
    readings = Dates("").whole(plain(value).strip())
    if not readings or readings[0].doubt:
        raise ValueError(f"{value!r} is {'ambiguous' if readings else 'not a date'}; write it as YYYY-MM-DD")
    return readings[0].values[0]


class Date(Stated):
    value: Annotated[date, BeforeValidator(_day)]
    dates: DateOrder | None = None

    @property
    def expected(self) -> str:
        return f"{self.value}{self.where}"

    @property
    def written(self) -> list[str]:
        day = self.value
        return [f"{day.day} {day:%B %Y}", f"{day:%B} {day.day} {day.year}", f"{day:%Y %m %d}", f"{day:%d %m %Y}"]

    def prose(self, exhibit: Exhibit) -> Prose:
        return _dates(exhibit, self.dates)

    def distance(self, mention: Mention[date], written: str) -> float:
        return min(abs((day - self.value).days) for day in mention.values)
