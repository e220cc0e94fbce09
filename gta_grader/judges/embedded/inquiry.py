"""Looks for facts in one part of the work: first in the best statement alone, then in all that may bear."""

from collections.abc import Callable, Sequence

from gta_grader.evidence import Exhibit
from gta_grader.judges.embedded.fact import Fact
from gta_grader.judges.embedded.ruling import Odds, Ruling, objection, rule
from gta_grader.judges.embedded.screening import Screen
from gta_grader.judges.embedded.selection import Excerpt, Search, Selection, Work
from gta_grader.judges.embedded.words import is_foreign
from gta_grader.model import FULL_MARKS, Checkpoint, Verdict
from gta_grader.runtime.secrets import redact

Weigh = Callable[[Sequence[tuple[str, str]]], list[Odds]]

_LIKELY_SHARE = 0.7


class Inquiry:
    def __init__(self, exhibits: Sequence[Exhibit], goal: str, model: str, weigh: Weigh) -> None:
        self._exhibits = exhibits
        self._goal = goal
        self._model = model
        self._weigh = weigh
        self._work = Work(exhibits)

    def verdicts(self, leaves: Sequence[Checkpoint]) -> dict[str, Verdict]:
        if not self._work.statements:
            broken = [f"{one.name}: {one.document.broken}" for one in self._exhibits if one.document.broken]
            verdict = Verdict(score=0.0, by=self._model, reason=broken[0] if broken else "The work holds no text.")
            return dict.fromkeys((leaf.id for leaf in leaves), verdict)

        verdicts: dict[str, Verdict] = {}
        open_cases: dict[str, tuple[Fact, Selection]] = {}
        for leaf in leaves:
            fact = Fact(leaf.fact or "")
            if cause := "the leaf needs pictures of the work" if leaf.visual else fact.unfit:
                verdicts[leaf.id] = self._verdict(Ruling(None, cause))
                continue
            selection = Search(self._work, fact, Screen(fact, leaf.requirement, self._goal)).selection()
            objected = objection(fact, selection.wide.text) if selection.wide.text else Ruling(False)
            if objected and objected.is_met is False:
                verdicts[leaf.id] = self._verdict(objected)
            else:
                open_cases[leaf.id] = fact, selection

        return verdicts | self._ask(open_cases)

    def _ask(self, cases: dict[str, tuple[Fact, Selection]]) -> dict[str, Verdict]:
        # Most passes need only one sentence, which takes a third of the time and makes an exact quote.
        narrow = {name: (fact, selection.narrow) for name, (fact, selection) in cases.items()}
        likely = {name: case for name, case in narrow.items() if case[0].share_in(case[1].text) >= _LIKELY_SHARE}
        verdicts = self._passes(likely)
        verdicts |= self._decide({name: (fact, of.wide) for name, (fact, of) in cases.items() if name not in verdicts})
        # Other sentences can blur a paraphrase that is clear alone.
        unsure = {name: (fact, of.bare) for name, (fact, of) in cases.items() if verdicts[name].score is None}
        return verdicts | self._passes({name: case for name, case in unsure.items() if case != likely.get(name)})

    def _passes(self, cases: dict[str, tuple[Fact, Excerpt]]) -> dict[str, Verdict]:
        able = {
            name: (fact, best) for name, (fact, best) in cases.items() if best.text and not objection(fact, best.text)
        }
        return {name: verdict for name, verdict in self._decide(able).items() if verdict.score}

    def _decide(self, cases: dict[str, tuple[Fact, Excerpt]]) -> dict[str, Verdict]:
        all_odds = self._weigh([(fact.premise(excerpt.text), fact.text) for fact, excerpt in cases.values()])
        return {
            name: self._verdict(rule(fact, excerpt.text, odds), excerpt)
            for (name, (fact, excerpt)), odds in zip(cases.items(), all_odds, strict=True)
        }

    def _verdict(self, ruling: Ruling, excerpt: Excerpt | None = None) -> Verdict:
        if ruling.is_met and excerpt and not is_foreign(excerpt.text):
            quotes = tuple(statement.quote() for statement in excerpt.grounds)
            return Verdict(score=FULL_MARKS, by=self._model, reason="The work states the fact.", quotes=quotes)
        if ruling.is_met or (ruling.is_met is False and self._work.foreign_file):
            ruling = Ruling(None, f"{self._work.foreign_file or 'the text'} is not in English")
        if ruling.is_met is None:
            reason = f"The embedded judge abstained: {ruling.cause}. A chat judge can decide it (--judge MODEL)."
            return Verdict(score=None, by=self._model, reason=redact(reason))
        reason = f"The work does not state the fact{ruling.cause and ': '}{ruling.cause}."
        return Verdict(score=0.0, by=self._model, reason=redact(reason))
