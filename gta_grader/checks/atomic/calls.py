"""Checks of the tools that an agent called."""

import json
from collections import Counter
from math import prod
from typing import Annotated, Any, Literal

from pydantic import Field

from gta_grader.checks.atomic.base import AtomicCheck, ReferenceCall, shortened, show_call, show_step
from gta_grader.checks.base import Finding
from gta_grader.checks.fields import Text
from gta_grader.model.atomic.steps import Prediction, Similar, Step, normalised

_Count = Annotated[int, Field(ge=1)]


class StepCall(AtomicCheck, ReferenceCall):
    """Half for calling the reference tool at this step, and the rest for the same arguments."""

    type: Literal["atomic_call"] = "atomic_call"
    step: _Count

    def compare(self, prediction: Prediction, similar: Similar) -> Finding:
        step, credit = prediction.at(self.step), 0.0
        observed = show_step(step)
        if step and step.kind == "call" and step.tool == self.tool:
            differing = _differing(*(normalised(one, self.defaults) for one in (self.arguments, step.arguments)))
            credit = 0.5 if differing else 1
            observed += f"; differs in {shortened(', '.join(differing))}" if differing else ""
        expected = show_call(self.tool, self.arguments)
        return Finding(credit=credit, expected=expected, observed=observed, location=f"step {self.step}")


def _differing(wanted: dict[str, Any], given: Any) -> list[str]:
    if not isinstance(given, dict):
        return ["all its arguments"]
    return [name for name in wanted | given if name not in wanted.keys() & given.keys() or wanted[name] != given[name]]


class UsesTool(AtomicCheck):
    """Passes when the tool is called at least so many times, whether or not the calls succeed."""

    type: Literal["atomic_uses"] = "atomic_uses"
    tool: Text
    times: _Count = 1

    def compare(self, prediction: Prediction, similar: Similar) -> Finding:
        made = sum(call.tool == self.tool for call in prediction.calls)
        return Finding(
            credit=made >= self.times, expected=f"at least {self._calls(self.times)}", observed=self._calls(made)
        )

    def _calls(self, count: int) -> str:
        return f"{count} {'call' if count == 1 else 'calls'} of {self.tool}"


class OfferedTools(AtomicCheck):
    """Passes when there are calls, and each names a tool on offer and gives the arguments that it takes."""

    type: Literal["atomic_offered"] = "atomic_offered"
    tools: Annotated[dict[str, dict[str, Literal["required", "optional"]]], Field(min_length=1)]

    def compare(self, prediction: Prediction, similar: Similar) -> Finding:
        calls = prediction.calls
        unfit = next((call for call in calls if not self._fits(call)), None)
        return Finding(
            credit=bool(calls) and not unfit,
            expected=f"calls of {', '.join(self.tools)}, with the arguments that each takes",
            observed=show_step(unfit) if unfit else "only such calls" if calls else "no call",
        )

    def _fits(self, call: Step) -> bool:
        if call.tool not in self.tools or not isinstance(call.arguments, dict):
            return False
        taken = self.tools[call.tool]
        return {name for name in taken if taken[name] == "required"} <= call.arguments.keys() <= taken.keys()


class ImageCalls(AtomicCheck):
    """The product of the similarities of each reference call's arguments to the agent's. No image is looked at.

    A tool's n reference calls pair in order with its last n calls that did not fail.
    """

    type: Literal["atomic_image"] = "atomic_image"
    calls: Annotated[list[ReferenceCall], Field(min_length=1)]

    def compare(self, prediction: Prediction, similar: Similar) -> Finding:
        expected = "; ".join(show_call(call.tool, call.arguments) for call in self.calls)
        pairs: list[tuple[ReferenceCall, Step]] = []
        for tool, count in Counter(call.tool for call in self.calls).items():
            made = [call for call in prediction.calls if call.tool == tool and not call.error]
            if len(made) < count:
                observed = f"{len(made)} of {count} successful {'call' if count == 1 else 'calls'} of {tool}"
                return Finding(credit=0, expected=expected, observed=observed)
            pairs += zip((call for call in self.calls if call.tool == tool), made[-count:], strict=True)
        scores = similar([(_text(wanted, wanted.arguments), _text(wanted, made.arguments)) for wanted, made in pairs])
        seen = (f"{show_step(made)}, similarity {score:.3f}" for (_, made), score in zip(pairs, scores, strict=True))
        return Finding(credit=prod(scores), expected=expected, observed="; ".join(seen))


def _text(call: ReferenceCall, arguments: Any) -> str:
    return json.dumps(normalised(arguments, call.defaults), sort_keys=True)
