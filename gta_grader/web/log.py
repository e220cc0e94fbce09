"""An agent's steps on a page, as OpenAI chat messages, which the trace reader knows."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gta_grader.runtime.completion import Json
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.spending import Usage


class Done(NamedTuple):
    action: str
    arguments: Mapping[str, str]
    # Why it failed.
    cause: str | None = None


class Log:
    def __init__(self) -> None:
        self._messages: list[Json] = []

    def step(self, actions: Sequence[Done], said: str = "", usage: Usage | None = None) -> None:
        if not (actions or said):
            return
        ids = [f"{len(self._messages)}.{number}" for number in range(len(actions))]
        calls = [
            {"id": name, "type": "function", "function": {"name": one.action, "arguments": json.dumps(one.arguments)}}
            for name, one in zip(ids, actions, strict=True)
        ]
        usage = usage or Usage()
        tokens = {"prompt_tokens": usage.input_tokens, "completion_tokens": usage.output_tokens}
        self._messages.append({"role": "assistant", "content": said, "tool_calls": calls, "usage": tokens})
        self._messages += [
            {"role": "tool", "tool_call_id": name, "content": one.cause or "done", "is_error": bool(one.cause)}
            for name, one in zip(ids, actions, strict=True)
        ]

    def as_jsonl(self) -> bytes:
        return redact("".join(f"{json.dumps(message)}\n" for message in self._messages)).encode()
