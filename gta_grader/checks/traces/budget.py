"""Limits on what a task may take."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from gta_grader.checks.base import Finding
from gta_grader.checks.fields import Figure, figure
from gta_grader.checks.traces.base import EffortCheck, require_activity, require_every_call
from gta_grader.evidence import Evidence
from gta_grader.model import CannotGrade
from gta_grader.traces import effort_of, trace_of

Limit = Annotated[Figure, Field(ge=0)] | None
_UNITS = {"steps": "steps", "calls": "calls", "seconds": "seconds", "tokens": "tokens", "cost": "dollars"}
# Prices are sums of floats, which must not pass a limit by their rounding alone.
_PLACES = 9


class Budget(EffortCheck):
    steps: Limit = None
    calls: Limit = None
    seconds: Limit = None
    tokens: Limit = None
    cost: Limit = None

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if not self._limits():
            raise ValueError(f"give a limit on one of {', '.join(_UNITS)}")
        return self

    def _limits(self) -> dict[str, float]:
        return {name: limit for name in _UNITS if (limit := getattr(self, name)) is not None}

    def run(self, evidence: Evidence) -> Finding:
        if not (effort := effort_of(evidence)):
            raise CannotGrade("the submission has no trace")
        if effort.format:
            require_activity(evidence, trace_of(evidence))
        recorded = {
            "steps": effort.steps,
            "calls": effort.calls.total if effort.calls else None,
            "seconds": effort.seconds,
            "tokens": effort.tokens.input + effort.tokens.output if effort.tokens else None,
            "cost": effort.cost,
        }
        limits = self._limits()
        spent = {name: round(value, _PLACES) for name in limits if (value := recorded[name]) is not None}
        over = {name: value for name, value in spent.items() if value > limits[name]}
        if not over and (unknown := [name for name in limits if name not in spent]):
            raise CannotGrade(effort.unreadable or f"neither the trace nor run.json gives the {' or '.join(unknown)}")
        if not over and limits.keys() & {"steps", "calls"}:
            require_every_call(effort.gaps)
        return Finding(credit=not over, expected=f"at most {_amounts(limits)}", observed=_amounts(over or spent))


def _amounts(figures: dict[str, float]) -> str:
    return ", ".join(f"{figure(value)} {_UNITS[name]}" for name, value in figures.items())
