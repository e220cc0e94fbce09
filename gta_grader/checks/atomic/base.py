"""What GTA-Atomic's checks share: the agent's steps, and how to show one."""

import json
from abc import abstractmethod
from typing import Any

from pydantic import BaseModel, ConfigDict

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.fields import Text
from gta_grader.evidence import Evidence
from gta_grader.model import CannotGrade
from gta_grader.model.atomic.steps import Prediction, Similar, Step
from gta_grader.runtime.similarity import Similarity
from gta_grader.runtime.store import Store
from gta_grader.traces import trace_of
from gta_grader.traces.cleaning import clean

_SHOWN = 600
_NOT_AN_ANSWER = {"thought": "a thought", "crash": "a crash", "result": "a tool's result"}


class AtomicCheck(Check):
    path: None = None

    @abstractmethod
    def compare(self, prediction: Prediction, similar: Similar) -> Finding: ...

    def run(self, evidence: Evidence) -> Finding:
        """On its own. A job calls `compare`, so that its tasks share one embedding model."""
        return self.compare(prediction_of(evidence), lambda pairs: Similarity(Store())(pairs))


class ReferenceCall(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    tool: Text
    arguments: dict[str, Any]
    # The values of the tool's optional arguments, where a call leaves them out.
    defaults: dict[str, Any] = {}


def prediction_of(evidence: Evidence) -> Prediction:
    """A task folder is an end-to-end run: its trace's calls, then its final message."""
    submission = evidence.submission
    if submission.prediction:
        return submission.prediction
    if not (evidence.work or submission.trace):
        return Prediction(is_step_by_step=False)
    try:
        trace = trace_of(evidence)
    except CannotGrade as fault:
        if submission.trace and not submission.final_message.strip():  # The answer may be in it too.
            raise
        return Prediction(False, (Step("answer", submission.final_message),), unseen=str(fault))
    calls = (Step("call", tool=call.tool, arguments=call.arguments, error=call.cause or None) for call in trace.calls)
    final = submission.final_message.strip() or ("" if trace.failure else trace.final or "")
    last = Step("crash", trace.failure) if trace.failure and not final else Step("answer", final)
    unseen = f"the trace may not record every call: {trace.gaps[0]}" if trace.gaps else None
    return Prediction(False, (*calls, last), unseen=unseen)


def show_call(tool: str, arguments: Any) -> str:
    return shortened(f"{tool} {json.dumps(arguments, ensure_ascii=False)}")


def show_step(step: Step | None) -> str:
    if step is None:
        return "no such step"
    if step.kind == "call":
        return show_call(step.tool, step.arguments) + (f", which failed: {shortened(step.error)}" if step.error else "")
    if step.kind == "malformed":
        return f"a malformed step: {shortened(step.text)}"
    if step.kind == "answer":
        return f'the answer "{shortened(step.text.strip())}"' if step.text.strip() else "a blank answer"
    return ": ".join(filter(None, (_NOT_AN_ANSWER[step.kind], shortened(step.text))))


def shortened(text: str) -> str:
    return clean(text, _SHOWN)
