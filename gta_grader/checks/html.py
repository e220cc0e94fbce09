"""Elements of a web page as the browser shows it, perhaps after using it."""

from typing import ClassVar, Self

from pydantic import Field, model_validator
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import FileCheck, Sighting, listing, quoted
from gta_grader.checks.fields import Range, Text
from gta_grader.checks.phrases import Phrase
from gta_grader.checks.text import Words
from gta_grader.evidence import Evidence, Exhibit, FileExhibit, Step


class Html(Range, FileCheck):
    """Counts the visible elements that match `selector` and, if it is given, show `text`."""

    reads_text: ClassVar[bool] = False
    default_min: ClassVar[float] = 1

    selector: Text
    text: Words | None = None
    steps: list[Step] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_valid_selectors(self) -> Self:
        for selector in filter(None, [self.selector, *(step.click or step.fill or step.select for step in self.steps)]):
            try:
                LexborHTMLParser("").css(selector)
            except SelectolaxError:
                raise ValueError(f"{selector!r} is not a CSS selector") from None
        return self

    @property
    def expected(self) -> str:
        showing = f" showing {quoted(self.text)}" if self.text else ""
        after = f", after {'; '.join(map(str, self.steps))}" if self.steps else ""
        return f"{self.span} visible {self.selector}{showing}{after}"

    def fingerprint(self) -> str:
        return RULES_VERSION

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        if not isinstance(exhibit, FileExhibit) or exhibit.document.kind != "html":
            return Sighting(False, "is not a web page")
        matches = exhibit.render(self.steps, self.selector).matches
        count = sum(map(Phrase(self.text).is_in, matches)) if self.text else len(matches)
        observed = f"{count} of {len(matches)}" if self.text else str(count)
        shown = listing([quoted(text) for text in matches if text])
        return Sighting(self.admits(count), f"{observed}: {shown}" if shown else observed, is_near=True)
