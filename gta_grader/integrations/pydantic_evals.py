"""An evaluator for pydantic-evals."""

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic_core import to_json
from pydantic_evals.evaluators import EvaluationReason, Evaluator, EvaluatorContext, EvaluatorOutput
from pydantic_evals.otel import SpanNode, SpanTreeRecordingError

from gta_grader.integrations.core import Scorer, Work, reward_of


@dataclass(repr=False)
class Checkpoints(Evaluator[object, object, object]):
    """Scores each case from 0 to 1 against the task that has its name, and asserts that it passes.

    An output is the final message, Paths to the deliverables, or a Work. Any other is the final message as JSON.
    """

    rubrics: str | Path | list[str]
    task: str | None = None
    judge: str | list[str] | None = None
    cache: str | Path | None = None
    # Those of `grade`.
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._scorer = Scorer(self.rubrics, judge=self.judge, cache=self.cache, **self.options)

    async def evaluate(self, ctx: EvaluatorContext[object, object, object]) -> EvaluatorOutput:
        """With no score it raises, and the case then has an evaluator failure."""
        work, name = _as_work(ctx.output), self.task or ctx.name
        if work.trace is None and (spans := _agent_spans(ctx)):
            with TemporaryDirectory(prefix="gta-grader-") as folder:
                trace = Path(folder, "trace.json")
                trace.write_text(json.dumps({"data": [{"spans": spans}]}), encoding="utf-8")
                result = await self._scorer.agrade(replace(work, trace=trace), name)
        else:
            result = await self._scorer.agrade(work, name)
        return {"rubric": EvaluationReason(reward_of(result), repr(result)), "rubric_passed": bool(result.success)}


def _as_work(output: object) -> Work:
    """Text is never taken for a path, since an agent wrote it."""
    if isinstance(output, Work):
        return output
    parts = list(output) if isinstance(output, list | tuple | set) else [output]
    paths = [one for one in parts if isinstance(one, os.PathLike)]
    if paths and len(paths) == len(parts):
        return Work(files=paths)
    if isinstance(output, str) or output is None:
        return Work(final=output or "")
    return Work(final=to_json(output, indent=2).decode())


def _agent_spans(ctx: EvaluatorContext[object, object, object]) -> list[dict[str, Any]]:
    """None where no model or tool was traced, so that a check of calls is ungraded and not failed."""
    try:
        spans = list(ctx.span_tree)
    except SpanTreeRecordingError:
        return []
    is_traced = any(key.startswith("gen_ai.") for span in spans for key in span.attributes)
    return [_as_jaeger(span) for span in spans] if is_traced else []


def _as_jaeger(span: SpanNode) -> dict[str, Any]:
    return {
        "spanID": f"{span.span_id:x}",
        "references": [{"spanID": f"{span.parent_span_id:x}"}] if span.parent_span_id else [],
        "operationName": span.name,
        "startTime": span.start_timestamp.timestamp() * 1e6,
        "duration": span.duration.total_seconds() * 1e6,
        "tags": [
            {"key": key, "value": value} for key, value in (span.attributes | {"error": span.status == "error"}).items()
        ],
    }
