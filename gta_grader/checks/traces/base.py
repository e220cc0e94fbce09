"""What the trace checks share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field, field_validator

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.fields import Text
from gta_grader.evidence import Evidence
from gta_grader.model import BrokenDeliverable, CannotGrade
from gta_grader.model.trace import Call, Trace
from gta_grader.traces import trace_of
from gta_grader.traces.timeline import brief

_EXCERPT_SIZE = 160


class EffortCheck(Check):
    @field_validator("path")
    @classmethod
    def _takes_no_path(cls, path: str | None) -> None:
        if path is not None:
            raise ValueError("this check reads the trace, not the deliverables")


class TraceCheck(EffortCheck):
    # The agent's own names for tools, each to the name that the check uses.
    names: dict[Text, Text] = Field(default_factory=dict)

    def run(self, evidence: Evidence) -> Finding:
        trace = trace_of(evidence)
        require_activity(evidence, trace)
        if self.names:
            calls = [replace(one, tool=self.names[one.tool]) if one.tool in self.names else one for one in trace.calls]
            trace = replace(trace, calls=calls)
        return self.inspect(trace, evidence)

    @abstractmethod
    def inspect(self, trace: Trace, evidence: Evidence) -> Finding: ...


def require_activity(evidence: Evidence, trace: Trace) -> None:
    """An agent that did nothing breaks no rule, and earns nothing by that."""
    if not (trace.calls or trace.gaps or trace.final or evidence.work):
        raise BrokenDeliverable("The agent made no call and delivered nothing.")


def require_every_call(gaps: Sequence[str]) -> None:
    if gaps:
        raise CannotGrade(f"the trace may not record every call: {gaps[0]}")


def describe(call: Call) -> str:
    return brief(call, _EXCERPT_SIZE)


def place(index: int) -> str:
    """As `gta-grader trace` numbers it."""
    return f"trace, call {index + 1}"
