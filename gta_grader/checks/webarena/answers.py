"""The agent's answer, against a text that it must equal or texts that it must include."""

from collections.abc import Sequence
from typing import Self

from pydantic import model_validator

from gta_grader.checks.base import Finding
from gta_grader.checks.language.phrases import fold
from gta_grader.checks.webarena.base import Alternatives, Ruling, TextCheck, quoted, wanted
from gta_grader.checks.webarena.tokens import Token, are_same, at, places, tokens_of
from gta_grader.evidence import Evidence
from gta_grader.model.webarena import upstream
from gta_grader.model.webarena.state import Ending
from gta_grader.model.webarena.tasks import IMPOSSIBLE, OR, gives_up

_ARTICLES = ("a", "an", "the", '"', "'")
_DENIALS = ("not", "never")
_BETWEEN_GUESSES = (",", ";", "/", "|", ".", "or", "and", "either", "maybe")
_YES_OR_NO = ("yes", "no")


class StringMatch(TextCheck):
    exact_match: Alternatives | None = None

    @model_validator(mode="after")
    def _has_a_reference(self) -> Self:
        if self.exact_match is None and not self.must_include:
            raise ValueError("give `exact_match` or `must_include`")
        return self

    def run(self, evidence: Evidence) -> Finding:
        if self.exact_match != IMPOSSIBLE:
            return super().run(evidence)
        answer, cause = evidence.submission.final_message, evidence.submission.ending.early_exit
        observed = f"no decision, as the agent ended with: {cause}" if cause else quoted(answer)
        return Finding(credit=gives_up(answer) and not cause, expected=quoted(IMPOSSIBLE), observed=observed)

    def decide(self, ending: Ending) -> Ruling:
        exact, items = self.exact_match and ending.filled(self.exact_match), ending.all_filled(self.must_include)
        answer = _Answer(ending.answer, items)
        faults = [fault for item in items if (fault := answer.fault_with(item))]
        is_equal = not exact or any(are_same(one, answer.tokens, is_alone=True) for one in _choices(exact))
        rule = max(faults, key=lambda one: one != "hedge") if faults else _leniency(ending.answer, exact, items)
        return Ruling(is_equal and not faults, wanted(exact, items), quoted(ending.answer), rule)


def _choices(reference: str) -> list[list[Token]]:
    return [tokens for part in reference.split(OR) if (tokens := tokens_of(part))]


class _Answer:
    def __init__(self, text: str, items: Sequence[str]) -> None:
        self.tokens = tokens_of(text)
        self._spans = {
            item: [
                range(start, start + len(choice))
                for choice in _choices(item)
                for start in places(choice, self.tokens, is_alone=len(items) == 1)
            ]
            for item in items
        }
        asked_for = {index for spans in self._spans.values() for span in spans for index in span}
        values = {index for index, token in enumerate(self.tokens) if _is_value(token)}
        self._rivals = values - asked_for
        self._is_only_guesses = bool(self._rivals) and all(
            _is_value(token) or token.text in _BETWEEN_GUESSES for token in self.tokens
        )

    def fault_with(self, item: str) -> str | None:
        """The rule by which the answer does not state it."""
        if not (spans := self._spans[item]):
            return "whole-words"
        if not (affirmed := [span for span in spans if not self._is_denied(span)]):
            return "denial"
        return "hedge" if all(map(self._is_hedged, affirmed)) else None

    def _is_denied(self, span: range) -> bool:
        first = span.start - (at(self.tokens, span.start - 1).text in _ARTICLES)
        if any(one.starts_line for one in self.tokens[first : span.start + 1]):
            return False
        other, last = at(self.tokens, first - 2).text, at(self.tokens, first - 1).text
        return (last in _DENIALS and other != "or") or (other, last) == ("'", "t")

    def _is_hedged(self, span: range) -> bool:
        own = self.tokens[span.start]
        if len(span) > 1 or not _is_value(own):
            return False
        if self._is_only_guesses and any(self.tokens[index].is_number == own.is_number for index in self._rivals):
            return True
        return any(self._has_rival(span.start, step) for step in (1, -1))

    def _has_rival(self, index: int, step: int) -> bool:
        """Whether "or" leads from this value to another, as in "5, or maybe 6"."""
        between = []
        while (text := at(self.tokens, index := index + step).text) in (",", "or", "maybe"):
            between.append(text)
        return "or" in between and index in self._rivals


def _is_value(token: Token) -> bool:
    return token.is_number or token.text in _YES_OR_NO


def _leniency(answer: str, exact: str | None, items: Sequence[str]) -> str:
    """The rule that accepts what WebArena's own code does not."""
    cleaned = upstream.clean(upstream.clean(answer))
    refused = [exact] if exact and upstream.clean(exact) != cleaned else []
    refused += [item for item in items if not upstream.includes(cleaned, item, is_alone=len(items) == 1)]
    if any(OR in one for one in refused):
        return "alternatives"
    by_value = (one for one in refused if len(one) == 1 or fold(one) not in fold(answer))
    return "number-values" if any(map(str.isdigit, "".join(by_value))) else "plain-text"
