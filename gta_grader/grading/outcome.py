"""Turns a task's verdicts into its line of the results."""

import hashlib
from collections.abc import Mapping
from typing import Literal

from gta_grader.evidence import Evidence
from gta_grader.model import FULL_MARKS, Node, Rollup, Task, Verdict, flags, roll_up
from gta_grader.model.published import RULES
from gta_grader.model.published.rule import Measures
from gta_grader.model.results import CheckpointResult, Flag, TaskResult
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import key_of


def fingerprint(task: Task) -> str:
    """Keys at their defaults are left out, so that a key added to the format changes no fingerprint."""
    written = task.__pydantic_serializer__.to_json(task, exclude={"folder", "tags"}, exclude_defaults=True)  # type: ignore[attr-defined]
    return key_of(written.decode()).hex()[:16]


def work_fingerprint(evidence: Evidence) -> str:
    state = evidence.submission.state
    marks = [f"{one.name} {one.digest}" for one in evidence.work]
    return key_of(*marks, hashlib.sha256(state.read_bytes()).hexdigest() if state else "").hex()[:16]


def task_result(
    task: Task,
    verdicts: Mapping[str, Verdict],
    found: tuple[Flag, ...],
    threshold: float,
    *,
    run: str,
    trial: int,
    measures: Measures | None = None,
) -> TaskResult:
    """`verdicts` has one for each leaf that is not blocked."""
    scores = {name: verdict.score for name, verdict in verdicts.items()}
    rollup = roll_up(task, scores, threshold)
    checkpoints = [_checkpoint_result(node, verdicts, rollup) for node in task.walk()]
    status: Literal["graded", "missing", "incomplete"] = "graded"
    if any(flag.kind == flags.NOTHING_DELIVERED for flag in found):
        status = "missing"
    elif any(one.leaf and one.status == "ungraded" for one in checkpoints):
        status = "incomplete"
    result = TaskResult(
        run=run,
        trial=trial,
        task=task.id,
        status=status,
        score=rollup.root.bounds.value,
        bounds=rollup.root.bounds,
        success=rollup.root.passed,
        tags=task.tags,
        flags=found,
        concerns=tuple(
            dict.fromkeys(concern for one in checkpoints if one.id in verdicts for concern in verdicts[one.id].concerns)
        ),
        checkpoints=checkpoints,
    )
    if task.scoring:
        result.published = RULES[task.scoring].of_task(task, scores, result)
        if measures:
            result.shares, result.published = measures.shares, result.published | measures.published
            result.flags += measures.flags
    if result.is_left_out:
        result.score, result.bounds, result.success = None, (0, FULL_MARKS), None
    return result


def _checkpoint_result(node: Node, verdicts: Mapping[str, Verdict], rollup: Rollup) -> CheckpointResult:
    checkpoint = node.checkpoint
    outcome = rollup.checkpoints[checkpoint.id]
    if outcome.blocked_by:
        verdict = Verdict(score=0, reason=f"Needs {outcome.blocked_by!r}, which did not pass.")
    elif checkpoint.is_leaf:
        verdict = verdicts[checkpoint.id]
    else:
        gates = (child for child in checkpoint.checkpoints if child.critical)
        failed = next((gate.id for gate in gates if rollup.checkpoints[gate.id].passed is False), None)
        verdict = Verdict(score=outcome.bounds.value, reason=f"The critical {failed!r} did not pass." if failed else "")
    return CheckpointResult(
        id=checkpoint.id,
        parent=node.parents[-1].id if node.parents else None,
        leaf=checkpoint.is_leaf,
        requirement=redact(checkpoint.requirement or checkpoint.fact or ""),
        weight=checkpoint.weight,
        critical=checkpoint.critical,
        status="blocked" if outcome.blocked_by else "ungraded" if verdict.score is None else "graded",
        score=verdict.score,
        bounds=outcome.bounds,
        passed=outcome.passed,
        by=verdict.by,
        reason=verdict.reason,
        quotes=verdict.quotes,
        expected=verdict.expected,
        observed=verdict.observed,
        location=verdict.location,
        flags=verdict.flags,
        votes=verdict.votes,
        overruled=verdict.overruled,
    )
