"""Tells what a file is from its bytes, and which reader takes it."""

import re
from pathlib import Path
from typing import NamedTuple

from gta_grader.evidence import limits
from gta_grader.evidence.document import Source
from gta_grader.evidence.signatures import HEAD_BYTES, format_of, is_plain_text, read_head
from gta_grader.evidence.unreadable import UNREADABLE, refuse
from gta_grader.model import BrokenDeliverable


class Kind(NamedTuple):
    """`reader` names a module of `readers` with `read(source)` and, where flagged, `tables` and `pictures`."""

    name: str
    reader: str
    # Native parsers and other programs run in a worker process, and their output is worth storing.
    isolated: bool = True
    has_tables: bool = False
    has_pictures: bool = False
    uses_neighbours: bool = False

    @property
    def module(self) -> str:
        return f"gta_grader.evidence.readers.{self.reader}"

    @property
    def uses_name(self) -> bool:
        """A page finds its neighbours from where it stands, and `data.csv.gz` holds `data.csv`."""
        return self.uses_neighbours or self.name == "tar"

    @property
    def is_office(self) -> bool:
        return self.reader.startswith("office.")


TEXT = Kind("text", "text", isolated=False)
_CONVERTED = ("doc", "xls", "ppt", "odt", "ods", "odp", "rtf")
KINDS = {
    kind.name: kind
    for kind in (
        TEXT,
        Kind("json", "json_text", isolated=False),
        Kind("markdown", "markdown", isolated=False, has_tables=True),
        Kind("csv", "csv_text", isolated=False, has_tables=True),
        Kind("binary", "binary", isolated=False),
        Kind("html", "html", has_tables=True, has_pictures=True, uses_neighbours=True),
        Kind("svg", "svg", has_pictures=True, uses_neighbours=True),
        Kind("notebook", "notebook", has_tables=True, has_pictures=True),
        Kind("pdf", "pdf", has_tables=True, has_pictures=True),
        Kind("image", "image", has_pictures=True),
        Kind("audio", "media"),
        Kind("video", "media", has_pictures=True),
        Kind("zip", "archive", has_tables=True, has_pictures=True),
        Kind("tar", "archive", has_tables=True, has_pictures=True),
        Kind("docx", "office.word", has_tables=True, has_pictures=True),
        Kind("xlsx", "office.workbook", has_tables=True, has_pictures=True),
        Kind("pptx", "office.slides", has_tables=True, has_pictures=True),
        *(Kind(name, "office.converted", has_tables=True, has_pictures=True) for name in _CONVERTED),
    )
}

_SUFFIXES = {
    "text": "txt py js ts css xml yaml yml toml tex sql sh",
    "json": "json jsonl ndjson geojson",
    "markdown": "md markdown",
    "csv": "csv tsv",
    "html": "html htm xhtml",
    "svg": "svg",
    "notebook": "ipynb",
    "pdf": "pdf",
    "image": "png jpg jpeg gif webp bmp tif tiff ico avif",
    "audio": "mp3 wav flac ogg oga opus m4a aac aif aiff wma",
    "video": "mp4 m4v mov webm mkv avi mpg mpeg wmv flv ogv",
    "zip": "zip",
    "tar": "tar tgz gz bz2 xz",
    "docx": "docx docm dotx",
    "xlsx": "xlsx xlsm xltx",
    "pptx": "pptx pptm ppsx potx",
    **{name: name for name in (*_CONVERTED, *UNREADABLE)},
}
_PROMISES = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_TEXT_KINDS = frozenset({"text", "json", "markdown", "csv", "html", "svg", "notebook"})
# The application for one kind also opens the others of its family.
_FAMILIES = (
    {"docx", "doc", "odt", "rtf"},
    {"xlsx", "xls", "ods"},
    {"pptx", "ppt", "odp"},
    {"audio", "video"},
    {"zip", "tar", "7z", "rar"},
    {"image", "heic"},
)
_DESCRIPTIONS = {
    "text": "plain text",
    "binary": "unknown binary data",
    "image": "a picture",
    "audio": "a sound recording",
    "video": "a video",
}
_MEANT_TO_BE_EMPTY = re.compile(r"(?:.*/)?(?:__init__\.pyi?|py\.typed|\.[\w-]+)")
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<(?:(?P<html>html|table)|(?P<svg>svg))\b", re.IGNORECASE)


def kind_of(source: Source) -> Kind:
    """Raises BrokenDeliverable if the file is empty or is not what its name says."""
    head = read_head(source.path) if source.data is None else source.data[:HEAD_BYTES]
    suffix = _suffix(source.name)
    if not head:
        if may_be_empty(source.name):
            return TEXT
        raise BrokenDeliverable("the file is empty")
    found, promised = format_of(source.path, head, suffix), _PROMISES.get(suffix)
    if found == "text":
        found = _text_kind(head, promised)
    elif found == "binary" and promised in ("image", "audio", "video", "tar"):
        found = promised  # Not all of these have a signature, so their reader decides.
    if promised and not _opens(promised, found):
        what = _DESCRIPTIONS.get(found, f"a file of type {found.upper()}")
        raise BrokenDeliverable(f"the file is named .{suffix} but is {what}")
    if found in UNREADABLE:
        refuse(source.path, found)
    if found != "binary":
        limit = limits.TEXT_BYTES if found in _TEXT_KINDS else limits.FILE_BYTES
        limits.check(source.path.stat().st_size if source.data is None else len(source.data), limit, "bytes")
    return KINDS[found]


def is_read_in_process(path: Path) -> bool:
    """Whether it is text that no native parser or other program needs to see."""
    head, promised = read_head(path), _PROMISES.get(_suffix(path.name))
    is_promised_text = promised is None or promised in _TEXT_KINDS
    return is_promised_text and is_plain_text(head) and not KINDS[_text_kind(head, promised)].isolated


def misnamed(name: str, kind: str) -> bool:
    """Whether the suffix promises another format than `kind`, a `Document.kind`."""
    promised = _PROMISES.get(_suffix(name), kind)
    # One container, such as MP4 or Ogg, holds either.
    return promised != kind and {promised, kind} != {"audio", "video"}


def may_load_neighbours(name: str) -> bool:
    """Whether the suffix is that of a page or drawing, which may use the style sheets and scripts beside it."""
    return KINDS.get(_PROMISES.get(_suffix(name), ""), TEXT).uses_neighbours


def may_be_empty(name: str) -> bool:
    """Whether the file does its job by existing, as `__init__.py` and `.gitkeep` do."""
    return _MEANT_TO_BE_EMPTY.fullmatch(name) is not None


def _suffix(name: str) -> str:
    _, dot, suffix = name.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot else ""


def _text_kind(head: bytes, promised: str | None) -> str:
    if promised in _TEXT_KINDS:
        return promised
    if markup := _MARKUP.match(head):
        return str(markup.lastgroup)
    return "text"


def _opens(promised: str, found: str) -> bool:
    """Whether someone who trusted the name would get to see the content."""
    if promised == found or any(promised in family and found in family for family in _FAMILIES):
        return True
    if promised in _TEXT_KINDS:
        return found != "binary" and found not in UNREADABLE
    # Word and Excel open a web page under their old suffixes, and an Office file is a ZIP archive.
    return (promised in ("doc", "xls") and found == "html") or (promised == "zip" and found in ("docx", "xlsx", "pptx"))
