"""A submission's trace and effort, read on first use and once only."""

import json
import threading
from collections import defaultdict
from collections.abc import Mapping, Sized
from pathlib import Path
from typing import Protocol
from weakref import WeakKeyDictionary

from gta_grader.model import CannotGrade, InputError, Submission, Task
from gta_grader.model.trace import CallCounts, Effort, Trace

_MAX_RUN_INFO = 1_000_000
# About the bytes of the traces that a job holds on to. Each trace and each call counts for more than its text.
_HELD_SIZE = 10_000_000
_TRACE_SIZE, _CALL_SIZE = 20_000, 500


class Work(Protocol):
    """`evidence.Evidence`, which this package may not import."""

    task: Task
    submission: Submission

    @property
    def work(self) -> Sized: ...

    @property
    def library(self) -> object: ...


class _Held:
    """The traces of a job's first tasks. Runs are graded in turn, so the last task makes room for an earlier one."""

    def __init__(self) -> None:
        self.by_task: dict[str, dict[Path | None, Trace]] = {}
        self._sizes: dict[str, int] = {}
        self._room, self._is_full = _HELD_SIZE, False
        self._lock = threading.Lock()

    def add(self, task_id: str, path: Path | None, trace: Trace) -> None:
        with self._lock:
            if (self._is_full and task_id not in self.by_task) or (size := _size_of(trace)) > _HELD_SIZE:
                return
            self.by_task.setdefault(task_id, {})[path] = trace
            self._sizes[task_id] = self._sizes.get(task_id, 0) + size
            self._room -= size
            while self._room < 0:
                self._room += self._sizes.pop(self.by_task.popitem()[0])
                self._is_full = True


# The trace, or why it cannot be read. An entry goes when its evidence does.
_read: WeakKeyDictionary[Work, Trace | str] = WeakKeyDictionary()
# By the job's library, with which they go.
_held: WeakKeyDictionary[object, _Held] = WeakKeyDictionary()


def held_traces(library: object) -> Mapping[str, Mapping[Path | None, Trace]]:
    """Those that `effort_of` read for this library and had room for, by task and file. None stands for no file."""
    return _held[library].by_task if library in _held else {}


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
    effort = Effort()
    try:
        if given := submission.trace:
            effort = _measured(trace := trace_of(work))
            _held.setdefault(work.library, _Held()).add(work.task.id, given if isinstance(given, Path) else None, trace)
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


def _size_of(trace: Trace) -> int:
    texts = sum(len(call.arguments_json) + len(call.result or "") + len(call.remark) for call in trace.calls)
    parts = len(trace.calls) + (len(trace.search.branches) if trace.search else 0)
    return _TRACE_SIZE + _CALL_SIZE * parts + texts + len(trace.final or "")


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
