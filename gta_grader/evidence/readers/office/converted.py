"""DOC, XLS, PPT, OpenDocument and RTF, which LibreOffice turns into their Open XML counterparts."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import ModuleType

from gta_grader.evidence.document import Document, Picture, Source, Table
from gta_grader.evidence.kinds import kind_of
from gta_grader.evidence.readers.office import libreoffice, slides, word, workbook

_COUNTERPARTS = {
    **dict.fromkeys(("doc", "odt", "rtf"), ("docx", word)),
    **dict.fromkeys(("xls", "ods"), ("xlsx", workbook)),
    **dict.fromkeys(("ppt", "odp"), ("pptx", slides)),
}


def read(source: Source) -> Document:
    with _counterpart(source) as (reader, copy):
        document: Document = reader.read(copy)
    return replace(document, kind=kind_of(source).name)


def tables(source: Source) -> list[Table]:
    with _counterpart(source) as (reader, copy):
        return list(reader.tables(copy))


def embedded_pictures(source: Source, limit: int) -> list[Picture]:
    with _counterpart(source) as (reader, copy):
        return list(reader.embedded_pictures(copy, limit))


def pictures(source: Source, limit: int) -> list[Picture]:
    kind = kind_of(source).name
    if _COUNTERPARTS[kind][1] is word:
        with libreoffice.printed(source.path, kind) as printout:
            return printout.pictures(limit)
    with _counterpart(source) as (reader, copy):
        return list(reader.pictures(copy, limit))


def page_count(source: Source) -> int:
    with libreoffice.printed(source.path, kind_of(source).name) as printout:
        return printout.page_count


@contextmanager
def _counterpart(source: Source) -> Iterator[tuple[ModuleType, Source]]:
    kind = kind_of(source).name
    target, reader = _COUNTERPARTS[kind]
    with libreoffice.converted(source.path, kind, target, f"reading {kind.upper()} files") as path:
        yield reader, Source(path, source.name)
