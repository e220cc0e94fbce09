"""The items of OpenAI's Responses API, which Codex also stores."""

from gta_grader.model.trace import CallOutcome
from gta_grader.traces.builder import FLAGGED, Builder
from gta_grader.traces.cleaning import error_of
from gta_grader.traces.exits import exit_cause, exit_code
from gta_grader.traces.values import Record, first, mapping, mappings, said, word

_ARGUMENT_KEYS = ("arguments", "input", "action", "actions", "operation", "code", "queries")


def is_tool_item(item: Record) -> bool:
    return word(item.get("type")).endswith(("_call", "_call_output"))


class Items:
    """Items are not grouped by reply, so one begins wherever the model speaks after something else has."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._in_reply = False

    def read(self, item: Record) -> None:
        kind = word(item.get("type"))
        by_model = item.get("role") == "assistant" or kind == "reasoning" or kind.endswith("_call")
        if by_model and not self._in_reply:
            self._builder.step()
        self._in_reply = by_model
        if item.get("role") == "assistant":
            self._builder.say(said(item.get("content")))
        elif kind.endswith("_call"):
            self._read_call(item, kind)
        elif kind.endswith("_output"):
            self._read_output(item, kind)
        elif item.get("object") == "response" and (cause := error_of(item)):
            self._builder.fail_run(cause)

    def _read_call(self, item: Record, kind: str) -> None:
        # A hosted tool has no call id, and its result and status are in the same item.
        call_id = word(item.get("call_id")) or None
        call = self._builder.call(
            call_id, word(item.get("name")) or kind.removesuffix("_call"), first(item, *_ARGUMENT_KEYS)
        )
        if call_id is None and kind not in ("function_call", "custom_tool_call"):
            result = first(item, "output", "outputs", "results")
            is_done = item.get("status") == "completed" or result is not None
            self._builder.settle(call, result, "ok" if is_done else "unknown", status_cause(item))

    def _read_output(self, item: Record, kind: str) -> None:
        result = first(item, "output", "tools")
        outcome: CallOutcome = "unknown"
        cause = ""
        if kind == "shell_call_output":
            endings = [mapping(part.get("outcome")) for part in mappings(result)]
            causes = ("timed out" if one.get("type") == "timeout" else exit_cause(exit_code(one)) for one in endings)
            outcome, cause = "ok" if endings else "unknown", next(filter(None, causes), "")
        elif kind == "apply_patch_call_output":
            outcome, cause = "ok", status_cause(item)
        self._builder.answer(word(first(item, "call_id", "id")), result, outcome, cause)


def status_cause(item: Record) -> str:
    return error_of(item) or (FLAGGED if item.get("status") in ("failed", "declined") else "")
