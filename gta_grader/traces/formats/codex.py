"""Codex's session files ("rollouts") and the stream of `codex exec --json`."""

from collections.abc import Iterable

from gta_grader.model.trace import Call
from gta_grader.traces.builder import FLAGGED, Builder
from gta_grader.traces.cleaning import error_of
from gta_grader.traces.exits import exit_cause, exit_code
from gta_grader.traces.formats.responses import Items, status_cause
from gta_grader.traces.source import Source
from gta_grader.traces.values import Record, first, mapping, moment, usage_of, word

# A command's end may be logged after its output, but not this many calls later.
_OPEN_CALLS = 1_000
# The kinds of item that are calls, and the field that holds each one's argument.
_CALL_ITEMS = {"command_execution": "command", "file_change": "changes", "web_search": "query", "mcp_tool_call": None}


def read_rollout(records: Iterable[Record], builder: Builder, source: Source) -> None:
    items = Items(builder)
    recent: dict[str, Call] = {}
    for record in records:
        builder.at(moment(record.get("timestamp")))
        payload = mapping(record.get("payload"))
        call_id = word(payload.get("call_id"))
        if record.get("type") == "event_msg":
            _read_event(payload, builder.waiting(call_id) or recent.get(call_id), builder)
        elif record.get("type") == "response_item":
            if call := builder.waiting(call_id):
                recent[call_id] = call
                if len(recent) > _OPEN_CALLS:
                    del recent[next(iter(recent))]
            items.read(payload)
            if payload.get("name") == "exec" and "tools." in word(payload.get("input")):
                builder.gap("calls made from within the code of its `exec` tool are not recorded")


def _read_event(event: Record, call: Call | None, builder: Builder) -> None:
    """Events repeat the items, so only what the items lack is taken."""
    match word(event.get("type")):
        case "exec_command_end" if call and exit_code(event):
            builder.settle(call, None, "ok", exit_cause(exit_code(event)))
        case "patch_apply_end" if call:
            builder.settle(call, None, "ok", "" if event.get("success") else "the patch was not applied")
        case "mcp_tool_call_end" if call and (result := mapping(event.get("result"))):
            failed = "Err" in result or mapping(result.get("Ok")).get("isError")
            builder.settle(call, None, "ok", FLAGGED if failed else "")
        case "token_count":  # A running total.
            builder.trace.usage = usage_of(mapping(event.get("info")).get("total_token_usage")) or builder.trace.usage
        case "task_started":
            builder.trace.failure = None
        case "task_complete":
            builder.say(word(event.get("last_agent_message")))
        case "turn_aborted":
            builder.fail_run(word(event.get("reason")))


def read_exec(records: Iterable[Record], builder: Builder, source: Source) -> None:
    for record in records:
        match word(record.get("type")):
            case "item.started" | "item.completed" as kind:
                _read_item(mapping(record.get("item")), builder, is_done=kind == "item.completed")
            case "thread.started":  # Ids start again.
                builder.forget_waiting()
            case "turn.completed":
                builder.use(usage_of(record.get("usage")))
                builder.trace.failure = None
            case "turn.failed":
                builder.fail_run(error_of(record))


def _read_item(item: Record, builder: Builder, *, is_done: bool) -> None:
    kind, item_id = word(item.get("type")), word(item.get("id"))
    if kind == "agent_message":
        builder.say(word(item.get("text")))
    if kind not in _CALL_ITEMS:
        return
    field = _CALL_ITEMS[kind]
    arguments = {field: item.get(field)} if field else item.get("arguments")
    if not (call := builder.waiting(item_id)):
        builder.call(item_id, word(item.get("tool")) or kind, arguments)
    elif kind == "web_search":  # Its query is known only at the end.
        builder.set_arguments(call, arguments)
    if is_done:
        result = mapping(item.get("result")).get("content") or first(item, "aggregated_output", "result")
        cause = exit_cause(exit_code(item)) or status_cause(item)
        builder.answer(item_id, result, "ok" if item.get("status") == "completed" else "unknown", cause)
