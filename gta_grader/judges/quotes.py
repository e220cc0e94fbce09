"""Finds a judge's quotes in the work, forgiving spacing, letter case and markup but not words or figures."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from html import unescape
from itertools import accumulate

from gta_grader.judges.dossier import Entry
from gta_grader.model import Quote

_WORD = re.compile(r"\d+|[^\W\d_]+")
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?")
_TAG = re.compile(r"</?[a-z][^<>]*>", re.IGNORECASE)
# What may stand between two words: signs and space, a tag, a Markdown link's target, or a mark of an accent.
_GAP = r"(?:<[^<>]{1,200}>|\]\([^()\s]{1,300}\)|[\W_]){%d,80}?"


class QuoteFinder:
    """Over one scope of one dossier."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._texts: dict[Entry, tuple[str, list[int]]] = {}

    def find(self, quote: str) -> Quote:
        for entry in self._entries:
            if (offset := self._text_of(entry)[0].find(quote)) >= 0 and _stands_alone(
                self._text_of(entry)[0], quote, offset
            ):
                return self._located(quote, entry, offset)
        quote = unescape(quote)
        for wording in dict.fromkeys([quote, _TAG.sub(" ", quote), unicodedata.normalize("NFKC", quote)]):
            patterns = [_loosely(words) for part in _ELLIPSIS.split(wording) if (words := _WORD.findall(part))]
            for entry in self._entries if patterns else ():
                found = [pattern.search(self._text_of(entry)[0]) for pattern in patterns]
                if found[0] and all(found):
                    return self._located(quote, entry, found[0].start())
        return Quote(quote)

    def _text_of(self, entry: Entry) -> tuple[str, list[int]]:
        """The passages, then their notes, then the file's line in the file list; and where each starts."""
        if entry not in self._texts:
            parts = [passage.text for passage in entry.passages] + [passage.notes for passage in entry.passages]
            parts.append(f"{entry.name}: {entry.description}")
            self._texts[entry] = "\n".join(parts), [0, *accumulate(len(part) + 1 for part in parts)]
        return self._texts[entry]

    def _located(self, quote: str, entry: Entry, offset: int) -> Quote:
        starts, count = self._text_of(entry)[1], len(entry.passages)
        part = bisect_right(starts, offset) - 1
        if part < count:
            location = entry.passages[part].locate(offset - starts[part])
        else:
            location = entry.passages[part - count].location if part < 2 * count else "file list"
        return Quote(quote, entry.name, location or None, verified=True)


def _stands_alone(text: str, quote: str, offset: int) -> bool:
    """A quoted 12 is not found in 112."""
    before, after = text[offset - 1 : offset], text[offset + len(quote) : offset + len(quote) + 1]
    return not ((quote[0].isdigit() and before.isdigit()) or (quote[-1].isdigit() and after.isdigit()))


def _loosely(words: Sequence[str]) -> re.Pattern[str]:
    pattern = r"(?<!\d)" if words[0].isdigit() else ""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        pattern += re.escape(word)
        if following:  # Digits that were apart stay apart: 12.5 is not 125.
            pattern += _GAP % (word.isdigit() and following.isdigit())
    return re.compile(pattern + (r"(?!\d)" if words[-1].isdigit() else ""), re.IGNORECASE)
