"""Conversations as the model APIs hold them: OpenAI chat, OpenAI Responses, Anthropic, and GTA's own."""

from collections.abc import Iterable, Iterator

from gta_grader.traces import gta
from gta_grader.traces.builder import FLAGGED, Builder
from gta_grader.traces.cleaning import error_of
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.formats import anthropic, responses
from gta_grader.traces.source import Source
from gta_grader.traces.values import LISTS, OBJECTS, Record, first, mapping, mappings, said, usage_of, word

# A request holds the history under one of these, as do tau-bench and GTA's dataset.
_HISTORY_KEYS = ("messages", "input", "traj", "dialogs")


def format_of(message: Record) -> str | None:
    """None for a message that any of the formats could hold."""
    content = message.get("content")
    if message.get("object") == "response" or responses.is_tool_item(message):
        return "openai_responses"
    if any(anthropic.is_tool_block(block) for block in mappings(content)):
        return "anthropic_messages"
    if message.get("role") != "tool":
        has_gta_error = "msg" in mapping(message.get("error")) or "type" in mapping(message.get("meta"))
        return "gta" if has_gta_error and message.get("role") == "assistant" else None
    is_gta = "tool_call_id" not in message and (content is None or isinstance(content, OBJECTS + LISTS))
    return "gta" if is_gta else "openai_chat"


def unwrap(record: Record) -> Iterator[Record]:
    """The messages in a request, a reply or both. A reply's own record follows them, for its usage."""
    if "role" in record or "type" in record:
        yield record
        return
    yield from mappings(first(record, *_HISTORY_KEYS))
    for choice in list(mappings(record.get("choices")))[:1]:
        yield mapping(choice.get("message"))
    yield from mappings(record.get("output"))
    yield record


def read(records: Iterable[Record], builder: Builder, source: Source) -> None:
    messages = _messages(records)
    if builder.trace.format == "gta":
        gta.add_steps(messages, builder)
        return
    items = responses.Items(builder)
    metered = 0
    for message in messages:
        if builder.trace.format == "openai_responses":
            items.read(message)
        elif builder.trace.format == "anthropic_messages":
            if message.get("role") == "assistant":
                builder.step()
            anthropic.read_message(message, builder)
        else:
            read_chat_message(message, builder)
        if usage := usage_of(message.get("usage")):
            builder.use(usage)
            metered += 1
    # A history keeps no usage, and that of its last reply must not pass for the whole run's.
    if metered < (builder.trace.steps or 0):
        builder.trace.usage = None


def _messages(records: Iterable[Record]) -> Iterator[Record]:
    histories = 0
    for record in records:
        histories += "role" not in record and "type" not in record and isinstance(first(record, *_HISTORY_KEYS), LISTS)
        if histories > 1:
            raise UnreadableTrace("holds several conversations, where a trace is one run")
        yield from unwrap(record)


def read_chat_message(message: Record, builder: Builder, *, flags_errors: bool = False) -> None:
    """Also Inspect's, whose calls are flat and whose results flag errors."""
    role = message.get("role")
    if role == "assistant":
        builder.step()
        builder.say(said(message.get("content")) or word(message.get("refusal")))
        older = [{"function": message["function_call"]}] if message.get("function_call") else []
        for entry in mappings(message.get("tool_calls") or older):
            function = mapping(first(entry, "function", "custom")) or entry
            name = word(first(function, "name", "function"))
            builder.call(word(entry.get("id")), name, first(function, "arguments", "input", "args"))
    elif role in ("tool", "function"):
        is_flagged = message.get("is_error") is True or message.get("status") == "error"
        cause = error_of(message) or (FLAGGED if is_flagged else "")
        could_flag = flags_errors or message.get("is_error") is False or message.get("status") == "success"
        builder.answer(
            word(message.get("tool_call_id")), message.get("content"), "ok" if could_flag else "unknown", cause
        )
