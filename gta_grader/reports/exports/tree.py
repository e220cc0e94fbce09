"""What went wrong in one task, as plain text."""

from collections.abc import Iterator

from gta_grader.model.results import CheckpointResult, TaskResult
from gta_grader.reports.markup import one_line
from gta_grader.reports.penalties import fault_ids, went_well
from gta_grader.reports.table import span

_MOST_LINES = 200


def headline(result: TaskResult) -> str:
    if result.is_left_out:
        return "left out, with nothing to score"
    outcome = {True: "passed", False: "failed", None: "undecided"}[result.success]
    note = {"graded": "", "missing": ", nothing was delivered", "incomplete": ", with leaves ungraded"}[result.status]
    return f"{span('root_score', result.bounds)} of 10, {outcome}{note}"


def ungraded_cause(result: TaskResult) -> str:
    """Why a task is incomplete or left out."""
    reasons = [one.reason for one in result.checkpoints if one.leaf and one.status == "ungraded"]
    return one_line(next(iter(reasons or [flag.detail for flag in result.flags]), ""))


def has_faults(result: TaskResult) -> bool:
    faults = fault_ids(result)
    return not result.is_left_out and not (result.success and all(went_well(one, faults) for one in result.checkpoints))


def failing_tree(result: TaskResult, most_lines: int = _MOST_LINES) -> str:
    """Each checkpoint that did not pass, under its groups, and then the flags."""
    lines = [f"{one_line(result.task)}: {headline(result)}"]
    if result.status != "missing":
        lines += _checkpoint_lines(result)
    for flag in result.flags:
        lines.append(f"  flagged {flag.kind}: {one_line(': '.join(filter(None, (flag.file, flag.detail))))}")
    if len(lines) > most_lines:
        lines[most_lines:] = [f"  and {len(lines) - most_lines:,} more lines"]
    return "\n".join(lines)


def _checkpoint_lines(result: TaskResult) -> Iterator[str]:
    faults = fault_ids(result)
    shown: set[str | None] = set()
    for one in reversed(result.checkpoints):
        if not went_well(one, faults) or one.id in shown:
            shown |= {one.id, one.parent}
    depths: dict[str | None, int] = {None: 0}
    for one in result.checkpoints:
        depths[one.id] = depths[one.parent] + 1
        # Faults too slight to count alone may together be why their penalty applies.
        if one.id in faults and one.score and one.parent in faults and one.parent in shown:
            shown.add(one.id)
        if one.id in shown:
            yield from _describe(one, "  " * depths[one.id], faults)


def _describe(one: CheckpointResult, indent: str, faults: set[str]) -> Iterator[str]:
    mark = {True: "pass", False: "FAIL", None: "open"}[went_well(one, faults)]
    if one.leaf and one.status != "graded":
        mark = one.status.upper()
    elif one.id in faults and one.score:
        mark = "PENALTY"
    score = "" if one.leaf and one.score is None else f"{span('root_score', one.bounds)}, "
    title = f"{indent}{mark} {one_line(one.id)} ({score}weight {one.weight:g}{', critical' * one.critical})"
    yield f"{title}: {one_line(one.requirement)}" if one.requirement else title
    details = {"": one.reason, "expected: ": one.expected, "observed: ": one.observed, "at: ": one.location}
    for label, text in details.items():
        if text and not (label and text in one.reason):
            yield f"{indent}    {label}{one_line(text)}"
