"""Formats that have no reader. A sound file is our failure, so junk under its signature must not pass for one."""

import mmap
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn
from zlib import crc32

from gta_grader.model import BrokenDeliverable, CannotGrade


def _is_7z(data: mmap.mmap) -> bool:
    """The start header and the directory that it points to each have a checksum."""
    own_sum, offset, size, directory_sum = struct.unpack_from("<IQQI", data, 8)
    directory = data[32 + offset : 32 + offset + size]
    return bool(directory) and (crc32(data[12:32]), crc32(directory)) == (own_sum, directory_sum)


def _is_rar(data: mmap.mmap) -> bool:
    """The first header has a checksum, and something follows it."""
    if data[6:8] == b"\x01\x00":  # RAR 5, in which a length has seven bits to the byte.
        stated, low, high = struct.unpack_from("<IBB", data, 8)
        end = 13 + low if low < 128 else 14 + low - 128 + 128 * high
        return bool(crc32(data[12:end]) == stated and end < len(data))
    stated, size = struct.unpack_from("<H3xH", data, 7)
    return bool(size >= 13 and crc32(data[9 : 7 + size]) & 0xFFFF == stated and 7 + size < len(data))


def _is_heic(data: mmap.mmap) -> bool:
    """Whole boxes hold both the picture's description and its data."""
    offset, missing = 0, {b"meta", b"mdat"}
    while missing:
        size, name = struct.unpack_from(">I4s", data, offset)
        size = struct.unpack_from(">Q", data, offset + 8)[0] if size == 1 else size or len(data) - offset
        offset += size
        if size < 8 or offset > len(data):
            return False
        missing.discard(name)
    return True


UNREADABLE: dict[str, Callable[[mmap.mmap], bool]] = {"7z": _is_7z, "rar": _is_rar, "heic": _is_heic}


def refuse(path: Path, kind: str) -> NoReturn:
    with (
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        suppress(struct.error),
    ):
        if UNREADABLE[kind](data):
            raise CannotGrade(f"{kind.upper()} files cannot be read")
    raise BrokenDeliverable(f"the {kind.upper()} file is cut short or damaged")
