"""Picks the few statements of the work that the model reads for one fact."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from gta_grader.evidence import Exhibit
from gta_grader.judges.embedded.fact import Fact
from gta_grader.judges.embedded.figures import figures, respell
from gta_grader.judges.embedded.screening import Screen
from gta_grader.judges.embedded.statements import Statement, statements
from gta_grader.judges.embedded.words import FUNCTION_WORDS, is_foreign, terms, wording, words
from gta_grader.judges.retrieval import Index

_RETRIEVED = 200
_CONSIDERED = 30
_MOST_LEADS = 4
# In characters. More text costs time and blurs the answer.
_BUDGET = 650
_LANGUAGE_SAMPLE = 3_000
_SEVERAL_SUBJECTS = r"\b(?:and|but|while|whereas|than|versus|vs|against|compared|each|every|all|both)\b|\bfrom .* to\b"
# Keywords, one to a line, which the model would join into a statement.
_SCRAP = re.compile(r"(?:[a-z]+(?: [a-z]+){0,2}|[A-Z][a-z]+)[.:]")
_REFERS_BACK = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|as a result)\b", re.IGNORECASE)


class Excerpt(NamedTuple):
    """What the model reads, and the statements in it that a pass would rest on."""

    text: str
    grounds: tuple[Statement, ...]


class Selection(NamedTuple):
    """`bare` is the best statement and those it refers to, `narrow` adds its heading, `wide` all else that may bear."""

    bare: Excerpt
    narrow: Excerpt
    wide: Excerpt


class Work:
    """The text of some exhibits, cut and indexed once for all the facts that are sought in it."""

    def __init__(self, exhibits: Sequence[Exhibit]) -> None:
        self.statements = [statement for exhibit in exhibits for statement in statements(exhibit)]
        self.index = Index([statement.text for statement in self.statements])
        self.is_short = sum(len(statement.text) for statement in self.statements) <= _BUDGET
        self.foreign_file = next((exhibit.name for exhibit in exhibits if is_foreign(_opening(exhibit))), None)

    def beside(self, at: int, step: int) -> Statement | None:
        other = self.statements[at + step] if 0 <= at + step < len(self.statements) else None
        own = self.statements[at]
        return other if other and other.exhibit is own.exhibit and other.slide == own.slide else None

    def titled(self, at: int) -> list[int]:
        """A statement and its heading, if it has one."""
        heading = self.statements[at].heading
        return [at, self.statements.index(heading, 0, at)] if heading else [at]

    def with_context(self, at: int) -> list[int]:
        """A statement, its heading, and its neighbours where one refers back to the other."""
        before, statement, after = self.beside(at, -1), self.statements[at], self.beside(at, 1)
        positions = self.titled(at)
        if before and (before.text.endswith("?") or _REFERS_BACK.match(statement.text)):
            positions.append(at - 1)
        if after and (statement.is_heading or statement.text.endswith("?") or _REFERS_BACK.match(after.text)):
            positions.append(at + 1)
        return positions


class Search:
    """For one fact. Statements go by their position in the work."""

    def __init__(self, work: Work, fact: Fact, screen: Screen) -> None:
        self._work = work
        self._statements = work.statements
        self._fact = fact
        self._screen = screen
        self._readings: dict[int, str] = {}

    def selection(self) -> Selection:
        work, everything = self._work, self._statements
        hits = list(islice(filter(self._reading, work.index.rank(_query(self._fact), _RETRIEVED)), _CONSIDERED))
        # A short work is read whole, since a paraphrase may share no word with the fact.
        rest = range(min(len(everything), _CONSIDERED)) if work.is_short or not hits else range(0)
        rows = [at for at in hits if everything[at].is_row]
        if rows and not self._fact.has(_SEVERAL_SUBJECTS):
            # Given two rows, the model takes the name from one and the value from the other.
            own = self._own_row(rows)
            hits = [at for at in hits if at == own or at not in rows]
            self._readings |= {at: "" for at in (*rows, *rest) if at != own and everything[at].is_row}
        leads = self._cover(hits)
        if len(leads) > 1 and all(_SCRAP.fullmatch(self._reading(lead)) for lead in leads):
            return Selection(*[Excerpt("", ())] * 3)
        narrow = work.with_context(leads[0]) if leads else []
        bare = narrow[:1] + [at for at in narrow[1:] if not everything[at].is_heading]
        context = [at for lead in leads for at in work.with_context(lead)]
        nearby = [
            lead + step
            for step in (1, -1)
            for lead in leads
            if (other := work.beside(lead, step)) and not (other.is_heading or other.is_row or everything[lead].is_row)
        ]
        # Without its own heading, a statement would seem to stand under the one before it.
        others = map(work.titled, chain(hits[:_MOST_LEADS], nearby, hits[: 2 * _MOST_LEADS], rest))
        wide = chain(leads, context, *others)
        return Selection(self._excerpt(bare, bare), self._excerpt(narrow, bare), self._excerpt(wide, leads))

    def _reading(self, at: int) -> str:
        """Empty for a statement that earns nothing."""
        if at not in self._readings:
            statement, fact = self._statements[at], self._fact
            is_admitted = self._screen.admits(statement, self._work.beside(at, 1))
            self._readings[at] = respell(statement.reading(fact.terms), fact.figures) if is_admitted else ""
        return self._readings[at]

    def _excerpt(self, positions: Iterable[int], grounds: Iterable[int]) -> Excerpt:
        """As many of `positions` as fit, in the work's order."""
        chosen: set[int] = set()
        size = 0
        for at in filter(self._reading, positions):
            if at not in chosen and (not chosen or size + len(self._reading(at)) <= _BUDGET):
                chosen.add(at)
                size += len(self._reading(at))
        quoted = sorted(chosen.intersection(grounds) or chosen)
        return Excerpt(self._joined(sorted(chosen)), tuple(self._statements[at] for at in quoted))

    def _joined(self, positions: list[int]) -> str:
        """A heading leads in only to what stands under it."""
        parts = []
        for at, following in zip_longest(positions, positions[1:]):
            is_next = following == at + 1 and self._work.beside(at, 1)
            is_under = following and self._statements[following].heading is self._statements[at]
            parts.append(self._reading(at) if is_next or is_under else re.sub(":$", ".", self._reading(at)))
        return " ".join(parts)

    def _own_row(self, rows: list[int]) -> int:
        """The row that the fact names, rather than one that only holds its value."""
        said, names = wording(self._fact.text), {at: wording(self._statements[at].row_name) for at in rows}
        named = [at for at in rows if names[at] in said and re.search("[a-z]", names[at])]
        best = self._cover(rows)[0]
        if not named or best in named:
            return best
        own = self._cover(named)[0]
        return best if names[own] in wording(self._reading(best)) else own

    def _cover(self, ranked: list[int]) -> list[int]:
        """Few statements that between them hold most of the fact's words and numbers. Ties go to the better ranked."""
        fact, holds = self._fact, {}
        for at in ranked:
            found = figures(self._reading(at)) if fact.figures else []
            amounts = {f"={figure.text}" for figure in fact.figures if any(map(figure.equals, found))}
            holds[at] = terms(self._reading(at)) & fact.terms | amounts
        leads: list[int] = []
        while holds and len(leads) < _MOST_LEADS:
            leads.append(best := max(holds, key=lambda at: len(holds[at])))
            holds = {at: held - holds[best] for at, held in holds.items() if held - holds[best]}
        return leads


def _opening(exhibit: Exhibit) -> str:
    return " ".join(passage.text for passage in exhibit.document.passages[:3])[:_LANGUAGE_SAMPLE]


def _query(fact: Fact) -> str:
    """The fact's words, and its numbers also as a table would hold them."""
    content = [word for word in fact.text.split() if not FUNCTION_WORDS.issuperset(words(word))]
    return " ".join([*content, *(f"{figure.values[0].normalize():f}" for figure in fact.figures)])
