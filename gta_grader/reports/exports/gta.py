"""The result files of the GTA benchmark's own scripts, for one trial of one run."""

import json
from collections.abc import Iterable
from statistics import fmean
from typing import Any, TextIO

from gta_grader.model.atomic.reference import SCORING as ATOMIC
from gta_grader.model.published import RULES
from gta_grader.model.results import Summary, TaskResult
from gta_grader.reports.exports.tree import ungraded_cause

_ATOMIC_KEYS = {
    "inst_acc": "inst_align",
    "summ_acc": "answer_acc",
    "ans_acc": "answer_acc",
    "ans_acc_i": "answer_acc_w_imggen",
}


def write_gta(file: TextIO, summary: Summary, results: Iterable[TaskResult]) -> list[str]:
    """Returns warnings."""
    (run,) = summary.runs.values()
    if "tool_call" in run.published:  # No other benchmark's evaluator gives this count.
        figures = RULES[ATOMIC].of_run([result.published or {} for result in results])
        file.write(
            json.dumps({_ATOMIC_KEYS.get(name, name): value for name, value in figures.items()}, indent=2) + "\n"
        )
        return []
    return _write_workflow(file, summary, results)


def _write_workflow(file: TextIO, summary: Summary, results: Iterable[TaskResult]) -> list[str]:
    """The scorer's file of details, and in the same object the keys of its summary file."""
    judges = [name.rpartition("@http")[0] or name for name in summary.settings.get("judge", ())]
    origin = {"script": f"gta-grader {summary.version}", "model": ", ".join(judges), "dry_run": False}
    file.write(f'{{"schema_version": 2, "generated_from": {json.dumps(origin)}, "task_results": {{')
    per_task: list[dict[str, Any]] = []
    for result in results:
        if not result.is_left_out:
            entry = _entry(result)
            file.write(f"{',' * bool(per_task)}\n{json.dumps(result.task)}: {json.dumps(entry)}")
            per_task.append({key: entry[key] for key in ("task_id", "status", "score")})
    scores = [one["score"] for one in per_task if one["status"] == "ok"]
    errors = len(per_task) - len(scores)
    totals = {"n_total": len(per_task), "n_done": len(per_task), "n_ok": len(scores), "n_error": errors}
    closing = {"summary": totals | {"mean_ok_score": fmean(scores) if scores else None}, "per_task": per_task}
    file.write(f"\n}},\n{json.dumps(closing).removeprefix('{')}\n")
    if errors:
        return [
            f"mean_ok_score leaves out, as GTA's does, the {errors:,} of {len(per_task):,} tasks that are incomplete"
        ]
    return []


def _entry(result: TaskResult) -> dict[str, Any]:
    """GTA's ids are integers."""
    is_integer = result.task.isdecimal() and len(result.task) < 16 and str(int(result.task)) == result.task
    name = int(result.task) if is_integer else result.task
    if result.status == "incomplete":
        return {"task_id": name, "status": "error", "score": None, "detail": None, "error": ungraded_cause(result)}
    nodes = [{"id": one.id, "score": one.score, "analysis": one.reason} for one in result.checkpoints if one.leaf]
    detail = {"sample_index": name, "score": result.score, "nodes": nodes}
    return {"task_id": name, "status": "ok", "score": result.score, "detail": detail}
