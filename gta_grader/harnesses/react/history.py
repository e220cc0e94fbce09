"""A conversation, kept as a trajectory in Harbor's ATIF. It is both the trace and the source of each request."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime

from gta_grader.harnesses.react.tools import NO_ACTION, Call
from gta_grader.runtime.completion import Json
from gta_grader.traces.cleaning import clean

_ABRIDGED = 200
# ATIF, like some servers, takes only an object as arguments.
_UNPARSED = "unparsed"


@dataclass(slots=True)
class History:
    # Whether calls and results are ReAct text, not the API's own.
    as_text: bool
    steps: list[Json] = field(default_factory=list)

    def tell(self, source: str, message: str, **more: object) -> None:
        step = {"step_id": len(self.steps) + 1, "timestamp": datetime.now(UTC).isoformat()}
        self.steps.append({**step, "source": source, "message": message, **more})

    def reply(self, text: str, calls: list[Call], **more: object) -> None:
        entries = [
            {
                "tool_call_id": call.id,
                "function_name": call.tool,
                "arguments": {_UNPARSED: call.arguments} if isinstance(call.arguments, str) else call.arguments,
                **({"extra": {"extra_content": call.extra_content}} if call.extra_content else {}),
            }
            for call in calls
        ]
        self.tell("agent", text, tool_calls=entries, observation={"results": []}, **more)

    def answer(self, call: Call, result: str, *, is_error: bool = False) -> None:
        entry = {"source_call_id": call.id, "content": result, "extra": {"tool_result_is_error": is_error}}
        self.steps[-1]["observation"]["results"].append(entry)

    def messages(self, room: int | None = None) -> list[Json]:
        """To fit `room` characters, earlier replies are abridged and then left out, the oldest first.

        What the user said always stays. So does the latest reply, which is clipped last.
        """
        shown = [self._messages(step, None) for step in self.steps]
        if room is not None:
            replies = [index for index, step in enumerate(self.steps) if step["source"] == "agent"]
            cuts = [(index, limit) for limit in (_ABRIDGED, 0) for index in replies[:-1]]
            cuts += [(index, limit) for index in replies[-1:] for limit in (room // 4, room // 16, _ABRIDGED)]
            excess = sum(map(size_of, shown)) - room
            for index, limit in cuts:
                if excess > 0:
                    shorter = self._messages(self.steps[index], limit) if limit else []
                    excess, shown[index] = excess - size_of(shown[index]) + size_of(shorter), shorter
        return [message for messages in shown for message in messages]

    def _messages(self, step: Json, limit: int | None) -> list[Json]:
        if step["source"] != "agent":
            return [{"role": "system" if step["step_id"] == 1 else "user", "content": step["message"]}]
        said, calls = _within(step["message"], limit), step["tool_calls"]
        results = [_within(result["content"], limit) for result in step["observation"]["results"]]
        results += ["The time ran out before this call ended."] * (len(calls) - len(results))
        if not calls:
            text = f"Final Answer: {said}" if self.as_text else said
            return [{"role": "assistant", "content": text}] if said else []
        if self.as_text:
            name, written = _function(calls[0], limit).values()
            text = f"Thought: {said}\nAction: {name}\nAction Input: {calls[0]['arguments'].get(_UNPARSED, written)}"
            return [
                {"role": "assistant", "content": said if name == NO_ACTION else _within(text, limit and 3 * limit)},
                {"role": "user", "content": f"Response: {results[0]}"},
            ]
        made = [
            {
                "id": call["tool_call_id"],
                "type": "function",
                "function": _function(call, limit),
                **call.get("extra", {}),
            }
            for call in calls
        ]
        answers = (
            {"role": "tool", "tool_call_id": call["id"], "content": result or "(no output)"}
            for call, result in zip(made, results, strict=True)
        )
        return [{"role": "assistant", "content": said or None, "tool_calls": made}, *answers]


def size_of(messages: list[Json]) -> int:
    return sum(len(json.dumps(message, ensure_ascii=False)) for message in messages)


def _function(call: Json, limit: int | None) -> Json:
    arguments = {
        name: _within(value, limit) if isinstance(value, str) else value for name, value in call["arguments"].items()
    }
    return {"name": call["function_name"], "arguments": json.dumps(arguments, ensure_ascii=False)}


def _within(text: str, limit: int | None) -> str:
    return text if limit is None or len(text) <= limit else clean(text, limit)
