"""What went wrong in one task, as plain text."""

import re
from collections.abc import Iterator

from gta_grader.model.results import CheckpointResult, TaskResult
from gta_grader.reports.table import span

_MOST_LINES = 200
_LONGEST_TEXT = 300
# Control characters, marks that reorder text, and what XML cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str, longest: int = _LONGEST_TEXT) -> str:
    text = " ".join(text.split())
    return _UNPRINTABLE.sub("\ufffd", text if len(text) <= longest else f"{text[: longest - 1]}…")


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
    return not result.is_left_out and not (result.success and all(one.passed for one in result.checkpoints))


def failing_tree(result: TaskResult, most_lines: int = _MOST_LINES) -> str:
    """Each checkpoint that did not pass, under its groups, and then the flags."""
    lines = [f"{one_line(result.task)}: {headline(result)}"]
    if result.status != "missing":
        lines += _checkpoint_lines(result.checkpoints)
    for flag in result.flags:
        lines.append(f"  flagged {flag.kind}: {one_line(': '.join(filter(None, (flag.file, flag.detail))))}")
    if len(lines) > most_lines:
        lines[most_lines:] = [f"  and {len(lines) - most_lines:,} more lines"]
    return "\n".join(lines)


def _checkpoint_lines(checkpoints: list[CheckpointResult]) -> Iterator[str]:
    shown: set[str | None] = set()
    penalties: set[str | None] = set()
    for one in checkpoints:
        if one.weight < 0 or one.parent in penalties:
            penalties.add(one.id)
    for one in reversed(checkpoints):
        # The parts of a penalty describe faults, so the ones to show are those that hold.
        is_fine = one.passed is (one.parent not in penalties)
        if not is_fine or one.id in shown:
            shown |= {one.id, one.parent}
    depths: dict[str | None, int] = {None: 0}
    for one in checkpoints:
        depths[one.id] = depths[one.parent] + 1
        if one.id in shown:
            yield from _describe(one, "  " * depths[one.id], one.id in penalties)


def _describe(one: CheckpointResult, indent: str, is_fault: bool) -> Iterator[str]:
    mark = {True: "pass", False: "FAIL", None: "open"}[one.passed]
    if one.leaf and one.status != "graded":
        mark = one.status.upper()
    elif is_fault and one.score:
        mark = "PENALTY"
    elif is_fault and one.passed is not None:
        mark = "pass"
    score = "" if one.leaf and one.score is None else f"{span('root_score', one.bounds)}, "
    title = f"{indent}{mark} {one_line(one.id)} ({score}weight {one.weight:g}{', critical' * one.critical})"
    yield f"{title}: {one_line(one.requirement)}" if one.requirement else title
    details = {"": one.reason, "expected: ": one.expected, "observed: ": one.observed, "at: ": one.location}
    for label, text in details.items():
        if text and not (label and text in one.reason):
            yield f"{indent}    {label}{one_line(text)}"
