"""Asks the model for its next step, as native tool calls or as ReAct text."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gta_grader.harnesses.agent import CannotRun
from gta_grader.harnesses.react.history import History, size_of
from gta_grader.harnesses.react.tools import NO_ACTION, Call, Tool
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.chat_errors import TooLong
from gta_grader.runtime.completion import Completion, Json
from gta_grader.runtime.spending import Usage
from gta_grader.traces.react import RESULT_LINE, parse_step
from gta_grader.traces.values import mapping, word

_EXPECTED_OUTPUT = 500
# Of a request that the server found too long.
_NEXT_TRY = 0.6
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_ACTION = re.compile(r"^(?:Action|Tool):", re.MULTILINE)


class Reply(NamedTuple):
    # With no calls, the answer.
    text: str
    calls: list[Call]


class Model:
    """For one turn. `room` is how many characters of conversation are sent, until the server asks for fewer."""

    def __init__(self, client: ChatClient, tools: Mapping[str, Tool], room: int | None) -> None:
        self.client, self.tools, self._room = client, tools, room
        self._metered = Usage()
        self._asked_at: int | None = None

    @property
    def is_failing(self) -> bool:
        """Whether the request under way, or the one that was cancelled, had to be sent again."""
        return self._asked_at is not None and self.client.meter.usage.requests > self._asked_at + 1

    async def ask(self, history: History) -> Reply:
        """Raises BadReply for an unusable one, and TooLong if even the shortest form of the history does not fit."""
        messages = history.messages(self._room)
        while True:
            try:
                completion = await self._complete(messages, None if history.as_text else self._functions())
            except TooLong:
                refused = size_of(messages)
                self._room = int(refused * _NEXT_TRY)
                if size_of(messages := history.messages(self._room)) >= refused:
                    raise
            else:
                text = _THINKING.sub("", completion.text).strip()
                name = f"call{len(history.steps)}"
                if history.as_text:
                    return _from_text(text, name)
                return Reply(text, [_native(one, f"{name}n{place}") for place, one in enumerate(completion.tool_calls)])

    def metrics(self) -> Json:
        """What was spent since this was last asked, as ATIF names it."""
        meter = self.client.meter
        spent = Usage(*(getattr(meter.usage, name) - getattr(self._metered, name) for name in Usage.__slots__))
        self._metered.add(spent)
        return {
            "prompt_tokens": spent.input_tokens,
            "completion_tokens": spent.output_tokens,
            "cached_tokens": spent.cached_tokens,
            "cost_usd": None if meter.cost is None else meter.cost_of(spent),
        }

    def _functions(self) -> list[Json] | None:
        described = (
            {"name": t.name, "description": t.description, "parameters": t.schema} for t in self.tools.values()
        )
        return [{"type": "function", "function": function} for function in described] or None

    async def _complete(self, messages: list[Json], functions: list[Json] | None) -> Completion:
        self._asked_at = self.client.meter.usage.requests
        try:
            completion = await self.client.complete(messages, expected_output=_EXPECTED_OUTPUT, tools=functions)
        except Exception:
            self._asked_at = None
            raise
        self._asked_at = None
        # The client gives up a parameter that is refused, and the model would then fail for want of tools.
        if any(" tools " in note for note in self.client.adaptations):
            raise CannotRun(f"{self.client.endpoint.model} refuses native tool calls; set the option calls=text")
        return completion


def _native(entry: Json, spare_id: str) -> Call:
    function = mapping(entry.get("function"))
    arguments = _parsed(function.get("arguments") or {})
    return Call(word(entry.get("id")) or spare_id, word(function.get("name")), arguments, entry.get("extra_content"))


def _from_text(text: str, call_id: str) -> Reply:
    action = _ACTION.search(text)
    # A model may go on to invent the result of its call.
    invented = RESULT_LINE.search(text, action.end()) if action else None
    step = parse_step(text[: invented.start()] if invented else text)
    if "content" in step:
        return Reply(step["content"].strip(), [])
    function = step["tool_calls"][0]["function"]
    thought = text[: action.start()].removeprefix("Thought:") if action and function["name"] != NO_ACTION else text
    return Reply(thought.strip(), [Call(call_id, function["name"], _parsed(function["arguments"]))])


def _parsed(arguments: Any) -> Json | str:
    """A model may escape half of a surrogate pair, which no request or file could hold."""
    try:
        value = json.loads(arguments, strict=False) if isinstance(arguments, str) else arguments
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else str(arguments)
