"""What belongs to a label: its part of a sentence, its row, its column, or the figure just under it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise

from gta_grader.checks.language.clauses import Sentence
from gta_grader.checks.language.mentions import Span, Spelling

_SENTENCE_END = re.compile(r"""[.!?]["')]?[ \u00a0]+(?=[^\sa-z])|[。！？]|,(?= ?"[^"\n]{1,80}":)""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:approx|avg|ca|co|corp|dr|est|excl|fig|inc|incl|ltd|max|min|mio|mrs?|ms|no|rs|st|vs"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)|\b[a-z]\.[a-z]|(?:^|\s)\d\d?(?=\. \w+ \d{4}))\.",
    re.IGNORECASE,
)
_RUNS_ON = re.compile(r"\b(?:a|an|the|of|to|at|by|in|on|is|are|was|were|and|for|from)\Z")
_CONTINUES = re.compile(r" *(?!\d+[.)] |[\w ]{1,30}:)[a-z\d$€£(]")
# A figure or a date with no words but its unit or month.
_BARE = re.compile(r"[^\w\n]{0,4}(?:[A-Z]{3} ?|[A-Z][a-z]{2,8}\.? (?=\d\d?,))?\d[\d\W]*(?:[^\W\d]{1,12}[\d\W]*)?")
_NO_VALUE = re.compile(r"\W*|n/?a|none|null|tb[cd]", re.IGNORECASE)
_YEAR = re.compile(r"(?:19|20)\d\d")
_WRAPPED_LINE = 50
_LABEL_LINE = 60
# Anything longer is data, whose clauses would be slow to compare and mean nothing.
_LONGEST_SENTENCE = 1_000


