"""Reads the body of a chat completion, taking nothing in it for granted."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from gta_grader.runtime.chat_errors import BadReply, CutOff
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.spending import Usage

Json = dict[str, Any]


class _Message(BaseModel, defer_build=True):
    content: str | list[Json] | None = None
    refusal: str | None = None
    tool_calls: list[Json] | None = None


class _Choice(BaseModel, defer_build=True):
    message: _Message | None = None
    finish_reason: str | None = None


class _PromptDetails(BaseModel, defer_build=True):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Usage(BaseModel, defer_build=True):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _PromptDetails | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    # As the server names it, which may add a date to the name asked for.
    model: str
    usage: Usage
    tool_calls: list[Json]


class Body(BaseModel, defer_build=True):
    model: str | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Json | str | None = None

    def counted(self, estimate: Usage) -> Usage:
        """Where the server gives no count the estimate stands, since unknown is not free."""
        usage = self.usage or _Usage()
        details = usage.prompt_tokens_details or _PromptDetails()
        return Usage(
            input_tokens=usage.prompt_tokens or estimate.input_tokens,
            cached_tokens=details.cached_tokens or 0,
            cache_write_tokens=details.cache_write_tokens or 0,
            output_tokens=usage.completion_tokens or estimate.output_tokens,
        )

    def completion(self, model: str, usage: Usage) -> Completion:
        assert self.choices
        message, finish = self.choices[0].message or _Message(), self.choices[0].finish_reason or ""
        if message.refusal:
            raise BadReply(f"the model refused: {redact(message.refusal)[:200]}")
        if finish.startswith("content_filter"):
            raise BadReply("the provider's content filter withheld the reply")
        if finish == "length":
            raise CutOff("the reply was cut off at the model's output limit")
        text = message.content or ""
        if isinstance(text, list):
            text = "".join(str(part.get("text", "")) for part in text if part.get("type") == "text")
        if not text.strip() and not message.tool_calls:
            raise BadReply("the reply was empty")
        return Completion(text, self.model or model, usage, message.tool_calls or [])
