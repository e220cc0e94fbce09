"""Finds a judge's quotes in the work, forgiving spacing, letter case and markup but not words or figures."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from html import unescape
from typing import NamedTuple

from gta_grader.evidence import Passage
from gta_grader.judges.dossier import Entry
from gta_grader.judges.retrieval import UNSPACED
from gta_grader.model import Quote

_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?")
# Markup that is passed over; or a token: a whole figure with its sign, a character of an unspaced script, or a word.
_TOKEN = re.compile(
    r"</?[a-z]{1,6}\s?/?>|\]\([^()\s]{1,300}\)"
    rf"|((?:(?<![\w-])[-−])?\d+(?:[.,]\d+)*|[{UNSPACED}]|[^\W\d_{UNSPACED}]+)",
    re.IGNORECASE,
)
# How far a quote may run on into the next passage.
_RUN_ON = 1_000
# Characters kept on either side of a quote.
_CONTEXT = 100


class _Part(NamedTuple):
    entry: Entry
    passage: Passage
    text: str


class QuoteFinder:
    """Over one scope of one dossier."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._parts = [part for entry in entries for part in _parts_of(entry)]

    def find(self, quote: str) -> Quote:
        found = self._as_written(quote) if any(map(str.isalnum, quote)) else None
        if not found:
            quote = unescape(quote)
            pieces = [self._loosely(wanted) for piece in _ELLIPSIS.split(quote) if (wanted := _tokens(piece)[0])]
            found = pieces[0] if pieces and all(pieces) else None
        if not found:
            return Quote(quote)
        part, offset = found
        start, end = max(offset - _CONTEXT, 0), offset + len(quote)
        before = part.text[start:offset]
        after = part.text[end : end + _CONTEXT] if part.text.startswith(quote, offset) else ""
        return Quote(quote, part.entry.name, part.passage.locate(offset) or None, True, before, after)

    def _as_written(self, quote: str) -> tuple[_Part, int] | None:
        for part in self._parts:
            if (start := part.text.find(quote)) >= 0:
                end = start + len(quote)
                if _is_boundary(part.text, start) and _is_boundary(part.text, end):
                    return part, start
        return None

    def _loosely(self, wanted: list[str]) -> tuple[_Part, int] | None:
        cue, phrase = max((token for token in wanted if token.isalpha()), key=len, default=""), _joined(wanted)
        for index, part in enumerate(self._parts):
            following = [one.text[:_RUN_ON] for one in self._parts[index + 1 : index + 2] if one.entry is part.entry]
            text = "\n".join([part.text, *following])
            if cue in _folded(text):
                tokens, offsets = _tokens(text)
                before, is_found, _ = _joined(tokens).partition(phrase)
                if is_found and (offset := offsets[before.count(" ")]) < len(part.text):
                    return part, offset
        return None


def _parts_of(entry: Entry) -> Iterator[_Part]:
    """What a reader sees, what stands behind it, the names of sheets and members, and the line in the file list."""
    yield from (_Part(entry, passage, passage.text) for passage in entry.passages if passage.text)
    yield from (_Part(entry, Passage("", one.location), one.notes) for one in entry.passages if one.notes)
    for place in dict.fromkeys(passage.place for passage in entry.passages if passage.unit and passage.place):
        yield _Part(entry, Passage("", place), place)
    yield _Part(entry, Passage("", "file list"), f"{entry.name}: {entry.description}")


def _is_boundary(text: str, offset: int) -> bool:
    """Whether no token runs across this place: "legal" is not in "illegal", nor 12 in 12.5."""
    nearby = _TOKEN.finditer(text, max(offset - 3, 0), offset + 3)
    return not any(match[1] and match.start() < offset < match.end() for match in nearby)


def _tokens(text: str) -> tuple[list[str], list[int]]:
    """Each token, and where it starts."""
    found = [match for match in _TOKEN.finditer(text) if match[1]]
    return [_folded(match[1]) for match in found], [match.start() for match in found]


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().replace("−", "-")


def _joined(tokens: Sequence[str]) -> str:
    return f" {' '.join(tokens)} "
