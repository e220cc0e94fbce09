"""A trace file as a series of JSON records, whether it holds a document, a list or a record a line."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, TypeVar

from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.long_json import DECODER, MAX_RECORD, TOO_LONG, WINDOW, first_value
from gta_grader.traces.values import LISTS, Record, mappings

MAX_UNPACKED = 4_000_000_000
HEAD_SIZE = 64_000
# Not a banner such as "[info] starting".
_JSON_OPENING = re.compile(rb"\s*(\{|\[\s*[\[\]{])")
_RECORD_ENDING = re.compile(rb'"(: ?[\w.-]+)?[\]}]*\}\s*\Z')
_NAMES_SHOWN = 5

Run = TypeVar("Run")


class Source(ExitStack):
    """Keeps open what the records are read from. `part` names one run, for a file that holds several."""

    def __init__(self, path: Path, part: str | None) -> None:
        super().__init__()
        self.path, self.part = path, part
        self.warnings: list[str] = []
        self.is_cut_at_start = False

    def open(self, path: Path) -> IO[bytes]:
        """As UTF-8 with no byte order mark. PowerShell's `>` writes UTF-16."""
        file = self.enter_context(path.open("rb"))
        encoding = json.detect_encoding(file.read(4))
        file.seek(0)
        if encoding == "utf-8":
            return file
        return self.spool(text.encode() for text in codecs.iterdecode(chunks(file), encoding, errors="replace"))

    def spool(self, content: Iterable[bytes]) -> IO[bytes]:
        from tempfile import TemporaryFile

        copy = self.enter_context(TemporaryFile())  # noqa: SIM115
        for chunk in content:
            copy.write(chunk)
            if copy.tell() > MAX_UNPACKED:
                raise UnreadableTrace(f"unpacks to more than the limit of {MAX_UNPACKED:,} bytes")
        copy.seek(0)
        return copy

    def records(self, file: IO[bytes]) -> Iterable[Record]:
        """Can be read again and again."""
        file.seek(0)
        if is_json(file.read(HEAD_SIZE)):
            value, has_more = first_value(file)
            if not has_more:
                return _Items(value if isinstance(value, LISTS) else [value])
            if isinstance(value, LISTS):
                raise UnreadableTrace("holds more text after its list of records")
        return _Lines(file, self)

    def beside(self, name: str) -> Iterable[Record] | None:
        """Another file that the trace names, unless it is absent or lies outside the trace's folder."""
        folder = self.path.parent.resolve()
        path = (folder / name).resolve()
        return self.records(self.open(path)) if path.is_relative_to(folder) and path.is_file() else None

    def choose(self, runs: Mapping[str, Run], kind: str) -> Run:
        if len(runs) == 1:
            return next(iter(runs.values()))
        if not runs:
            raise UnreadableTrace(f"holds no {kind}")
        if self.part is not None and self.part in runs:
            return runs[self.part]
        names = ", ".join(list(runs)[:_NAMES_SHOWN]) + (", …" if len(runs) > _NAMES_SHOWN else "")
        remedy = f"none is named {self.part}" if self.part else "name one with --part"
        raise UnreadableTrace(f"holds {len(runs)} {kind} ({names}) where a trace is one run; {remedy}")


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(file.read, WINDOW), b"")


def lines(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    for number, line in enumerate(iter(partial(file.readline, MAX_RECORD + 1), b""), start=1):
        if len(line) > MAX_RECORD:
            raise UnreadableTrace(TOO_LONG, number)
        yield line


def is_json(head: bytes) -> bool:
    return bool(_JSON_OPENING.match(head))


class _Items:
    def __init__(self, items: Iterable[object]) -> None:
        self._items = items

    def __iter__(self) -> Iterator[Record]:
        for item in self._items:
            # OpenCompass wraps a run's steps in a second list.
            yield from mappings(item if isinstance(item, LISTS) else [item])


class _Lines:
    """A banner may stand before the records and a cut line after them. Damage between them may hide a call."""

    def __init__(self, file: IO[bytes], source: Source) -> None:
        self._file, self._source = file, source

    def __iter__(self) -> Iterator[Record]:
        has_begun = False
        damage = None
        for number, line in enumerate(lines(self._file), start=1):
            has_begun = has_begun or line.lstrip().startswith(b"{")
            if not has_begun and number == 1 and _RECORD_ENDING.search(line[-100:]):
                self._source.is_cut_at_start = True
            if not has_begun or line.isspace():
                continue
            try:
                record = DECODER.decode(line.decode())
            except ValueError as error:
                cause = f"is not valid JSON: {error.msg}" if isinstance(error, json.JSONDecodeError) else str(error)
                damage = damage or UnreadableTrace(cause.removesuffix(" at"), number)
                # Only the very last line can have been cut.
                if damage.line != number and line.startswith(b"{"):
                    raise damage from None
                continue
            if damage:
                raise damage
            if isinstance(record, dict):
                yield record
        if damage:
            self._source.warnings.append(f"skipped the end of the file, from line {damage.line}, which {damage}")
