"""Data in no format that we know, such as a model's weights. It has no text, and nothing is wrong with it."""

from gta_grader.evidence.document import Document, Source


def read(source: Source) -> Document:
    return Document(kind="binary")
