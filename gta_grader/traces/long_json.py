"""A JSON document of any size in bounded memory: long lists and objects stay in the file until they are read.

The standard parser does all the parsing, a window at a time. The streaming parsers on PyPI refuse the NaN that Python
harnesses write, and give events where the readers want values.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any

from gta_grader.traces.errors import UnreadableTrace

WINDOW = 1_000_000
MAX_RECORD = 64_000_000
TOO_LONG = f"one record is longer than the limit of {MAX_RECORD:,} bytes"
DECODER = json.JSONDecoder(strict=False)
# Such as `-Infinity`, or the two escapes that spell an emoji.
_LONGEST_TOKEN = 16
_SPACE = re.compile(r"[ \t\r\n]*")


class _Stretch:
    """A value as it stands in the file, or a run of a list's items."""

    __slots__ = ("end", "file", "start")

    def __init__(self, file: IO[bytes], start: int, end: int) -> None:
        self.file, self.start, self.end = file, start, end

    def values(self) -> list[Any]:
        self.file.seek(self.start)
        values: list[Any] = DECODER.decode(f"[{self.file.read(self.end - self.start).decode()}]")
        return values


class LongList:
    def __init__(self) -> None:
        self.parts: list[_Part] = []

    def __iter__(self) -> Iterator[Any]:
        for part in self.parts:
            yield from _values(part)


class LongObject(Mapping[str, Any]):
    def __init__(self) -> None:
        self.parts: dict[str, _Part] = {}

    def __getitem__(self, key: str) -> Any:
        return _values(self.parts[key])[0]

    def __iter__(self) -> Iterator[str]:
        return iter(self.parts)

    def __len__(self) -> int:
        return len(self.parts)


_Part = _Stretch | LongList | LongObject


def _values(part: _Part) -> list[Any]:
    return part.values() if isinstance(part, _Stretch) else [part]


def first_value(file: IO[bytes]) -> tuple[Any, bool]:
    """The value that the file opens with, and whether more follows it. The file must stay open while it is used."""
    scanner = _Scanner(file)
    part = scanner.value()
    return _values(part)[0], bool(scanner.peek())


class _Scanner:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = file.seek(0, 2)
        self._position = self._window_start = 0
        self._window = ""

    def peek(self) -> str:
        """Moves to the next character that is not white space. Empty at the end of the file."""
        while True:
            index = self._reach(WINDOW)
            space = _SPACE.match(self._window, index)
            if not space or space.end() == index:
                return self._window[index : index + 1]
            self._position += space.end() - index

    def value(self) -> _Part:
        opening = self.peek()
        size = WINDOW
        while not (stretch := self._stretch(size)):
            if opening == "[":
                return self._list()
            if opening == "{":
                return self._object()
            if opening != '"':
                raise self._fault("Expecting value", self._position)
            if size >= MAX_RECORD:
                raise UnreadableTrace(TOO_LONG)
            size = min(size * 4, MAX_RECORD)
        return stretch

    def _stretch(self, size: int) -> _Stretch | None:
        """None if the value runs on past the window."""
        index = self._reach(size)
        try:
            end = DECODER.raw_decode(self._window, index)[1]
        except json.JSONDecodeError as error:
            met_the_edge = error.msg.startswith("Unterminated") or error.pos > len(self._window) - _LONGEST_TOKEN
            if met_the_edge and self._window_start + len(self._window) < self._size:
                return None
            raise self._fault(error.msg, self._window_start + error.pos) from None
        start, self._position = self._position, self._window_start + end
        return _Stretch(self._file, start, self._position)

    def _list(self) -> LongList:
        found = LongList()
        for _ in self._entries("]"):
            part, last = self.value(), found.parts[-1] if found.parts else None
            if isinstance(part, _Stretch) and isinstance(last, _Stretch) and part.end - last.start < WINDOW:
                last.end = part.end
            else:
                found.parts.append(part)
        return found

    def _object(self) -> LongObject:
        found = LongObject()
        for _ in self._entries("}"):
            if self.peek() != '"':
                raise self._fault("Expecting a name in double quotes", self._position)
            (key,) = _values(self.value())
            self._take(":")
            found.parts[key] = self.value()
        return found

    def _entries(self, closing: str) -> Iterator[None]:
        """Pauses before each entry, for the caller to read it."""
        self._position += 1
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._position += 1
                yield
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._fault(f"Expecting {mark!r}", self._position)
        self._position += 1

    def _reach(self, size: int) -> int:
        """Brings that many bytes ahead into the window, and gives our place in it."""
        if self._window_start + len(self._window) < min(self._position + size, self._size):
            self._file.seek(self._position)
            # In Latin-1 a character is a byte, so places in the window are places in the file.
            self._window, self._window_start = self._file.read(size + WINDOW).decode("latin-1"), self._position
        return self._position - self._window_start

    def _fault(self, cause: str, position: int) -> UnreadableTrace:
        self._file.seek(0)
        chunks = (self._file.read(min(WINDOW, position - start)) for start in range(0, position, WINDOW))
        line = 1 + sum(chunk.count(b"\n") for chunk in chunks)
        return UnreadableTrace(f"is not valid JSON, or is cut short: {cause.removesuffix(' at')}", line)
