"""OpenTelemetry spans with GenAI attributes, as OTLP, Tempo and Jaeger export them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from gta_grader.model.trace import Call, Usage
from gta_grader.traces.builder import FLAGGED, Builder
from gta_grader.traces.cleaning import text_of
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.source import Source
from gta_grader.traces.values import Record, amount, count, first, mapping, mappings, parsed, said, word

_MODEL_OPERATIONS = ("chat", "generate_content", "text_completion")
# Deeper than real nesting. It also ends a walk up parents that form a ring.
_DEEPEST = 200


class _Span(NamedTuple):
    id: str
    parent: str
    name: str
    start: float
    end: float
    attributes: Record
    cause: str


def is_export(record: Record) -> bool:
    is_jaeger = any("spans" in one for one in mappings(record.get("data")))
    return is_jaeger or "resourceSpans" in record or "batches" in record


def read(records: Iterable[Record], builder: Builder, source: Source) -> None:
    """Spans come in any order, so the first pass learns how they nest."""
    tree = _Tree(_spans(records))
    if not tree.is_genai:
        raise UnreadableTrace("holds OpenTelemetry spans, but none with gen_ai attributes")
    calls: list[tuple[float, Call]] = []
    replies = []
    last_words = (-1.0, "")
    for span in _spans(records):
        builder.at(span.start or None)
        builder.at(span.end or None)
        builder.in_subagent = any(above in tree.tools for above in tree.above(span.parent))
        if _is_tool(span):
            calls.append((span.start, _read_call(span, builder)))
            continue
        # A framework, its model wrapper and the client may each report the same request.
        if _is_model(span) and span.id not in tree.above_models:
            replies.append(span.start)
        if span.id not in tree.above_usage:
            builder.use(_usage(span))
        if not builder.in_subagent and span.end > last_words[0] and (words := _words(span)).strip():
            last_words = span.end, words
        if not tree.tools and _asks_for_tools(span):
            builder.gap("the model asked for tools, but no span records their execution")
        if span.cause and span.parent not in tree.parents:
            builder.fail_run(span.cause)
    builder.in_subagent = False
    builder.say(last_words[1])
    replies.sort()
    calls.sort(key=lambda entry: entry[0])
    for start, call in calls:
        call.step = bisect_right(replies, start) or None
    builder.trace.calls, builder.trace.steps = [call for _, call in calls], len(replies) or None


class _Tree:
    def __init__(self, spans: Iterable[_Span]) -> None:
        self.parents: dict[str, str] = {}
        self.tools: set[str] = set()
        self.is_genai = False
        over_models, over_usage = set(), set()
        for span in spans:
            self.is_genai = self.is_genai or any(key.startswith("gen_ai.") for key in span.attributes)
            self.parents[span.id] = span.parent
            if _is_tool(span):
                self.tools.add(span.id)
            if _is_model(span):
                over_models.add(span.parent)
            if _usage(span):
                over_usage.add(span.parent)
        self.above_models, self.above_usage = self._wrappers(over_models), self._wrappers(over_usage)

    def above(self, span_id: str) -> Iterator[str]:
        """This span and those that hold it."""
        for _ in range(_DEEPEST):
            if not span_id:
                return
            yield span_id
            span_id = self.parents.get(span_id, "")

    def _wrappers(self, parents: set[str]) -> set[str]:
        """Above a tool, a model span is a request of its own and no wrapper of the subagent's."""
        found = set()
        for parent in parents:
            for span_id in self.above(parent):
                if span_id in self.tools:
                    break
                found.add(span_id)
        return found


def _is_tool(span: _Span) -> bool:
    return span.attributes.get("gen_ai.operation.name") == "execute_tool"


def _is_model(span: _Span) -> bool:
    operation = span.attributes.get("gen_ai.operation.name")
    return operation in _MODEL_OPERATIONS or (operation is None and _usage(span) is not None)


def _read_call(span: _Span, builder: Builder) -> Call:
    facts = span.attributes
    name = word(facts.get("gen_ai.tool.name")) or span.name.removeprefix("execute_tool ")
    call = builder.call(None, name, first(facts, "gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args"))
    result = first(facts, "gen_ai.tool.call.result", "gcp.vertex.agent.tool_response")
    is_flagged = mapping(parsed(result)).get("isError") is True
    builder.settle(call, result, "ok", span.cause or (FLAGGED if is_flagged else ""))
    call.seconds = round(span.end - span.start, 3) if 0 < span.start <= span.end else None
    return call


def _usage(span: _Span) -> Usage | None:
    given = first(span.attributes, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens")
    output = first(span.attributes, "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens")
    cached = first(span.attributes, "gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens")
    return None if given is None and output is None else Usage(count(given), count(output), count(cached))


def _words(span: _Span) -> str:
    messages = mappings(parsed(span.attributes.get("gen_ai.output.messages")))
    standard = "\n".join(said(one.get("parts")) for one in messages if one.get("role", "assistant") == "assistant")
    return standard or word(span.attributes.get("gen_ai.completion.0.content"))


def _asks_for_tools(span: _Span) -> bool:
    keys = ("gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason", "gen_ai.output.messages")
    return any(sign in text_of(span.attributes.get(key)) for key in keys for sign in ("tool_call", "tool_use"))


def _spans(records: Iterable[Record]) -> Iterator[_Span]:
    for record in records:
        for resource in mappings(first(record, "resourceSpans", "batches")):
            for scope in mappings(first(resource, "scopeSpans", "instrumentationLibrarySpans")):
                yield from map(_otlp_span, mappings(scope.get("spans")))
        for trace in mappings(record.get("data")):
            yield from map(_jaeger_span, mappings(trace.get("spans")))


def _otlp_span(span: Record) -> _Span:
    facts, status = _pairs(span.get("attributes")), mapping(span.get("status"))
    failed = status.get("code") in (2, "2", "STATUS_CODE_ERROR") or facts.get("error.type")
    cause = (word(status.get("message")) or word(facts.get("error.type")) or FLAGGED) if failed else ""
    start, end = ((amount(span.get(key)) or 0) / 1e9 for key in ("startTimeUnixNano", "endTimeUnixNano"))
    return _Span(
        word(span.get("spanId")), word(span.get("parentSpanId")), word(span.get("name")), start, end, facts, cause
    )


def _jaeger_span(span: Record) -> _Span:
    facts = {word(tag.get("key")): tag.get("value") for tag in mappings(span.get("tags"))}
    failed = facts.get("error") in (True, "true") or facts.get("otel.status_code") == "ERROR" or facts.get("error.type")
    cause = (word(first(facts, "otel.status_description", "error.type")) or FLAGGED) if failed else ""
    parent = next((word(one.get("spanID")) for one in mappings(span.get("references"))), "")
    start, length = ((amount(span.get(key)) or 0) / 1e6 for key in ("startTime", "duration"))
    return _Span(word(span.get("spanID")), parent, word(span.get("operationName")), start, start + length, facts, cause)


def _pairs(entries: object) -> Record:
    return {word(entry.get("key")): _plain(mapping(entry.get("value"))) for entry in mappings(entries)}


def _plain(value: Record) -> Any:
    """OTLP wraps each value in its type, and writes integers as text."""
    kind, content = next(iter(value.items()), ("", None))
    if kind == "arrayValue":
        return [_plain(item) for item in mappings(mapping(content).get("values"))]
    if kind == "kvlistValue":
        return _pairs(mapping(content).get("values"))
    return int(word(content)) if kind == "intValue" and word(content).removeprefix("-").isdecimal() else content
