"""Gathers a trace as a reader meets its events: pairs results with calls, and keeps memory bounded."""

import json
import re
import sys
from collections import deque

from gta_grader.model.trace import Call, CallOutcome, Trace, Usage
from gta_grader.traces.cleaning import CLIPPED, clean, clean_value, fingerprint, text_of, without_seen_keys
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.exits import exit_cause, stated_exit
from gta_grader.traces.keys import Seen, without_seen
from gta_grader.traces.values import parsed

MAX_CALLS = 2_000_000
FLAGGED = "flagged as an error"
RESULT_SIZE = 2_000
# Characters kept for a whole trace. Past these, results and arguments are clipped much shorter.
RESULTS_KEPT = 8_000_000
ARGUMENTS_KEPT = 16_000_000
NO_START = "its start is missing"
_SHORT = 200
_SHORTEST = 60
_SHORT_ARGUMENTS = 400
_FINAL_SIZE = 1_000_000
_ERROR_OPENING = re.compile(r"\W{0,3}(\w*(error|exception)\b\W? ?:|traceback \(most recent)", re.IGNORECASE)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Builder:
    def __init__(self, trace_format: str) -> None:
        self.trace = Trace(format=trace_format)
        # Set by a reader while it is within a subagent's events.
        self.in_subagent = False
        self._waiting: dict[str, deque[tuple[Call, float | None]]] = {}
        self._final = ""
        self._remark = ""
        self._now: float | None = None
        self._span: tuple[float, float] | None = None
        self._results_kept = 0
        self._arguments_kept = 0
        self._seen = Seen()

    def at(self, time: float | None) -> None:
        """When the events that follow happened."""
        self._now = time
        if time is not None:
            first, last = self._span or (time, time)
            self._span = min(first, time), max(last, time)

    def step(self) -> None:
        """A model reply begins."""
        self.trace.steps = (self.trace.steps or 0) + 1

    def say(self, text: str) -> None:
        if text.strip():
            self._remark = text
            if not self.in_subagent:
                self._final = text

    def use(self, usage: Usage | None) -> None:
        if usage:
            self.trace.usage = usage + self.trace.usage if self.trace.usage else usage

    def pay(self, cost: float | None) -> None:
        if cost is not None:
            self.trace.cost = (self.trace.cost or 0) + cost

    def fail_run(self, cause: object) -> None:
        self.trace.failure = clean(text_of(cause), RESULT_SIZE) or "the run failed"

    def gap(self, cause: str) -> None:
        if cause not in self.trace.gaps:
            self.trace.gaps.append(cause)

    def call(self, call_id: str | None, tool: str, arguments: object) -> Call:
        """With no id the call awaits nothing, and its reader settles it."""
        if len(self.trace.calls) == MAX_CALLS:
            raise UnreadableTrace(f"holds more than the limit of {MAX_CALLS:,} calls")
        call = Call(tool=sys.intern(clean(tool, _SHORT) or "(unnamed)"), step=self.trace.steps)
        call.subagent = self.in_subagent
        self.set_arguments(call, arguments)
        if self._remark and self._results_kept < RESULTS_KEPT:
            call.remark = self._keep(self._remark)
        self._remark = ""
        self.trace.calls.append(call)
        if call_id is not None:
            self._waiting.setdefault(call_id, deque()).append((call, self._now))
        return call

    def set_arguments(self, call: Call, arguments: object) -> None:
        arguments = parsed(arguments)
        altered: list[int] = []
        has_room = self._arguments_kept < ARGUMENTS_KEPT
        text = _encode(clean_value(arguments, None, altered, self._seen)) if has_room else None
        if text is None or self._arguments_kept + len(text) > ARGUMENTS_KEPT:
            text = _encode(clean_value(arguments, _SHORTEST, altered := [], self._seen))
            if len(text) > _SHORT_ARGUMENTS:
                text, altered = _encode(clean(text, _SHORTEST)), [fingerprint(arguments)]
        call.arguments_json, call.clipped, call.altered = text, CLIPPED in text, tuple(sorted(altered))
        self._arguments_kept += len(text)

    def waiting(self, call_id: str) -> Call | None:
        """The earliest unanswered call with this id: ids repeat, and results come out of order."""
        return self._waiting[call_id][0][0] if call_id in self._waiting else None

    def forget_waiting(self) -> None:
        self._waiting.clear()

    def answer(self, call_id: str, result: object, outcome: CallOutcome, cause: str = "") -> Call | None:
        """Settles the call that waits under this id, if there is one."""
        if call_id not in self._waiting:
            if call_id and not self.trace.calls:
                self.gap(NO_START)
            return None
        call, started = self._waiting[call_id].popleft()
        if not self._waiting[call_id]:
            del self._waiting[call_id]
        if started is not None and self._now is not None and self._now >= started:
            call.seconds = round(self._now - started, 3)
        self.settle(call, result, outcome, cause)
        return call

    def settle(self, call: Call, result: object, outcome: CallOutcome, cause: str = "") -> None:
        """A cause makes the outcome an error, and an error once known stays one."""
        text = None if result is None else text_of(result, self._seen)
        if text and (code := stated_exit(call.tool, text)) is not None:
            outcome, cause = "ok", exit_cause(code) or cause
        if cause:
            call.outcome, call.cause = "error", call.cause or sys.intern(clean(cause, _SHORT))
        elif call.outcome != "error" and outcome != "unknown":
            call.outcome = outcome
        if text is not None:
            call.result = self._keep(text)
            call.reads_as_error = call.outcome == "unknown" and bool(_ERROR_OPENING.match(text[:_SHORT]))

    def finish(self) -> Trace:
        trace = self.trace
        trace.final = clean(self._final, _FINAL_SIZE, self._seen) or None
        if self._seen:
            self._remove_seen_keys()
        if trace.seconds is None and self._span and self._span[1] > self._span[0]:
            trace.seconds = round(self._span[1] - self._span[0], 3)
        return trace

    def _remove_seen_keys(self) -> None:
        """A key that is named in one place may stand bare in another, before it or after."""
        trace, seen = self.trace, self._seen
        trace.final, trace.failure = (text and without_seen(text, seen) for text in (trace.final, trace.failure))
        for call in trace.calls:
            call.result = call.result and without_seen(call.result, seen)
            call.remark, call.cause = without_seen(call.remark, seen), without_seen(call.cause, seen)
            altered = list(call.altered)
            call.arguments_json = _encode(without_seen_keys(call.arguments, seen, altered))
            call.altered = tuple(sorted(altered))

    def _keep(self, text: str) -> str:
        kept = clean(text, RESULT_SIZE if self._results_kept < RESULTS_KEPT else _SHORTEST, self._seen)
        self._results_kept += len(kept)
        return kept
