"""Chooses what to show of evidence that does not fit: what was asked for, what the leaves concern, then the rest."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import NamedTuple

from gta_grader.evidence import Passage
from gta_grader.evidence.document import PASSAGE_SIZE
from gta_grader.judges.dossier import LABEL_TOKENS, Entry
from gta_grader.judges.reply import Lookup
from gta_grader.judges.retrieval import Index
from gta_grader.runtime.tokens import estimate_tokens

_HITS = 12
_SURE_HITS = 3
_OVERLAP = 200
_RANGE = re.compile(r"(\d+)(?:\s*(?:-|–|to|:)\s*[a-z]{0,3}(\d+))?")
_UNIT_WORDS = re.compile(r"\b(?:lines?|rows?|cells?|sheet|[a-z]{1,3}(?=\d))|[,!'\"]")


class Piece(NamedTuple):
    entry: Entry
    passage: Passage

    @property
    def text(self) -> str:
        return self.passage.text or self.passage.notes


class Excerpts:
    """The entries in pieces, indexed once and then drawn on for any leaves."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._pieces: list[Piece] = []
        self._spans: dict[Entry, range] = {}
        for entry in entries:
            start = len(self._pieces)
            self._pieces += [Piece(entry, part) for passage in entry.passages for part in _split(passage)]
            self._spans[entry] = range(start, len(self._pieces))
        self._index = Index([f"{piece.entry.name} {piece.passage.place} {piece.text}" for piece in self._pieces])

    def choose(
        self, entries: Sequence[Entry], queries: Sequence[str], lookups: Sequence[Lookup], room: int
    ) -> dict[Entry, list[Passage]]:
        """Passages of `entries` in reading order, within `room` tokens. An entry that fits is given whole."""
        work = [entry for entry in entries if entry.role != "input"]
        inputs = [entry for entry in entries if entry.role == "input"]
        hits = [self._search(query, part) for part in (work, inputs) if part for query in queries]
        work_fits = sum(entry.tokens for entry in work) <= room * 0.75
        small = [entry for entry in (*work, *inputs) if entry.tokens <= room / 4 / len(entries)]
        spans = [self._spans[entry] for entry in (*work, *inputs)]
        wanted = chain(
            *(self._spans[entry] for entry in work if work_fits),
            _in_turn([self._look_up(lookup, entries) for lookup in lookups]),
            _in_turn([found[:_SURE_HITS] for found in hits]),
            *(self._spans[entry] for entry in small),
            _in_turn([[*span[:1], *span[-1:]] for span in spans]),
            _in_turn(hits),
        )
        chosen: set[int] = set()
        used = self._fill(chosen, wanted, room)
        # Reading on from the top helps with leaves about the whole, but is not worth a full context.
        self._fill(chosen, _in_turn(spans), room // 2 - used)
        passages: dict[Entry, list[Passage]] = {entry: [] for entry in entries}
        for position in sorted(chosen):
            passages[self._pieces[position].entry].append(self._pieces[position].passage)
        whole = [entry for entry in entries if len(passages[entry]) == len(self._spans[entry])]
        return passages | {entry: list(entry.passages) for entry in whole}

    def _fill(self, chosen: set[int], wanted: Iterable[int], room: int) -> int:
        used = 0
        for position in wanted:
            cost = estimate_tokens(self._pieces[position].text) + LABEL_TOKENS
            if position not in chosen and used + cost <= room:
                chosen.add(position)
                used += cost
        return used

    def _search(self, query: str, entries: Sequence[Entry]) -> list[int]:
        among = set(entries)
        ranked = self._index.rank(query, _HITS if len(among) == len(self._spans) else len(self._pieces))
        return [position for position in ranked if self._pieces[position].entry in among][:_HITS]

    def _look_up(self, lookup: Lookup, entries: Sequence[Entry]) -> list[int]:
        named = [entry for entry in entries if entry.name == lookup.file] or entries
        positions = [position for entry in named for position in self._spans[entry]]
        if lookup.location:
            wanted = lookup.location.casefold()
            positions = [position for position in positions if _lies_in(self._pieces[position].passage, wanted)]
            return [*positions, *self._search(lookup.search, named)]
        return self._search(lookup.search, named) if lookup.search else positions


def _in_turn(lists: Sequence[Sequence[int]]) -> Iterator[int]:
    """The first of each list, then the second of each, and so on."""
    return (position for rank in zip_longest(*lists) for position in rank if position is not None)


def _split(passage: Passage) -> Iterator[Passage]:
    line = passage.start
    for part in _parts(passage.text):
        yield replace(passage, text=part, start=line, notes="")
        line += part.count("\n", 0, PASSAGE_SIZE)
    for part in _parts(passage.notes):
        yield Passage("", passage.location, notes=part)


def _parts(text: str) -> list[str]:
    """Overlapping, so that no phrase is lost on a boundary."""
    if len(text) <= 1.5 * PASSAGE_SIZE:
        return [text] if text else []
    return [text[start : start + PASSAGE_SIZE + _OVERLAP] for start in range(0, len(text), PASSAGE_SIZE)]


def _lies_in(passage: Passage, wanted: str) -> bool:
    """Whether the passage is within a location such as `pages 3-5`, `Sales, rows 900-950` or `Sales!B7`."""
    wanted = re.sub(r",(?<=\d,)(?=\d{3}\b)", "", wanted)
    if passage.place.casefold() == wanted:
        return True
    name, low, high = _span_of(wanted)
    own_name, own_low, own_high = _span_of(passage.location.casefold())
    return own_name.endswith(name) and (low is None or (own_low is not None and own_low <= high and low <= own_high))


def _span_of(location: str) -> tuple[str, int | None, int]:
    """A location's words without its unit, and the ends of its last range of numbers."""
    ranges = list(_RANGE.finditer(location))
    words = _UNIT_WORDS.sub(" ", location[: ranges[-1].start() + 1] if ranges else location)
    name = " ".join(word.removesuffix("s") for word in (words[:-1] if ranges else words).split())
    return (name, int(ranges[-1][1]), int(ranges[-1][2] or ranges[-1][1])) if ranges else (name, None, 0)
