"""Picks the few statements of the work that the model reads for one fact."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import chain, islice
from typing import NamedTuple

from gta_grader.evidence import Exhibit
from gta_grader.judges.embedded.fact import Fact
from gta_grader.judges.embedded.figures import figures, respell
from gta_grader.judges.embedded.screening import Screen
from gta_grader.judges.embedded.statements import Statement, statements
from gta_grader.judges.embedded.words import FUNCTION_WORDS, is_foreign, terms, words
from gta_grader.judges.retrieval import Index

_RETRIEVED = 200
_CONSIDERED = 30
_MOST_LEADS = 4
# In characters. More text costs time and blurs the answer.
_BUDGET = 650
_LANGUAGE_SAMPLE = 3_000
_REFERS_BACK = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|as a result)\b", re.IGNORECASE)


class Excerpt(NamedTuple):
    """What the model reads, and the statements in it that a pass would rest on."""

    text: str
    grounds: tuple[Statement, ...]


class Selection(NamedTuple):
    """`narrow` is the best statement with what it needs to be understood; `wide` adds all else that may bear."""

    narrow: Excerpt
    wide: Excerpt


class Work:
    """The text of some exhibits, cut and indexed once for all the facts that are sought in it."""

    def __init__(self, exhibits: Sequence[Exhibit]) -> None:
        self._exhibits = exhibits
        self._statements = [statement for exhibit in exhibits for statement in statements(exhibit)]
        self._index = Index([statement.text for statement in self._statements])
        self.is_empty = not self._statements

    @cached_property
    def foreign_file(self) -> str | None:
        for exhibit in self._exhibits:
            if is_foreign(" ".join(passage.text for passage in exhibit.document.passages[:3])[:_LANGUAGE_SAMPLE]):
                return exhibit.name
        return None

    def select(self, fact: Fact, screen: Screen) -> Selection:
        everything = self._statements

        @cache
        def reading(statement: Statement) -> str:
            return respell(statement.reading(fact.terms), fact.figures)

        @cache
        def is_admitted(at: int) -> bool:
            return 0 <= at < len(everything) and screen.admits(everything[at], self._beside(at, 1))

        def excerpt(positions: Iterable[int], grounds: Iterable[int]) -> Excerpt:
            chosen: set[int] = set()
            size = 0
            for at in filter(is_admitted, positions):
                if at not in chosen and (not chosen or size + len(reading(everything[at])) <= _BUDGET):
                    chosen.add(at)
                    size += len(reading(everything[at]))
            text = " ".join(reading(everything[at]) for at in sorted(chosen))
            return Excerpt(text, tuple(everything[at] for at in sorted(chosen.intersection(grounds) or chosen)))

        hits = list(islice(filter(is_admitted, self._index.rank(_query(fact), _RETRIEVED)), _CONSIDERED))
        leads = _cover(fact, {at: reading(everything[at]) for at in hits})
        best = self._with_context(leads[0]) if leads else []
        context = [at for lead in leads for at in self._with_context(lead)]
        nearby = [lead + step for step in (1, -1) for lead in leads if everything[lead].columns is None]
        nearby = [at for at in nearby if is_admitted(at) and not (everything[at].is_heading and at - 1 in leads)]
        # A short work is read whole, since a paraphrase may share no word with the fact.
        rest = range(min(len(everything), _CONSIDERED)) if not hits or self._is_short else ()
        return Selection(
            excerpt(best, [at for at in best if at == leads[0] or not everything[at].is_heading]),
            excerpt(chain(leads, context, hits[:_MOST_LEADS], nearby, hits[: 2 * _MOST_LEADS], rest), leads),
        )

    @cached_property
    def _is_short(self) -> bool:
        return sum(len(statement.text) for statement in self._statements) <= _BUDGET

    def _beside(self, at: int, step: int) -> Statement | None:
        other = self._statements[at + step] if 0 <= at + step < len(self._statements) else None
        return other if other and other.exhibit is self._statements[at].exhibit else None

    def _with_context(self, at: int) -> list[int]:
        """A statement, its heading, and its neighbours where one refers back to the other."""
        statement, after = self._statements[at], self._beside(at, 1)
        positions = [at]
        if _REFERS_BACK.match(statement.text) and self._beside(at, -1):
            positions.append(at - 1)
        if statement.heading:
            positions.append(self._statements.index(statement.heading, 0, at))
        if after and (statement.is_heading or statement.text.endswith("?") or _REFERS_BACK.match(after.text)):
            positions.append(at + 1)
        return positions


def _query(fact: Fact) -> str:
    """The fact's words, and its numbers also as a table would hold them."""
    content = [word for word in fact.text.split() if not FUNCTION_WORDS.issuperset(words(word))]
    return " ".join([*content, *(f"{figure.values[0].normalize():f}" for figure in fact.figures)])


def _cover(fact: Fact, readings: dict[int, str]) -> list[int]:
    """Few statements that between them hold most of the fact's words and numbers. Ties go to the better ranked."""
    holds = {}
    for at, text in readings.items():
        found = figures(text) if fact.figures else []
        amounts = {figure.text for figure in fact.figures if any(map(figure.equals, found))}
        holds[at] = terms(text) & fact.terms | {f"={amount}" for amount in amounts}
    leads: list[int] = []
    while holds and len(leads) < _MOST_LEADS:
        leads.append(best := max(holds, key=lambda at: len(holds[at])))
        holds = {at: held - holds[best] for at, held in holds.items() if held - holds[best]}
    return leads
