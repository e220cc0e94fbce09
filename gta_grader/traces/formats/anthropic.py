"""Anthropic's content blocks, and Claude Code's session files and output stream, which wrap them."""

import heapq
from collections.abc import Iterable

from gta_grader.model.trace import Usage
from gta_grader.traces.builder import FLAGGED, Builder
from gta_grader.traces.exits import exit_cause, exit_code
from gta_grader.traces.source import Source
from gta_grader.traces.values import Record, amount, count, first, mapping, mappings, moment, said, usage_of, word

_SUBAGENT_TOOLS = ("Task", "Agent")
# More replies than can be under way at once, with subagents.
_OPEN_REPLIES = 256


def is_tool_block(block: Record) -> bool:
    return word(block.get("type")).endswith(("tool_use", "tool_result"))


def read_message(message: Record, builder: Builder, details: Record | None = None) -> None:
    """`details` are what Claude Code stores beside a result."""
    if message.get("role") == "assistant":
        builder.say(said(message.get("content")))
    for block in mappings(message.get("content")):
        kind = word(block.get("type"))
        if kind.endswith("tool_use"):
            builder.call(word(block.get("id")), word(block.get("name")), block.get("input"))
        elif kind.endswith("tool_result"):
            content = block.get("content")
            # A hosted tool's result is an object.
            facts = mapping(content) or details or {}
            cause = exit_cause(exit_code(facts)) or (FLAGGED if block.get("is_error") else "")
            if word(facts.get("type")).endswith("_error"):
                cause = word(facts.get("error_code")) or FLAGGED
            is_running = facts.get("backgroundTaskId")
            builder.answer(word(block.get("tool_use_id")), content, "unknown" if is_running else "ok", cause)


def read_claude_code(records: Iterable[Record], builder: Builder, source: Source) -> None:
    files = sorted((source.path.with_suffix("") / "subagents").glob("*.jsonl"))
    subagents = [source.beside(str(file.relative_to(source.path.parent))) or () for file in files]
    session = _Session(builder)
    for record in heapq.merge(records, *subagents, key=lambda record: word(record.get("timestamp"))):
        session.read(record)
    session.close()


class _Session:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        # One reply is split over several lines, each with its usage so far.
        self._replies: dict[str, Usage | None] = {}
        # Each invocation ends with a `result` line that has its true totals, unless it was killed.
        self._totals = Builder("")
        self._is_ended = self._has_subagents = False

    def read(self, record: Record) -> None:
        builder = self._builder
        builder.in_subagent = bool(record.get("isSidechain") or record.get("parent_tool_use_id"))
        self._has_subagents |= builder.in_subagent
        kind, message = record.get("type"), mapping(record.get("message"))
        if kind == "result":
            self._read_result(record)
        elif kind in ("user", "assistant"):
            builder.at(moment(record.get("timestamp")))
            if record.get("isApiErrorMessage") or (kind == "assistant" and record.get("error")):
                if not builder.in_subagent:
                    builder.fail_run(said(message.get("content")))
            elif message.get("model") != "<synthetic>":
                if kind == "assistant":
                    self._count_reply(message)
                read_message(message, builder, mapping(first(record, "toolUseResult", "tool_use_result")))

    def _count_reply(self, message: Record) -> None:
        self._is_ended = False
        self._builder.trace.failure = None
        reply_id = word(message.get("id"))
        if not reply_id or reply_id not in self._replies:
            self._builder.step()
        self._replies[reply_id or str(self._builder.trace.steps)] = usage_of(message.get("usage"))
        if len(self._replies) > _OPEN_REPLIES:
            self._builder.use(self._replies.pop(next(iter(self._replies))))

    def _read_result(self, record: Record) -> None:
        builder, totals = self._builder, self._totals
        self._is_ended = True
        totals.use(usage_of(record.get("usage")))
        totals.pay(amount(record.get("total_cost_usd")))
        if (milliseconds := amount(record.get("duration_ms"))) is not None:
            totals.trace.seconds = (totals.trace.seconds or 0) + milliseconds / 1000
        if record.get("is_error") or word(record.get("subtype")).startswith("error"):
            builder.fail_run(word(record.get("result")) or word(record.get("subtype")))
        else:
            builder.say(word(record.get("result")))
        if builder.trace.steps is None and count(record.get("num_turns")) > 1:
            builder.gap("only the result line was kept; use --output-format stream-json")

    def close(self) -> None:
        trace, totals = self._builder.trace, self._totals.trace
        for usage in self._replies.values():
            self._builder.use(usage)
        if self._is_ended:
            trace.usage, trace.cost, trace.seconds = totals.usage or trace.usage, totals.cost, totals.seconds
        if not self._has_subagents and any(one.tool in _SUBAGENT_TOOLS and one.outcome == "ok" for one in trace.calls):
            self._builder.gap("the calls of its subagents are in other files")
