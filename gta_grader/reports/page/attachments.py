"""The work behind the verdicts: previews, final messages and traces, failures first, while the page has room."""

import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from gta_grader.evidence import Evidence, Library
from gta_grader.grading.out_folder import OutFolder
from gta_grader.grading.outcome import work_fingerprint
from gta_grader.model import CannotGrade, Checkpoint, InputError, Submission, Task
from gta_grader.model.trace import Trace
from gta_grader.reports.page.blocks import Blocks
from gta_grader.reports.page.previews import Previews, may_have_pictures
from gta_grader.reports.page.rows import Line, Result, result_files, suffix_of
from gta_grader.reports.page.timeline import clipped, timeline_of
from gta_grader.traces.submitted import held_traces, trace_of

logger = logging.getLogger(__name__)

# A grading must not wait for its page, so it opens only this many submissions with pictures, and as many without.
_OPENED_IN_GRADING = 20
_BATCH = 16
_MESSAGE_LENGTH = 20_000
_ANY_LEAF = (Checkpoint(id="leaf"),)
_NOTES = {
    "later": "Previews are left out for {:,} of the submissions. `gta-grader report OUT` adds them.",
    "later trace": "Traces are left out for {:,} of the submissions. `gta-grader report OUT` adds them.",
    "gone": "Files or traces are left out for {:,} of the submissions, which have moved or changed since grading.",
    "fault": "Previews could not be made for {:,} of the submissions.",
    "room": "The work is left out for {:,} of the submissions, to keep the page small. "
    "`gta-grader report OUT --megabytes N` makes room.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Shelf:
    """Where the work is to be had."""

    # For a run's name, a trial, a round and a task id.
    fetch: Callable[[str, int, int, str], Submission | None]
    library: Library
    # Then the rubrics cannot have changed, and time counts: no trace is parsed, no LibreOffice or browser started.
    is_just_graded: bool
    # The most pictures of a file that the judge may have been sent.
    judged_pictures: int
    progress: bool = False


class _Job(NamedTuple):
    number: int
    result: Result
    may_open: bool


# What to show of one submission, and the keys of `_NOTES` that apply to it.
_Work = tuple[dict[str, Any], set[str]]


class Attachments:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._previews = Previews(shelf.library, shelf.judged_pictures, is_quick=shelf.is_just_graded)
        self._held = held_traces(shelf.library)
        # By urgency, then by run: the number and the offset of each line.
        self._queues: list[defaultdict[object, array[int]]] = [defaultdict(lambda: array("Q")) for _ in range(3)]
        self._first_later = 0
        self._left_out: Counter[str] = Counter()

    def consider(self, line: Line) -> None:
        result = line.result
        if result.get("round", 1) == 1:
            self._first_later = line.number + 1
        if result["status"] == "missing" and not _has_trace(result):
            return
        urgency = 0 if not result["success"] else 1 if any(not one["passed"] for one in result["checkpoints"]) else 2
        queue = self._queues[urgency][result["run"], result["trial"]]
        is_wanted = not self._shelf.is_just_graded or len(queue) < 2 * _OPENED_IN_GRADING
        if is_wanted or result["task"] in self._held or _has_pictures(result):
            queue.extend((line.number, line.offset))
        else:
            self._left_out.update(_all_later(result))

    def write(self, out: OutFolder, blocks: Blocks, room: float) -> list[str]:
        """Adds up to `room` bytes, and returns what was left out."""
        limit = blocks.size + room
        waiting = sum(len(queue) // 2 for by_run in self._queues for queue in by_run.values())
        gathered: Iterable[tuple[_Job, _Work]] = self._gathered(out) if room else ()
        if self._shelf.progress:
            from tqdm.auto import tqdm

            gathered = tqdm(gathered, total=waiting, desc="Drawing", unit="submission", leave=False)
        for job, (work, lacks) in gathered:
            has_pictures = any(file.get("pictures") for file in work.get("files", ()))
            data = to_json(work, inf_nan_mode="null")
            if work and not blocks.add(f"work-{job.number}", data, may_pack=not has_pictures, limit=limit):
                break
            waiting -= 1
            self._left_out.update(lacks)
        self._left_out["room"] = waiting
        return [note.format(self._left_out[why]) for why, note in _NOTES.items() if self._left_out[why]]

    def _gathered(self, out: OutFolder) -> Iterator[tuple[_Job, _Work]]:
        jobs = self._jobs(out)
        while batch := list(islice(jobs, _BATCH)):
            if any(job.may_open and _has_pictures(job.result) for job in batch):
                yield from zip(batch, self._shelf.library.side_by_side(self._gather, batch), strict=True)
            else:
                yield from zip(batch, map(self._gather, batch), strict=True)

    def _jobs(self, out: OutFolder) -> Iterator[_Job]:
        """Runs take turns, so that none uses up the room of the others."""
        opened: Counter[bool] = Counter()
        with ExitStack() as stack:
            files = [stack.enter_context(path.open("rb")) for path in result_files(out)]
            for by_run in self._queues:
                turns = zip_longest(*(zip(ends := iter(queue), ends, strict=True) for queue in by_run.values()))
                for number, offset in filter(None, chain.from_iterable(turns)):
                    file = files[number >= self._first_later]
                    file.seek(offset)
                    result = from_json(file.readline())
                    opened[kind := _has_pictures(result)] += 1
                    yield _Job(number, result, not self._shelf.is_just_graded or opened[kind] <= _OPENED_IN_GRADING)

    def _gather(self, job: _Job) -> _Work:
        try:
            return self._work_of(job)
        except InputError:  # The store has failed.
            raise
        except Exception:  # One preview must not cost a grading its page.
            logger.debug("could not show the work on %s", job.result["task"], exc_info=True)
            return {}, {"fault"}

    def _work_of(self, job: _Job) -> _Work:
        result = job.result
        submission = cache(lambda: self._fetch(result))
        files = self._previews.of_files(result, submission if job.may_open else None)
        work: dict[str, Any] = {"files": files} if files else {}
        lacks = {file["lacks"] for file in files if "lacks" in file}
        if not (job.may_open or result["task"] in self._held):
            return work, lacks | _all_later(result) - ({"later"} if files else set())
        if (found := submission()) is None or not self._is_as_graded(result, found):
            return work, lacks | {"gone"}
        if found.final_message.strip():
            work["final"] = clipped(found.final_message, _MESSAGE_LENGTH)
        if _has_trace(result):
            try:
                if trace := self._trace(result, found):
                    work["trace"] = timeline_of(trace)
                else:
                    lacks.add("later trace")
            except CannotGrade:
                lacks.add("gone")
        return work, lacks

    def _fetch(self, result: Result) -> Submission | None:
        try:
            return self._shelf.fetch(result["run"], result["trial"], result.get("round", 1), result["task"])
        except (CannotGrade, InputError, OSError):
            return None

    def _evidence(self, result: Result, submission: Submission) -> Evidence:
        """Without the task's inputs, which would be hashed for nothing."""
        return Evidence(Task(id=result["task"], goal="Unused.", checkpoints=_ANY_LEAF), submission, self._shelf.library)

    def _is_as_graded(self, result: Result, submission: Submission) -> bool:
        if self._shelf.is_just_graded:
            return True
        graded = {file["name"] for file in result.get("files", ())}
        files = {name: path for name, path in submission.files.items() if name in graded}
        return work_fingerprint(self._evidence(result, replace(submission, files=files))) == result.get("work")

    def _trace(self, result: Result, submission: Submission) -> Trace | None:
        if self._shelf.is_just_graded and not isinstance(submission.trace, Trace):
            return self._held.get(result["task"], {}).get(submission.trace)
        trace = trace_of(self._evidence(result, Submission(trace=submission.trace)))
        outcomes, graded = Counter(call.outcome for call in trace.calls), result["effort"].get("calls")
        if graded and any(outcomes[name] != graded[name] for name in ("ok", "error", "unknown")):
            raise CannotGrade("the trace has changed")
        return trace


def _all_later(result: Result) -> set[str]:
    return {"later", "later trace"} if _has_trace(result) else {"later"}


def _has_trace(result: Result) -> bool:
    return bool((result.get("effort") or {}).get("format"))


def _has_pictures(result: Result) -> bool:
    return any(may_have_pictures(suffix_of(file["name"])) for file in result.get("files", ()))
