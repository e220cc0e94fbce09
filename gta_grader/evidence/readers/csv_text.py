"""CSV and TSV: a row is a line and tabs part its cells, however the file was saved."""

from collections.abc import Iterator

from gta_grader.evidence import limits
from gta_grader.evidence.delimited import header_index, iterate_rows
from gta_grader.evidence.document import Document, Source, Table
from gta_grader.evidence.readers.text import line_passages, text_of


def read(source: Source) -> Document:
    lines = ["\t".join(row).rstrip("\t") for row in _rows(source)]
    top = [line.split("\t") for line in lines[:200]]
    header = header_index(top)
    return Document(
        kind="csv",
        passages=tuple(line_passages("\n".join(lines), unit="row")),
        properties={"data rows": sum(map(bool, lines[header + 1 :])), "columns": len(top[header]) if top else 0},
    )


def tables(source: Source) -> list[Table]:
    rows = list(_rows(source))
    # A separator at the end of each line makes no column.
    width = max((index + 1 for row in rows for index, cell in enumerate(row) if cell), default=0)
    return [Table("", [row[:width] for row in rows])]


def _rows(source: Source) -> Iterator[list[str]]:
    cells = 0
    for row in iterate_rows(text_of(source).replace("\0", "")):
        limits.check(cells := cells + len(row), limits.CELLS, "cells")
        yield [" ".join(cell.split()) for cell in row]
