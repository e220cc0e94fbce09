"""A submission's trace and effort, read on first use and once only."""

import json
from collections import defaultdict
from collections.abc import Sized
from pathlib import Path
from typing import Protocol
from weakref import WeakKeyDictionary

from gta_grader.model import CannotGrade, InputError, Submission, Task
from gta_grader.model.trace import CallCounts, Effort, Trace

_MAX_RUN_INFO = 1_000_000


class Work(Protocol):
    """`evidence.Evidence`, which this package may not import."""

    task: Task
    submission: Submission

    @property
    def work(self) -> Sized: ...


# The trace, or why it cannot be read. An entry goes when its evidence does.
_read: WeakKeyDictionary[Work, Trace | str] = WeakKeyDictionary()


def trace_of(work: Work) -> Trace:
    """Raises CannotGrade if there is none, or if it cannot be read."""
    given = work.submission.trace
    if given is None:
        raise CannotGrade("the submission has no trace")
    if isinstance(given, Trace):
        return given
    # An agent that died at its start leaves an empty log. Beside some work, an empty log is one that was lost.
    if not work.work and given.is_file() and not given.stat().st_size:
        return Trace(format="empty")
    if work not in _read:
        from gta_grader.traces.reading import read_trace

        try:
            _read[work] = read_trace(given, work.task.id)
        except InputError as error:
            _read[work] = str(error)
    if isinstance(found := _read[work], str):
        raise CannotGrade(found)
    return found


def effort_of(work: Work) -> Effort | None:
    """None if nothing records any. What cannot be read is named in `unreadable`, and never raises."""
    submission = work.submission
    if submission.trace is None and submission.run_info is None and submission.seconds is None:
        return None
    try:
        effort = _measured(trace_of(work)) if submission.trace else Effort()
    except CannotGrade as fault:
        effort = Effort(unreadable=str(fault))
    # Whoever ran the agent saw its whole run, and a trace only the part between its first and last records.
    if submission.seconds is not None:
        effort.seconds = submission.seconds
    if submission.run_info:
        try:
            _apply_run_info(submission.run_info, effort)
        except (OSError, ValueError, RecursionError) as error:
            effort.seconds = effort.cost = None
            effort.unreadable = "; ".join(filter(None, (effort.unreadable, f"{submission.run_info}: {error}")))
    return effort


def _measured(trace: Trace) -> Effort:
    by_tool: defaultdict[str, CallCounts] = defaultdict(CallCounts)
    for call in trace.calls:
        counts = by_tool[call.tool]
        counts.ok += call.outcome == "ok"
        counts.error += call.outcome == "error"
        counts.unknown += call.outcome == "unknown"
        counts.dummy += call.dummy
    return Effort(
        format=trace.format,
        calls=sum(by_tool.values(), CallCounts()),
        by_tool=dict(sorted(by_tool.items())),
        steps=trace.steps,
        seconds=trace.seconds,
        tokens=trace.usage,
        cost=trace.cost,
        failure=trace.failure,
        gaps=tuple(trace.gaps),
        warnings=tuple(trace.warnings),
    )


def _apply_run_info(path: Path, effort: Effort) -> None:
    from gta_grader.traces.cleaning import clean
    from gta_grader.traces.values import amount, word

    if path.stat().st_size > _MAX_RUN_INFO:
        raise ValueError(f"is longer than the limit of {_MAX_RUN_INFO:,} bytes")
    if not isinstance(info := json.loads(path.read_bytes()), dict):
        raise ValueError("must be an object with `seconds`, `cost` and `exit`")
    for key in ("seconds", "cost"):
        if info.get(key) is not None:
            if (figure := amount(info[key])) is None:
                raise ValueError(f"`{key}` must be a number of 0 or more")
            setattr(effort, key, figure)
    if (ending := word(info.get("exit"))) not in ("", "0"):
        effort.failure = effort.failure or clean(f"exit {ending}", 200)
