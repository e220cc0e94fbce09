"""ZIP and tar archives. Each member goes to its own reader, and its name starts each of its places."""

import bz2
import gzip
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Any

from gta_grader.evidence import limits
from gta_grader.evidence.document import Document, Passage, Picture, Source, Table, spread
from gta_grader.evidence.kinds import Kind, kind_of
from gta_grader.evidence.mishaps import mishap, work_folder
from gta_grader.evidence.readers.parts import joined, within
from gta_grader.evidence.readers.text import placed_passages
from gta_grader.evidence.signatures import read_head
from gta_grader.model import BrokenDeliverable, CannotGrade, describe

_LITTER = frozenset({"__MACOSX", ".DS_Store", "Thumbs.db", ".git", "__pycache__", "node_modules"})
_DECOMPRESSORS: dict[bytes, Callable[[Path], Any]] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, OSError, lzma.LZMAError, zlib.error, EOFError)


def read(source: Source) -> Document:
    with _unpacked(source) as members:
        parts = [(member.name, _read_member(member)) for member in members]
    contents = joined(kind_of(source).name, parts, {"files": len(parts)})
    # A name earns nothing from a check, but the judge should know what is there.
    listing = "\n".join(f"{name}: {part.broken or part.kind}" for name, part in parts)
    index = (Passage("", "contents", notes=run.text) for run in placed_passages(listing, ""))
    return replace(contents, passages=(*index, *contents.passages))


def tables(source: Source) -> list[Table]:
    found = []
    with _unpacked(source) as members:
        for member, kind in _readable(members):
            with suppress(BrokenDeliverable):
                own = _reader(kind).tables(member) if kind.has_tables else []
                found += [replace(table, place=within(member.name, table.place)) for table in own]
    return found


def pictures(source: Source, limit: int) -> list[Picture]:
    found: list[Picture] = []
    faults = []
    with _unpacked(source) as members:
        drawable = [(member, kind) for member, kind in _readable(members) if kind.has_pictures]
        chosen = [drawable[index] for index in spread(len(drawable), limit)]
        for done, (member, kind) in enumerate(chosen):
            try:
                own = _reader(kind).pictures(member, (limit - len(found)) // (len(chosen) - done))
            except BrokenDeliverable:
                continue
            except CannotGrade as fault:
                faults.append(fault)
                continue
            found += [replace(picture, location=within(member.name, picture.location)) for picture in own]
    if faults and not found:
        raise faults[0]
    return found


def _reader(kind: Kind) -> Any:
    return import_module(kind.module)


def _readable(members: list[Source]) -> Iterator[tuple[Source, Kind]]:
    for member in members:
        with suppress(BrokenDeliverable, CannotGrade):
            if (kind := kind_of(member)).reader != "archive":
                yield member, kind


def _read_member(member: Source) -> Document:
    try:
        kind = kind_of(member)
        if kind.reader == "archive":  # It is still here only because it could not be unpacked.
            return Document(kind=kind.name, broken="the archive is damaged, locked or empty")
        document: Document = _reader(kind).read(member)
    except BrokenDeliverable as fault:
        return Document(kind="unknown", broken=str(fault))
    except CannotGrade as fault:
        return Document(kind="unknown", unread=str(fault))
    except Exception as fault:
        return Document(kind="unknown", unread=str(mishap(describe(fault))))
    return document


@contextmanager
def _unpacked(source: Source) -> Iterator[list[Source]]:
    with work_folder() as folder:
        files = _Unpacker(folder).unpack(source, depth=1)
        yield [Source(files[name], name, files) for name in sorted(files)]


class _Unpacker:
    """Counts nested archives against one set of limits. Members are stored by number, so no name can lead outside."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stored = self._members = self._bytes = 0

    def unpack(self, archive: Source, depth: int) -> dict[str, Path]:
        limits.check(depth, limits.ARCHIVE_DEPTH, "levels of archives")
        try:
            stored = {name: self._store(stream) for name, stream in self._entries(archive)}
        except _DAMAGE as error:
            if isinstance(error, OSError) and error.errno:  # The system's failure. A decompressor's has no number.
                raise
            raise BrokenDeliverable(f"the archive is damaged: {error}") from None
        if not stored:
            raise BrokenDeliverable("the archive holds no files")
        files = dict(stored)
        for name, path in stored.items():
            if _is_archive(member := Source(path, name)):
                with suppress(BrokenDeliverable):
                    files |= {f"{name}/{inner}": inside for inner, inside in self.unpack(member, depth + 1).items()}
                    del files[name]
        return files

    def _entries(self, archive: Source) -> Iterator[tuple[str, Any]]:
        """An archive is measured whole before any of it is written."""
        if kind_of(archive).name == "zip":
            with zipfile.ZipFile(archive.path) as zipped:
                limits.check_archive(zipped)
                if any(entry.flag_bits & 1 for entry in zipped.infolist()):
                    raise BrokenDeliverable("the archive is locked with a password")
                entries = [entry for entry in zipped.infolist() if not entry.is_dir() and _clean(entry.filename)]
                self._count(len(entries), sum(entry.file_size for entry in entries))
                yield from ((_clean(entry.filename), zipped.open(entry)) for entry in entries)
        elif tarfile.is_tarfile(archive.path):
            with tarfile.open(archive.path) as tarred:
                for member in tarred:  # What is skipped must be decompressed too.
                    self._count(1, member.size)
                members = (member for member in tarred if member.isfile() and _clean(member.name))
                yield from ((_clean(member.name), tarred.extractfile(member)) for member in members)
        elif decompress := _DECOMPRESSORS.get(read_head(archive.path)[:2]):  # One file, such as data.csv.gz
            self._count(1, 0)
            with decompress(archive.path) as stream:  # It states no size that can be trusted.
                while block := stream.read(limits.MEGABYTE):
                    self._count(0, len(block))
            yield PurePosixPath(archive.name).stem, decompress(archive.path)
        else:
            raise BrokenDeliverable("the file is not an archive")

    def _count(self, members: int, size: int) -> None:
        self._members, self._bytes = self._members + members, self._bytes + size
        limits.check(self._members, limits.ARCHIVE_MEMBERS, "archive members")
        limits.check(self._bytes, limits.ARCHIVE_BYTES, "unpacked bytes")

    def _store(self, stream: Any) -> Path:
        self._stored += 1
        path = self._folder / str(self._stored)
        with stream, path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return path


def _is_archive(member: Source) -> bool:
    try:
        return kind_of(member).reader == "archive"
    except (BrokenDeliverable, CannotGrade):
        return False


def _clean(name: str) -> str:
    """The member's name as a plain relative path; empty for what a system or a tool left there."""
    parts = [part for part in name.encode(errors="replace").decode().replace("\\", "/").split("/") if part.strip(".")]
    return "" if _LITTER.intersection(parts) or (parts and parts[-1].startswith("._")) else "/".join(parts)
