"""Plain text and code."""

from collections.abc import Iterator

from gta_grader.evidence.decoding import decode
from gta_grader.evidence.document import PASSAGE_SIZE, Document, Passage, Source


def read(source: Source) -> Document:
    return Document(kind="text", passages=tuple(line_passages(decode(source.path.read_bytes()))))


def line_passages(text: str) -> Iterator[Passage]:
    """The text in runs of whole lines, which keep their numbers."""
    text, offset, line = text.rstrip(), 0, 1
    while offset < len(text):
        end = text.find("\n", offset + PASSAGE_SIZE)
        run = text[offset:] if end < 0 else text[offset:end]
        yield Passage(run, unit="line", start=line)
        offset, line = offset + len(run) + 1, line + run.count("\n") + 1
