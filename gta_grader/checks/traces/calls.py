"""Tools that were called, or were not."""

from functools import partial
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from gta_grader.checks.base import Finding
from gta_grader.checks.each_file import listing
from gta_grader.checks.traces import pairing
from gta_grader.checks.traces.base import TraceCheck, describe, place, require_every_call
from gta_grader.checks.traces.patterns import CallPattern, is_named
from gta_grader.evidence import Evidence
from gta_grader.model import CannotGrade
from gta_grader.model.trace import Call, Trace

_MAX_EXPECTED = 1_000
_listed = partial(listing, most=8)
_UNDECIDED = "the trace does not hold the arguments or the outcome that would decide whether it called {}"
_ORDER_WORDS = {"strict": "these calls and no other, in order", "in_order": "in this order", "any": "in any order"}

Pattern = Annotated[CallPattern, BeforeValidator(lambda value: {"tool": value} if isinstance(value, str) else value)]


class ToolCalls(TraceCheck):
    calls: Annotated[list[Pattern], Field(min_length=1, max_length=_MAX_EXPECTED)]
    order: Literal["strict", "in_order", "any"] = "any"
    credit: Literal["all", "recall", "precision", "f1"] = "all"

    def inspect(self, trace: Trace, evidence: Evidence) -> Finding:
        found = [pattern.search(trace.calls, evidence) for pattern in self.calls]
        pair = pairing.in_any_order if self.order == "any" else pairing.in_order
        paired = pair([[index for index, is_sure in one.items() if is_sure] for one in found])
        possible = pair([list(one) for one in found])
        credit = self._credit(len(paired), len(trace.calls))
        if credit != self._credit(len(possible), len(trace.calls)):
            raise CannotGrade(_UNDECIDED.format(self.calls[min(possible - paired)].description))
        if len(paired) < len(self.calls) or self.credit in ("precision", "f1") or (self.order == "strict" and credit):
            require_every_call(trace.gaps)
        wanted = _listed([pattern.description for pattern in self.calls])
        return Finding(
            credit=credit,
            expected=f"a call to {wanted}"
            if len(self.calls) == 1 and self.order != "strict"
            else f"{_ORDER_WORDS[self.order]}: {wanted}",
            observed=self._observed(paired, [bool(one) for one in found], trace.calls),
            location="trace",
        )

    def _credit(self, paired: int, made: int) -> float:
        wanted = len(self.calls)
        return {
            "all": paired == wanted and (self.order != "strict" or made == wanted),
            "recall": paired / wanted,
            "precision": paired / (made or 1),
            "f1": 2 * paired / (wanted + made),
        }[self.credit]

    def _observed(self, paired: set[int], has_match: list[bool], made: list[Call]) -> str:
        if not made:
            return "no calls"
        summary = f"{len(paired)} of the {len(self.calls)} expected, among {len(made)} made"
        missing = next((index for index in range(len(self.calls)) if index not in paired), None)
        if missing is None:
            return f"{summary}: {_listed([call.tool for call in made])}"
        pattern = self.calls[missing]
        if has_match[missing]:
            fault = "too few times" if self.order == "any" else "out of order or too few times"
            return f"{summary}; {pattern.description} was called {fault}: {_listed([call.tool for call in made])}"
        if near := next((call for call in made if is_named(call.tool, pattern.tool)), None):
            return f"{summary}; no {pattern.description}, but {describe(near)} -> {near.outcome}"
        return (
            f"{summary}; no call to {pattern.tool}, but to {_listed(list(dict.fromkeys(call.tool for call in made)))}"
        )


class ToolNotCalled(TraceCheck, CallPattern):
    def inspect(self, trace: Trace, evidence: Evidence) -> Finding:
        expected = f"no call to {self.description}"
        found = self.search(trace.calls, evidence)
        for index, is_sure in found.items():
            if is_sure:
                return Finding(
                    credit=False, expected=expected, observed=describe(trace.calls[index]), location=place(index)
                )
        if found:
            raise CannotGrade(_UNDECIDED.format(self.description))
        require_every_call(trace.gaps)
        return Finding(credit=True, expected=expected, observed=f"none among {len(trace.calls)} made", location="trace")
