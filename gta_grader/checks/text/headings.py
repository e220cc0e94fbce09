"""Headings, and their order."""

import re
from typing import Annotated

from pydantic import Field

from gta_grader.checks.each_file import FileCheck, Sighting, listing, quoted
from gta_grader.checks.fields import one_or_more
from gta_grader.checks.language.misreading import doubt_near_miss
from gta_grader.checks.language.phrases import Phrase, fold
from gta_grader.checks.text.words import Words
from gta_grader.evidence import Document, Evidence, Exhibit

_DECORATION = re.compile(r"^\W*(?:(?:\d+(?:\.\d+)*[.):]?|[ivx]+[.)]|[a-z][.)]) )?|\W{1,20}$")
_LONGEST_HEADING = 200
_BULLETS = ("- ", "* ", "• ")


class Headings(FileCheck):
    headings: Annotated[list[Words], one_or_more, Field(min_length=1)]
    ordered: bool = True

    @property
    def expected(self) -> str:
        return f"the headings {', '.join(map(quoted, self.headings))}" + (", in order" if self.ordered else "")

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        document = exhibit.document
        places = [_places(wanted, document) for wanted in self.headings]
        if missing := [quoted(wanted) for wanted, found in zip(self.headings, places, strict=True) if not found]:
            doubt_near_miss(
                [one for one, found in zip(self.headings, places, strict=True) if not found], document.passages
            )
            present = listing([quoted(heading.text) for heading in document.headings]) or "none"
            return Sighting(False, f"lacks {listing(missing)}; its headings: {present}", is_near=any(places))
        position, previous = -1, ""
        for wanted, found in zip(self.headings, places, strict=True) if self.ordered else ():
            if not (later := [place for place in found if place > position]):
                return Sighting(False, f"{quoted(wanted)} does not follow {quoted(previous)}", is_near=True)
            position, previous = later[0], wanted
        return Sighting(True, "has them all")


def _places(wanted: str, document: Document) -> list[int]:
    """The numbers of the lines where the heading stands."""
    phrase = Phrase(wanted)
    styled = {_bare(heading.text) for heading in document.headings if phrase.is_in(heading.text)}
    # A PDF has no heading styles, and many writers use bold instead: a line that says just this is a heading too.
    titles = styled or {_bare(wanted)}
    return [
        number
        for number, line in enumerate(document.text.split("\n"))
        if len(line) <= _LONGEST_HEADING and not line.lstrip().startswith(_BULLETS) and _bare(line) in titles
    ]


def _bare(line: str) -> str:
    return _DECORATION.sub("", fold(line)) or fold(line)
