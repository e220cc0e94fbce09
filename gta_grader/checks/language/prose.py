"""A text's numbers or dates, and which of them stand by a label."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from typing import Any

from gta_grader.checks.language.labels import Layout, overlap
from gta_grader.checks.language.mentions import Mention, Span, Spelling
from gta_grader.checks.language.phrases import plain
from gta_grader.checks.language.wording import places, unjoined
from gta_grader.evidence import Passage


def cased_text(passages: Sequence[Passage]) -> str:
    """The text of `Transcript.folded`, offset for offset, with its capitals."""
    text = "\n".join(plain(passage.text) for passage in passages)
    return text.translate({ord(letter): letter.casefold() for letter in set(text) if len(letter.casefold()) > 1})


class Prose:
    def __init__(self, text: str, spelling: Spelling[Any]) -> None:
        """`text` is `cased_text`."""
        self.text, self.spelling = text, spelling

    def places(self, choices: Sequence[str]) -> list[Span]:
        return places(choices, self._words)

    def spans(self, labels: Sequence[Sequence[str]]) -> list[Span]:
        """What belongs to all the labels, each of which is a list of choices."""
        tied = (self._layout.tied_to(self.places(choices)) for choices in labels)
        return reduce(overlap, tied) if labels else [(0, len(self.text))]

    def mentions(self, spans: Sequence[Span]) -> Iterator[tuple[Mention[Any], str]]:
        """Each with the way it is written."""
        for span in spans:
            yield from ((one, self.text[one.start : one.end]) for one in self.spelling.mentions(self.text, *span))

    @cached_property
    def _words(self) -> str:
        return unjoined(self.text.casefold())

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.text, self.spelling)