class Layout:
    def __init__(self, text: str, spelling: Spelling[object]) -> None:
        self._spelling = spelling
        self._text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def tied_to(self, label: Iterable[Span]) -> list[Span]:
        """In order, without overlaps, and without the label itself, which may hold a number."""
        places = list(label)
        spans: set[Span] = set()
        seen: set[tuple[int, int]] = set()
        sentences: dict[Span, list[Span]] = {}
        for row, group in groupby(places, lambda place: bisect_right(self._starts, place[0]) - 1):
            within = list(group)
            if is_row := _separator(self._lines[row]):
                spans.add(self._line(row))
                spans.update(self._columns(row, [start for start, _ in within], seen))
            else:
                spans.update(self._figure_under(row))
            stops = [*(start for start, _ in self._cells(row)), self._line(row)[1]] if is_row else self._stops
            for start, end in within:
                last = min(bisect_right(stops, end - 1), len(stops) - 1)
                sentences.setdefault((stops[bisect_right(stops, start) - 1], stops[last]), []).append((start, end))
        foreign = [figure for sentence, labels in sentences.items() for figure in self._foreign(sentence, labels)]
        edges = [0, *(edge for place in _merged([*places, *foreign]) for edge in place), len(self._text)]
        return overlap(_merged([*spans, *sentences]), list(zip(edges[::2], edges[1::2], strict=True)))

    def _foreign(self, sentence: Span, labels: Sequence[Span]) -> list[Span]:
        start, end = sentence
        if end - start > _LONGEST_SENTENCE or not (figures := self._figures(start, end)):
            return []
        found = Sentence(self._text[start:end], _moved(labels, -start), _moved(figures, -start)).foreign_figures()
        return _moved(found, start)

    def _figures(self, start: int, end: int) -> list[Span]:
        return sorted({found[:2] for found in self._spelling.mentions(self._text, start, end)})

    def _line(self, row: int) -> Span:
        return self._starts[row], self._starts[row + 1] - 1

    @cached_property
    def _stops(self) -> list[int]:
        """Where each sentence starts."""
        text = self._text
        dots = {found.end() - 1 for found in _ABBREVIATION.finditer(text)}
        stops = [found.end() for found in _SENTENCE_END.finditer(text) if found.start() not in dots]
        pairs = zip(self._starts[1:], pairwise(self._lines), strict=False)
        stops += [start for start, (line, following) in pairs if not _wraps(line.rstrip(), following)]
        return sorted([0, *stops, len(text)])

    def _columns(self, header: int, offsets: Sequence[int], seen: set[tuple[int, int]]) -> Iterator[Span]:
        """The figures under the labels at these offsets of a header, down to the next header."""
        cells = self._cells(header)
        if any(_is_bare(text := self._text[slice(*cell)]) and not _YEAR.fullmatch(text.strip()) for cell in cells):
            return
        columns = {bisect_right(cells, offset, key=lambda cell: cell[0]) - 1 for offset in offsets}
        # A label that recurs down a column must not have the rest of it read again each time.
        columns = {column for column in columns if (header, column) not in seen}
        for row in range(header + 1, len(self._lines)) if columns else ():
            if not self._lines[row]:
                continue
            if not _separator(self._lines[row]):
                return
            cells = self._cells(row)
            texts = [self._text[slice(*cell)].strip() for cell in cells]
            filled = [index for index, text in enumerate(texts) if index in columns and not _NO_VALUE.fullmatch(text)]
            figures = [cells[index] for index in filled if _is_bare(texts[index])]
            # Words where a figure is due, in a row with no figure but years: the next header.
            if filled and not figures and all(not _is_bare(text) or _YEAR.fullmatch(text) for text in texts):
                return
            seen.update((row, column) for column in columns if column < len(cells))
            yield from figures

    def _cells(self, row: int) -> list[Span]:
        line = self._lines[row]
        edges = accumulate((len(cell) + 1 for cell in line.split(_separator(line))), initial=self._starts[row])
        return [(start, end - 1) for start, end in pairwise(edges)]

    def _figure_under(self, row: int) -> Iterator[Span]:
        if not _is_label(self._lines[row]) or (under := self._neighbour(row, 1)) is None:
            return
        if _is_bare(self._lines[under]) and (self._lines[row].rstrip().endswith(":") or self._labels_lead(row)):
            yield self._line(under)

    def _labels_lead(self, row: int) -> bool:
        """False in a run of tiles that opens with a figure, where each label stands under its own."""
        for _ in range(_LABEL_LINE):
            figure = self._neighbour(row, -1)
            if figure is None or not _is_bare(self._lines[figure]):
                break
            label = self._neighbour(figure, -1)
            if label is None or not _is_label(self._lines[label]):
                return False
            row = label
        return True

    def _neighbour(self, row: int, direction: int) -> int | None:
        """The next line with text, past one blank line at most."""
        rows = (row + direction, row + 2 * direction)
        return next((other for other in rows if 0 <= other < len(self._lines) and self._lines[other].strip()), None)


def overlap(first: Sequence[Span], second: Sequence[Span]) -> list[Span]:
    """What two ordered lists of spans share."""
    shared, one, two = [], 0, 0
    while one < len(first) and two < len(second):
        start, end = max(first[one][0], second[two][0]), min(first[one][1], second[two][1])
        if start < end:
            shared.append((start, end))
        one, two = (one + 1, two) if first[one][1] <= second[two][1] else (one, two + 1)
    return shared


def _moved(spans: Iterable[Span], by: int) -> list[Span]:
    return [(start + by, end + by) for start, end in spans]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def _separator(line: str) -> str | None:
    return "|" if line.startswith("|") else "\t" if "\t" in line else None


def _is_bare(text: str) -> bool:
    return len(text := text.strip()) <= _LABEL_LINE and bool(_BARE.fullmatch(text))


def _is_label(line: str) -> bool:
    line = line.strip()
    return len(line) <= _LABEL_LINE and not _is_bare(line) and not re.search(r"[.!?]$|: *\S", line)


def _wraps(line: str, following: str) -> bool:
    if _separator(line) or _separator(following) or not following.strip():
        return False
    if _RUNS_ON.search(line[-6:]):
        return True
    return len(line) >= _WRAPPED_LINE and line[-1] not in ".!?" and bool(_CONTINUES.match(following))
