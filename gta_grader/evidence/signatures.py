"""Names the format of a file's bytes."""

import os
import re
from pathlib import Path

from gta_grader.model import BrokenDeliverable

HEAD_BYTES = 2_048
# Opening a FIFO would wait for a writer.
READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_CONTROL_BYTES = bytes({*range(32)} - {*b"\t\n\v\f\r\b\a\x1b"})
# These may stand at the start of a file that is otherwise all text.
_TEXT_SIGNATURES = re.compile(rb"(?P<pdf>(?:\xef\xbb\xbf)?\s*%PDF-\d)|(?P<rtf>\{\\rtf)")
_SIGNATURES = re.compile(
    rb"(?P<zip>PK\x03\x04|PK\x05\x06)"
    rb"|(?P<ole>\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1)"
    rb"|(?P<tar>\x1f\x8b\x08|BZh\d1AY&SY|\xfd7zXZ\x00|.{257}ustar(?:\x00| {2}\x00))"
    rb"|(?P<sevenzip>7z\xbc\xaf\x27\x1c)|(?P<rar>Rar!\x1a\x07)|(?P<heic>.{4}ftyp(?:hei[cxms]|hev[cx]|m[is]f1))"
    rb"|(?P<image>\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\x00|MM\x00\*|BM.{4}\x00{4}|.{4}ftypavi[fs])"
    rb"|(?P<audio>RIFF.{4}WAVE|ID3[\x02-\x04]|fLaC[\x00\x80]|OggS\x00|FORM.{4}AIF[FC]|\x00.{3}ftypM4[AB])"
    rb"|(?P<video>\x00.{3}ftyp|RIFF.{4}AVI |\x1a\x45\xdf\xa3|FLV\x01|\x00\x00\x01\xba)",
    re.DOTALL,
)
_OFFICE_FOLDERS = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
_OPEN_DOCUMENTS = {b"text": "odt", b"spreadsheet": "ods", b"presentation": "odp"}
_OLE_STREAMS = {
    "ppt": "PowerPoint Document\0",
    "doc": "WordDocument\0",
    "xls": "Workbook\0",
    "locked": "EncryptedPackage",
}


def read_head(path: Path) -> bytes:
    descriptor = os.open(path, READ_FLAGS)
    try:
        return os.read(descriptor, HEAD_BYTES)
    finally:
        os.close(descriptor)


def is_plain_text(head: bytes) -> bool:
    return _signature(head) is None and _is_text(head)


def format_of(path: Path, head: bytes, suffix: str) -> str:
    """A kind's name, "text" for any text, or "binary". The suffix only settles what the bytes leave open."""
    found = _signature(head)
    if found is None:
        if suffix == "pdf" and b"%PDF-" in head[:1024]:  # Viewers skip what precedes the header.
            return "pdf"
        return "text" if _is_text(head) else "binary"
    if found.lastgroup == "zip":
        return _zip_format(path)
    if found.lastgroup == "ole":
        return _ole_format(path, suffix)
    return "7z" if found.lastgroup == "sevenzip" else str(found.lastgroup)


def _signature(head: bytes) -> re.Match[bytes] | None:
    return _TEXT_SIGNATURES.match(head) or _SIGNATURES.match(head)


def _is_text(head: bytes) -> bool:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return True
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    # A tenth of random bytes are controls, and a log may hold a stray one.
    if controls <= max(1, len(head) // 50):
        return True
    # UTF-16 with no byte order mark: in mostly Latin text, every other byte is zero.
    fewer, more = sorted((head[0::2].count(0), head[1::2].count(0)))
    return more > len(head) * 0.4 and fewer < len(head) * 0.02 and controls - more < len(head) * 0.05


def _zip_format(path: Path) -> str:
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
            if "mimetype" in names:
                with archive.open("mimetype") as member:
                    media_type = member.read(100).strip().removesuffix(b"-template")
                return _OPEN_DOCUMENTS.get(media_type.removeprefix(b"application/vnd.oasis.opendocument."), "zip")
    except zipfile.BadZipFile:
        raise BrokenDeliverable("the file is cut short or damaged: its ZIP directory cannot be read") from None
    if "xl/workbook.bin" in names:
        return "xls"
    if "[Content_Types].xml" in names:
        for folder, kind in _OFFICE_FOLDERS.items():
            if any(name.startswith(folder) for name in names):
                return kind
    return "zip"


def _ole_format(path: Path, suffix: str) -> str:
    marks = {kind: name.encode("utf-16-le") for kind, name in _OLE_STREAMS.items()}
    found: set[str] = set()
    # A stream's name lies within one sector. Mapping the file would crash us if it shrank meanwhile.
    with path.open("rb") as file:
        while sectors := file.read(1 << 20):
            found.update(kind for kind, mark in marks.items() if mark in sectors)
    if "locked" in found:
        raise BrokenDeliverable("the file is locked with a password")
    # One document may embed another, so that several streams are present.
    return suffix if suffix in found else next((kind for kind in marks if kind in found), "binary")
