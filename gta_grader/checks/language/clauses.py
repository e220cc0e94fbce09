"""Which figures of a sentence belong to another label than the one asked for. When unsure, none does."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from gta_grader.checks.language.mentions import Span
from gta_grader.checks.language.wording import SERIES

_BREAK = re.compile(
    r"(?:(?:[,;•]|\s[-/|]\s"
    r"|\b(?:and|but|while|whereas|versus|vs\b\.?|against|compared|than|then|followed by)(?!\w))\s*)+"
    r"|(?<=[\d%)]) (?=[A-Z][a-z]+:? \W?\d)"
)
_PREPOSITION = "(?i:in|for|at|on|during|among|across)"
# How a clause opens when it goes on about the same thing: "and made a profit of", "up from", "of which".
_GOES_ON = re.compile(
    r"(?:(?:with|to|the)\s+)*+(?:[^\w\s]*(?:\Z|\d)|(?:a|an|or|of|in|for|from|at|on|by|as|after|before|when|where|which"
    r"|that|this|these|it|its|they|their|we|our|up|down|about|around|nearly|almost|over|under|just|only|also|now|still|so"
    r"|last|next|further|i\.e|is|are|was|were|has|have|had|will|would|should|made|rose|fell|grew|sold|took|brought|came|went"
    r"|stood|hit|(?:total|reach|ris|fall|grow|bring|earn|mak|giv|leav|includ|exclud|generat|represent|averag)l?ing"
    r"|[a-z]{2,}[^e\W]ed)\b)"
)
_THEN_ITS_LABEL = re.compile(r"\s+(?:for|from|in|on)\s+(?!the (?:year|month|quarter)|last|a\b)|\s+(?!per\b|a\b)[^\W\d]")
_LEADS_TO_LABEL = re.compile(r"\s*(?:[a-z]+\s+)?(?:in|for|during|on)\s+(?:the\s+)?")
_IS_REFERENCE = re.compile(r"\b(?:from|than|over|below|above|since|after|unlike)\s+\Z", re.IGNORECASE)
_RESPECTIVELY = re.compile(r"\brespectively\b")


class Sentence:
    """`labels` and `figures` are places in `text`, in order."""

    def __init__(self, text: str, labels: Sequence[Span], figures: Sequence[Span]) -> None:
        self._text, self._labels = text, labels
        self._figures = [figure for figure in figures if not any(_meet(figure, label) for label in labels)]
        whole = (*labels, *figures)
        self._breaks = [found for found in _BREAK.finditer(text) if not any(_meet(found.span(), one) for one in whole)]
        self._starts = [0, *(found.end() for found in self._breaks)]

    def foreign_figures(self) -> list[Span]:
        series = next((one for one in SERIES if one.fullmatch(self._text, *self._labels[0])), None)
        kinds: dict[str, list[Span]] = {}
        for figure in self._figures:
            kinds.setdefault(self._kind(figure), []).append(figure)
        foreign = []
        for figures in kinds.values():
            own = self._by_position(figures) or (
                self._in_series(figures, series) if series else self._by_clause(figures)
            )
            foreign += [figure for figure in figures if figure not in own]
        return sorted(foreign)

    def _kind(self, figure: Span) -> str:
        """Only figures of one kind compete: one label may have both "3,000 units" and "$150,000"."""
        written = self._text[slice(*figure)]
        if re.search(r"%|cent", written):
            return "share"
        if re.search(r"[$€£¥₹]|[A-Z]{3}", written):
            return "money"
        if SERIES[-1].fullmatch(written):
            return "year"
        is_aside = written[0].isalpha() and re.search(r"\d,?\d\d", SERIES[-1].sub("", self._text))
        return "word" if is_aside and not re.search(r"\d", written) else "plain"

    def _clause(self, span: Span) -> int:
        return bisect_right(self._starts, span[0]) - 1

    def _words(self, clause: int) -> str:
        return self._text[self._starts[clause] : self._breaks[clause].start() if clause < len(self._breaks) else None]

    def _by_position(self, figures: list[Span]) -> list[Span]:
        """In "A, B and C were 1, 2 and 3, respectively", counted back from each list's last item."""
        if not _RESPECTIVELY.search(self._text) or len(figures) < 2:
            return []
        own = []
        for label in self._labels:
            clause = last = self._clause(label)
            before, after = (
                self._text[self._starts[clause] : label[0]],
                self._words(clause)[label[1] - self._starts[clause] :],
            )
            if not (
                clause and "and" in self._breaks[clause - 1][0] and re.fullmatch(r"(?:(?:in|for|the)\s+)*", before)
            ):
                ends = (index + 1 for index in range(clause, len(self._breaks)) if "and" in self._breaks[index][0])
                last = next(ends, 0)
                if (
                    not last
                    or len(after.split()) > 1
                    or any(label[0] < start < self._starts[last] for start, _ in figures)
                ):
                    return figures  # It is no item of the list, and so covers them all.
            own += figures[max(len(figures) - 1 - (last - clause), 0) :][:1]
        return own

    def _by_clause(self, figures: list[Span]) -> list[Span]:
        """A label keeps the first figure that it comes to, and later ones until a clause has another subject."""
        own = []
        for label in self._labels:
            home = self._clause(label)
            first = next((figure for figure in figures if self._clause(figure) >= home), None)
            if first is None:
                return figures
            start = self._clause(first)
            own += [figure for figure in figures if self._clause(figure) == start]
            if start > home == 1:  # "At $150,000, kettles led"
                own += [figure for figure in figures if self._clause(figure) == 0 and self._goes_on(0)]
            end = self._end_of_topic(label, start) or self._end_of_subject(label, first, figures)
            own += [figure for figure in figures if start < self._clause(figure) < end]
        return own

    def _goes_on(self, clause: int) -> bool:
        words = self._words(clause)
        words = words if clause else words[:1].lower() + words[1:]
        return bool(_GOES_ON.match(words) or any(series.match(words) for series in SERIES))

    def _end_of_topic(self, label: Span, start: int) -> int:
        """ "In the North, …" and "North: …" hold until the next such opening. 0 if the label is neither."""
        home = self._clause(label)
        if re.match(r":\s*[^\W\d]{4}", self._text[label[1] : label[1] + 9]):
            opening = r"[^:]*:(?!\s*\W?\d)"
        elif re.fullmatch(rf"\s*{_PREPOSITION}\s+(?:the\s+)?", self._text[self._starts[home] : label[0]]):
            opening = rf"{_PREPOSITION}\s+[^\W\d]|.*\d\s+(?:in|for)\s+(?:the\s+)?[A-Z]"
        else:
            return 0
        later = range(start + 1, len(self._starts))
        return next((clause for clause in later if re.match(opening, self._words(clause))), later.stop)

    def _end_of_subject(self, label: Span, first: Span, figures: list[Span]) -> int:
        later = range(self._clause(first) + 1, len(self._starts))
        for clause in later:
            ends = [end for start, end in figures if self._clause((start, end)) == clause]
            # "$5 from kettles and $6 from toasters", "kettles made $5, against $6 for toasters"
            is_parallel = first < label or re.search("against|versus|vs|compared|than", self._breaks[clause - 1][0])
            named = (
                _THEN_ITS_LABEL.match(self._text, ends[0], self._starts[clause] + len(self._words(clause)))
                if ends
                else None
            )
            if named and is_parallel and not any(series.match(self._text, named.end()) for series in SERIES):
                return clause
            # "Kettles, $5; toasters, $6"
            if (ends or ";" in self._breaks[clause - 1][0]) and not self._goes_on(clause):
                return clause
        return later.stop

    def _in_series(self, figures: list[Span], series: re.Pattern[str]) -> list[Span]:
        """The label is a month, say, so its rivals are known: a figure is foreign only if another month has it."""
        names = [found.span() for found in series.finditer(self._text)]
        names = [name for name in names if not any(_meet(name, figure) for figure in figures)]
        rivals = {name for name in names if not any(_meet(name, label) for label in self._labels)}
        owners = dict(self._owners(figures, names))
        own = [figure for figure in figures if not rivals.issuperset(owners.get(figure) or [(0, 0)])]
        # "After a strong July, revenue fell to $96,200, which made August the weakest month"
        return own or [one for one in figures if all(self._clause(name) != self._clause(one) for name in owners[one])]

    def _owners(self, figures: list[Span], names: list[Span]) -> Iterator[tuple[Span, list[Span]]]:
        bound = {figure: name for figure in figures for name in names if self._are_bound(figure, name)}
        yield from ((figure, [name]) for figure, name in bound.items())
        free = [name for name in names if name not in bound.values()]
        free = [name for name in free if not _IS_REFERENCE.search(self._text, max(name[0] - 9, 0), name[0])] or free
        left = [figure for figure in figures if figure not in bound]
        # "July and August brought $5 and $6"
        in_order = len(free) == len(left) > 1 and (free[-1] < left[0] or left[-1] < free[0])
        for figure in left:
            near, beside = (
                [one for one in spans if self._clause(one) == self._clause(figure)] for spans in (free, left)
            )
            if in_order or len(near) == len(beside):
                yield figure, [free[left.index(figure)] if in_order else near[beside.index(figure)]]
            elif near:
                yield figure, near
            else:
                earlier = [name for name in free if name < figure] or [name for name in names if name < figure]
                yield (
                    figure,
                    [name for name in names if self._clause(name) == self._clause(earlier[-1])]
                    if earlier
                    else names[:1],
                )

    def _are_bound(self, figure: Span, name: Span) -> bool:
        """ "$5 in July", "$5 (July)" or "July's $5"."""
        if name < figure:
            return self._text[name[1] : figure[0]] in ("'s ", ": ")
        between = self._text[figure[1] : name[0]]
        is_bracketed = between.strip() == "(" and self._text.startswith(")", name[1])
        return is_bracketed or (self._clause(figure) == self._clause(name) and bool(_LEADS_TO_LABEL.fullmatch(between)))


def _meet(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]
