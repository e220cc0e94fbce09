"""An Office file as a ZIP archive of XML parts that point to each other."""

import posixpath
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from gta_grader.evidence import limits
from gta_grader.evidence.readers.xml_faults import xml_fault
from gta_grader.model import BrokenDeliverable

Element: TypeAlias = etree._Element

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"

_OPTIONS: dict[str, Any] = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}
_PARSER: etree.XMLParser = etree.XMLParser(**_OPTIONS)
# Strict Open XML differs from the usual kind in its namespaces.
_STRICT = re.compile(rb'(?<==")http://purl\.oclc\.org/ooxml/(\w+)/')


class Link(NamedTuple):
    """`target` is a part's name or, if `external`, an address."""

    kind: str
    target: str
    external: bool


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self._names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        self._links: dict[str, dict[str, Link]] = {}
        if not (main := self.related("", "officeDocument")):
            raise BrokenDeliverable("the Office file has no main part")
        self.main = main[0]

    def size(self, part: str) -> int:
        return self.archive.getinfo(part).file_size

    def xml(self, part: str) -> Element:
        limits.check(self.size(part), limits.OFFICE_PART_BYTES, f"bytes in {part}")
        return _parse(self.archive.read(part))

    def stream(self, part: str, name: str) -> Iterator[Element]:
        """Each element so named, dropped once used. Last comes the root, with all else that the part holds."""
        with self.archive.open(part) as file:
            events = etree.iterparse(file, tag="{*}" + name, **_OPTIONS)
            for _, element in events:
                yield element
                element.clear()
                if (previous := element.getprevious()) is not None and previous.tag == element.tag:
                    previous.getparent().remove(previous)
            assert events.root is not None
            yield events.root

    def links(self, part: str) -> dict[str, Link]:
        """By id. A link to an absent part is left out."""
        if part not in self._links:
            self._links[part] = dict(self._read_links(part))
        return self._links[part]

    def target(self, part: str, link_id: str | None) -> str | None:
        link = self.links(part).get(link_id or "")
        return link.target if link and not link.external else None

    def related(self, part: str, kind: str) -> list[str]:
        return [link.target for link in self.links(part).values() if link.kind == kind and not link.external]

    def related_xml(self, part: str, kind: str) -> Element:
        """An empty element where there is no such part."""
        found = self.related(part, kind)
        return self.xml(found[0]) if found else etree.Element("absent")

    def template_xml(self, part: str, kind: str) -> Element:
        """As `related_xml`, but not to be changed: files from one template share their styles, parsed once."""
        found = self.related(part, kind)
        if found and self.size(found[0]) <= limits.MEGABYTE:
            return _parse_once(self.archive.read(found[0]))
        return self.related_xml(part, kind)

    def _read_links(self, part: str) -> Iterator[tuple[str, Link]]:
        folder, name = posixpath.split(part.replace("\\", "/"))
        listing = self._names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        for link in self.xml(listing) if listing else ():
            kind, target = link.get("Type", "").rpartition("/")[2], link.get("Target", "")
            path = posixpath.normpath(posixpath.join(folder, target)).lstrip("/").lower()
            if link.get("TargetMode") == "External":
                yield link.get("Id", ""), Link(kind, target, external=True)
            elif found := self._names.get(path) or self._names.get(unquote(path)):
                yield link.get("Id", ""), Link(kind, found, external=False)


def _parse(data: bytes) -> Element:
    """Of content that is written twice, for newer and older programs, only the first form is kept."""
    if b"purl.oclc.org" in data[:4_000]:
        data = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
    root: Element = etree.fromstring(data, _PARSER)
    for forms in list(root.iter(_MC + "AlternateContent")):
        del forms[1:]
    return root


_parse_once = lru_cache(maxsize=4)(_parse)


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    """Damage that comes to light inside the block is raised as BrokenDeliverable."""
    try:
        with ZipFile(path) as archive:
            limits.check_archive(archive)
            yield Package(archive)
    except (BadZipFile, zlib.error, EOFError) as error:
        raise BrokenDeliverable(f"the Office file is damaged: {error}") from error
    except etree.XMLSyntaxError as error:
        raise xml_fault(error, "the Office file holds damaged XML") from error


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(parent: Element | None, path: str, name: str = "val") -> str | None:
    found = None if parent is None else parent.find(path)
    return None if found is None else found.get(name)


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def is_false(value: str | None) -> bool:
    return value in ("0", "false", "off")


def integer(value: str | None, default: int = 0) -> int:
    """Some writers put a fraction or a unit where a whole number belongs."""
    try:
        return default if value is None else int(float(value))
    except (ValueError, OverflowError):
        return default


def one_line(text: str) -> str:
    return " ".join(text.split())
