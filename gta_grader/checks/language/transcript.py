"""A document as one text to search, in which a match can still be placed and cited."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from gta_grader.checks.each_file import EXCERPT_SIZE, once_a_file
from gta_grader.checks.language.phrases import plain
from gta_grader.evidence import Exhibit, Passage


class Transcript:
    """Passages as one text, so that a match may cross them and still be placed."""

    def __init__(self, passages: Sequence[Passage], texts: Sequence[str] | None = None) -> None:
        """`texts` stand in for the passages' own, and keep their line ends and tabs."""
        self._passages = passages
        self._texts = texts or [passage.text for passage in passages]
        self._starts = [0, *accumulate(len(text) + 1 for text in self._texts)]
        self.text = "\n".join(self._texts)

    @classmethod
    def folded(cls, passages: Sequence[Passage]) -> "Transcript":
        return cls(passages, [plain(passage.text).casefold() for passage in passages])

    def cut(self, start: int, end: int) -> Iterator[Passage]:
        """The parts of the passages that lie between two offsets."""
        for index in range(
            bisect_right(self._starts, start) - 1, min(bisect_right(self._starts, end), len(self._texts))
        ):
            offset = self._starts[index]
            yield replace(self._passages[index], text=self._texts[index][max(start - offset, 0) : end - offset])

    def cite(self, start: int, end: int) -> tuple[str, str | None]:
        """The words around a match as the file has them, and their location."""
        index = bisect_right(self._starts, start) - 1
        passage, text, offset = self._passages[index], self._texts[index], start - self._starts[index]
        first = text.count("\n", 0, offset)
        last = first + self.text.count("\n", start, end)
        lines = "\n".join(passage.text for passage in self._passages[index : index + 2]).split("\n")[first : last + 1]
        begin = max(offset - text.rfind("\n", 0, offset) - 1 - EXCERPT_SIZE // 3, 0)
        excerpt = "…" * bool(begin) + " ".join(lines)[begin:].strip().replace("\t", " | ")
        return excerpt, replace(passage, text=text).locate(offset) or None


@once_a_file
def folded_text(exhibit: Exhibit) -> Transcript:
    return Transcript.folded(exhibit.document.passages)
