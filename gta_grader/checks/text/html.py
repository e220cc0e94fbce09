"""Elements of a web page as the browser shows it, perhaps after using it."""

from typing import ClassVar, Self

from pydantic import Field, model_validator
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import FileCheck, Sighting, listing, opening, quoted
from gta_grader.checks.fields import Range, Text
from gta_grader.checks.language.phrases import Phrase
from gta_grader.checks.text.words import Words
from gta_grader.evidence import Evidence, Exhibit, FileExhibit, Step
from gta_grader.model import CannotGrade


class Html(Range, FileCheck):
    """Counts the visible elements that match `selector` and, if it is given, show `text`."""

    reads_text: ClassVar[bool] = False
    default_min: ClassVar[float] = 1

    selector: Text
    text: Words | None = None
    # Only elements that show some text, whatever it is.
    has_text: bool = False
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
        showing = f" showing {quoted(self.text)}" if self.text else " showing some text" * self.has_text
        after = f", after {'; '.join(map(str, self.steps))}" if self.steps else ""
        return f"{self.span} visible {self.selector}{showing}{after}"

    def fingerprint(self) -> str:
        return RULES_VERSION

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        if not isinstance(exhibit, FileExhibit) or exhibit.document.kind != "html":
            return Sighting(False, "is not a web page")
        page = exhibit.render(self.steps, self.selector)
        shown = [text for text in page.matches if text.strip()]
        counted = (
            list(filter(Phrase(self.text).is_in, shown)) if self.text else shown if self.has_text else page.matches
        )
        observed = f"{len(counted)} of {len(page.matches)}" if self.text or self.has_text else str(len(counted))
        observed += f": {listing(list(map(quoted, shown)))}" if shown else f"; {opening(page.document.text)}"
        met = self.admits(len(counted))
        # Finding nothing proves nothing on a page that could not build itself, even if nothing was wanted.
        if page.document.gaps and not (met and counted):
            raise CannotGrade(f"{page.document.gaps[0]}; saw {observed}")
        return Sighting(met, observed, is_near=True)
