"""How the agent went about its work: no loops, and recovery after an error."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from gta_grader.checks.base import Finding
from gta_grader.checks.fields import Text, one_or_more
from gta_grader.checks.traces.base import TraceCheck, describe, place, require_every_call
from gta_grader.checks.traces.patterns import is_named
from gta_grader.evidence import Evidence
from gta_grader.model import CannotGrade
from gta_grader.model.trace import Call, Trace
from gta_grader.traces.cleaning import fingerprint

_LONGEST_CYCLE = 10


class _ConductCheck(TraceCheck):
    ignore: Annotated[list[Text], one_or_more] = Field(default_factory=list)

    def counted(self, trace: Trace) -> list[int]:
        """The places of the calls that are not ignored."""
        ignored = {tool for tool in {call.tool for call in trace.calls} for name in self.ignore if is_named(tool, name)}
        return [index for index, call in enumerate(trace.calls) if call.tool not in ignored]


class NoLoops(_ConductCheck):
    max_repeats: Annotated[int, Field(ge=1)] = 2

    def inspect(self, trace: Trace, evidence: Evidence) -> Finding:
        expected = f"no call, or cycle of calls, made more than {self.max_repeats} times running"
        places = self.counted(trace)
        calls = [trace.calls[index] for index in places]
        marks = [hash((call.tool, fingerprint(call.arguments), call.altered)) for call in calls]
        # Calls whose arguments are not recorded may all differ.
        sure = [object() if call.arguments_json == "null" else mark for call, mark in zip(calls, marks, strict=True)]
        if loop := self._loop(sure):
            observed = f"{', '.join(describe(calls[index]) for index in loop)}, {self.max_repeats + 1} times running"
            return Finding(credit=False, expected=expected, observed=observed, location=place(places[loop[0]]))
        if sure != marks and self._loop(marks):
            raise CannotGrade("the trace does not hold the arguments that would show whether its calls repeat")
        require_every_call(trace.gaps)
        return Finding(credit=True, expected=expected, observed=f"no loop in {len(calls)} calls", location="trace")

    def _loop(self, marks: Sequence[object]) -> range | None:
        """The first round of a cycle that repeats too often."""
        for length in range(1, _LONGEST_CYCLE + 1):
            repeated = 0
            for index in range(length, len(marks)):
                repeated = repeated + 1 if marks[index] == marks[index - length] else 0
                if repeated == length * self.max_repeats:
                    return range(index + 1 - repeated - length, index + 1 - repeated)
        return None


class Recovers(_ConductCheck):
    same_tool: bool = False

    def inspect(self, trace: Trace, evidence: Evidence) -> Finding:
        expected = f"after each failed call, a later call{' to the same tool' * self.same_tool} that succeeds"
        calls = {index: trace.calls[index] for index in self.counted(trace)}
        require_every_call(trace.gaps)
        if (index := self._stranded(calls, failures=("error",), successes=("ok", "unknown"))) is not None:
            observed = f"{describe(calls[index])} failed ({calls[index].cause}), and none followed"
            return Finding(credit=False, expected=expected, observed=observed, location=place(index))
        if self._stranded(calls, failures=("error", "unknown"), successes=("ok",)) is not None:
            raise CannotGrade("the trace does not say whether its last calls succeeded")
        failed = sum(call.outcome == "error" for call in calls.values())
        observed = f"{failed} failed, each followed by a success" if failed else "no call failed"
        return Finding(credit=True, expected=expected, observed=observed, location="trace")

    def _stranded(self, calls: dict[int, Call], failures: Sequence[str], successes: Sequence[str]) -> int | None:
        """The first failure with no success after it. One from the same reply was made before the error was seen."""
        group = {index: call.tool if self.same_tool else "" for index, call in calls.items()}
        last = {group[index]: index for index, call in calls.items() if call.outcome in successes}
        for index, call in calls.items():
            later = last.get(group[index], -1)
            if call.outcome in failures and (later <= index or (call.step and call.step == calls[later].step)):
                return index
        return None
