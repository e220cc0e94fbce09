"""Plain text and code."""

from collections.abc import Iterator
from typing import Literal

from gta_grader.evidence.decoding import decode
from gta_grader.evidence.document import PASSAGE_SIZE, Document, Passage, Source
from gta_grader.evidence.kinds import may_be_empty
from gta_grader.model import BrokenDeliverable


def read(source: Source) -> Document:
    return Document(kind="text", passages=tuple(line_passages(text_of(source))))


def text_of(source: Source) -> str:
    text = decode(source.read_bytes())
    if text.isspace() and not may_be_empty(source.name):
        raise BrokenDeliverable("the file holds only white space")
    return text


def line_passages(text: str, unit: Literal["line", "row"] = "line") -> Iterator[Passage]:
    """The text in runs of whole lines, which keep their numbers."""
    text, offset, line = text.rstrip(), 0, 1
    while offset < len(text):
        end = text.find("\n", offset + PASSAGE_SIZE)
        run = text[offset:] if end < 0 else text[offset:end]
        yield Passage(run, unit=unit, start=line)
        offset, line = offset + len(run) + 1, line + run.count("\n") + 1


def placed_passages(text: str, place: str, *, is_recognised: bool = False) -> Iterator[Passage]:
    """The text in runs of whole lines, for a format in which a line's number means nothing."""
    return (Passage(run.text, place, is_recognised=is_recognised) for run in line_passages(text.strip("\n")))
