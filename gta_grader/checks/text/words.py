"""Words and patterns that must, or must not, be seen."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.each_file import FileCheck, Sighting, listing, opening, quoted
from gta_grader.checks.fields import Text
from gta_grader.checks.language import patterns
from gta_grader.checks.language.misreading import doubt_near_miss, misread
from gta_grader.checks.language.phrases import Phrase, fold
from gta_grader.checks.language.transcript import Transcript, folded_text
from gta_grader.evidence import Evidence, Exhibit

ONLY_HIDDEN = "only in hidden text, which earns no credit"
_SHORTEST_NEAR_MISS = 4


def _visible(text: str) -> str:
    if not fold(text):
        raise ValueError("holds nothing that a reader would see")
    return text


Words = Annotated[Text, AfterValidator(_visible)]
Pattern = Annotated[Text, AfterValidator(patterns.check_pattern)]


class Contains(FileCheck):
    text: Words

    @property
    def expected(self) -> str:
        return quoted(self.text)

    @cached_property
    def phrase(self) -> Phrase:
        return Phrase(self.text)

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        visible = folded_text(exhibit)
        if span := self.phrase.find(visible.text):
            excerpt, location = visible.cite(*span)
            return Sighting(True, quoted(excerpt), location)
        for sheet in dict.fromkeys(one.place for one in exhibit.document.passages if one.unit == "cell"):
            if self.phrase.is_in(fold(sheet)):
                return Sighting(True, quoted(sheet), "a sheet's name")
        doubt_near_miss([self.text], exhibit.document.passages)
        hidden = Transcript.folded(exhibit.document.hidden)
        if span := self.phrase.find(hidden.text):
            return Sighting(False, ONLY_HIDDEN, hidden.cite(*span)[1], is_near=True)
        if span := _nearest(self.phrase.text, visible.text):
            excerpt, location = visible.cite(*span)
            return Sighting(False, f"not found; the nearest is {quoted(excerpt)}", location, is_near=True)
        return Sighting(False, f"not found; {opening(exhibit.document.text)}" if visible.text else "has no text")


class Regex(FileCheck):
    pattern: Pattern

    @property
    def expected(self) -> str:
        return f"a match for /{self.pattern}/"

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        document = exhibit.document
        visible = Transcript(document.passages)
        if visible.text and (span := patterns.search(self.pattern, visible.text, is_csv=document.kind == "csv")):
            excerpt, location = visible.cite(*span)
            return Sighting(True, quoted(excerpt), location)
        for passage in document.passages:
            if passage.is_recognised and (close := patterns.near_miss(self.pattern, passage.text)):
                raise misread(close, passage)
        hidden = Transcript(document.hidden)
        if hidden.text and (span := patterns.search(self.pattern, hidden.text)):
            return Sighting(False, ONLY_HIDDEN, hidden.cite(*span)[1], is_near=True)
        return Sighting(False, f"no match; {opening(visible.text)}" if visible.text else "has no text")


class Absent(Check):
    """No file shows `text` or matches `pattern`, and there is some text to say that of."""

    text: Words | None = None
    pattern: Pattern | None = None

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if (self.text is None) == (self.pattern is None):
            raise ValueError("give either `text` or `pattern`")
        return self

    def run(self, evidence: Evidence) -> Finding:
        search = (
            Contains(type="contains", text=self.text, path=self.path)
            if self.text
            else Regex(type="regex", pattern=self.pattern or "", path=self.path)
        )
        expected = f"no {quoted(self.text)}" if self.text else f"no match for /{self.pattern}/"
        found = search.run(evidence)
        if found.credit:
            return Finding(
                credit=False, expected=expected, observed=found.observed, file=found.file, location=found.location
            )
        readable = [exhibit.name for exhibit in evidence.select(self.path) if exhibit.document.passages]
        observed = f"not in {listing(readable)}" if readable else found.observed
        return Finding(credit=bool(readable), expected=expected, observed=observed)


def _nearest(wanted: str, text: str) -> tuple[int, int] | None:
    """Where the phrase stands inside a longer word or number, or else where half of it does."""
    half = max((len(wanted) + 1) // 2, _SHORTEST_NEAR_MISS)
    for part in (wanted, wanted[:half], wanted[-half:]):
        if (start := text.find(part)) >= 0:
            return start, start + len(part)
    return None
