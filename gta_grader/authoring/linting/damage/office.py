"""Damage to Word, Excel and PowerPoint files, done in their XML so that all else stays as it was."""

from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from lxml import etree

from gta_grader.authoring.linting.damage.numbers import with_other_numbers, with_other_value
from gta_grader.evidence import Document
from gta_grader.evidence.readers.office.package import Element, P, Package, R, W, local_name, one_line, open_package

_CONTENT = (
    "word/document",
    "word/foot",
    "word/endnotes",
    "/charts/chart",
    "ppt/slides/",
    "xl/worksheets/",
    "xl/shared",
)


class _Section(NamedTuple):
    name: str
    part: str
    root: Element
    elements: list[Element]


def sections(path: Path, document: Document) -> dict[int, str]:
    with open_package(path) as package:
        found = enumerate(_sections(package, document))
        return {index: one.name for index, one in found if any(map(_text, one.elements))}


def emptied(path: Path, document: Document, index: int) -> bytes:
    with open_package(path) as package:
        section = list(_sections(package, document))[index]
        for element in section.elements:
            if (parent := element.getparent()) is not None:
                parent.remove(element)
        return _saved(package, {section.part: section.root})


def renumbered(path: Path, document: Document) -> bytes:
    with open_package(path) as package:
        names = [name for name in package.archive.namelist() if name.endswith(".xml")]
        roots = {name: package.xml(name) for name in names if any(mark in name for mark in _CONTENT)}
        for root in roots.values():
            for paragraph in root.iter("{*}p", "{*}si", "{*}is"):
                _renumber_runs([run for run in paragraph.iter("{*}t") if _holder(run) is paragraph])
            for value in filter(_is_number, root.iter("{*}v")):
                value.text = with_other_value(value.text or "")
        return _saved(package, roots)


def _holder(run: Element) -> Element:
    """A text box's paragraphs lie inside another paragraph."""
    return next(run.iterancestors("{*}p", "{*}si", "{*}is"))


def _renumber_runs(runs: list[Element]) -> None:
    """A figure may be split across runs. Its length stays the same, so each run takes back its own share."""
    text = with_other_numbers("".join(run.text or "" for run in runs))
    for run in runs:
        run.text, text = text[: len(run.text or "")], text[len(run.text or "") :]


def _is_number(value: Element) -> bool:
    """In a cell, or in the figures that a chart keeps."""
    holder = next(value.iterancestors("{*}c", "{*}numCache", "{*}numLit"), None)
    return holder is not None and holder.get("t", "n") == "n"


def _sections(package: Package, document: Document) -> Iterator[_Section]:
    main = package.xml(package.main)
    if document.kind == "docx":
        yield from _under_headings(package.main, main, document)
    for number, entry in enumerate(main.iter(P + "sldId", "{*}sheet"), start=1):
        if entry.get("state", "visible") != "visible" or not (
            part := package.target(package.main, entry.get(R + "id"))
        ):
            continue
        root = package.xml(part)
        if document.kind == "xlsx":
            rows = [row for row in root.iterfind("{*}sheetData/{*}row") if _text(row)]
            yield _Section(f'the sheet "{entry.get("name")}"', part, root, rows[1:])
        else:
            shapes = root.findall(f"{P}cSld/{P}spTree/*")
            yield _Section(f"slide {number}", part, root, list(filter(_is_content, shapes)))


def _under_headings(part: str, root: Element, document: Document) -> list[_Section]:
    blocks = [block for block in root.findall(f"{W}body/*") if block.tag != W + "sectPr"]
    found: list[_Section] = []
    for block in blocks:
        text = _text(block) if block.tag == W + "p" else ""
        # A heading's text may start with a number that Word adds.
        if text and any(one.text == text or one.text.partition(" ")[2] == text for one in document.headings):
            found.append(_Section(f'the section "{text}"', part, root, []))
        elif found:
            found[-1].elements.append(block)
    return found or [_Section("the second half", part, root, blocks[(len(blocks) + 1) // 2 :])]


def _is_content(shape: Element) -> bool:
    placeholder = shape.find(f".//{P}ph")
    is_title = placeholder is not None and placeholder.get("type") in ("title", "ctrTitle")
    return local_name(shape) in ("sp", "pic", "graphicFrame", "grpSp") and not is_title


def _text(element: Element) -> str:
    return one_line("".join(one.text or "" for one in element.iter("{*}t", "{*}v", "{*}f")))


def _saved(package: Package, roots: Mapping[str, Element]) -> bytes:
    with ZipFile(written := BytesIO(), "w") as archive:
        for name in package.archive.namelist():
            archive.writestr(name, etree.tostring(roots[name]) if name in roots else package.archive.read(name))
    return written.getvalue()
