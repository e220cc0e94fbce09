"""The one model client: a request to an OpenAI-compatible server, with retries, a throttle and a budget."""

import asyncio
import random
import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import ValidationError
from pydantic_core import from_json, to_json
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from gta_grader.runtime.chat_errors import (
    BadRequest,
    Passing,
    RateLimited,
    Stopped,
    TimedOut,
    TooLong,
    Unreachable,
    classify,
)
from gta_grader.runtime.completion import Body, Completion, Json
from gta_grader.runtime.endpoint import Endpoint
from gta_grader.runtime.secrets import remember_keys
from gta_grader.runtime.spending import Budget, Meter, Price, Usage
from gta_grader.runtime.throttle import Throttle
from gta_grader.runtime.tokens import PICTURE_TOKENS, PROMPT_SHARE, estimate_tokens, was_cut

if TYPE_CHECKING:
    from gta_grader.runtime.wire import Wire

DEFAULT_TIMEOUT = 600.0
_ATTEMPTS = 8
_ATTEMPTS_IF_TIMED_OUT = 2
_FIRST_WAIT = 0.2
# Eight waits from here outlast a limit that is counted by the minute.
_FIRST_WAIT_IF_LIMITED = 1.0
_LONGEST_RETRY_AFTER = 600.0
_GIVEN_UP_IN_A_ROW = 3
_FORMAT_WORDS = re.compile(r"response.format|json.schema|json.object|structured.output|grammar", re.IGNORECASE)


class ChatClient:
    def __init__(
        self,
        endpoint: Endpoint,
        throttle: Throttle,
        budget: Budget | None = None,
        *,
        price: Price | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        self.endpoint = endpoint
        self.meter = Meter(endpoint.model, price)
        # Why no more requests are sent, and how requests were changed to suit the server.
        self.stopped: str | None = None
        self.adaptations: list[str] = []
        self._throttle, self._budget, self._timeout = throttle, budget or Budget(), timeout
        self._replacements: Json = {}
        self._answers = self._given_up = 0
        remember_keys(endpoint.api_key or "")

    @property
    def concurrency(self) -> int:
        return self._throttle.most

    async def complete(self, messages: Sequence[Json], *, expected_output: int, **parameters: object) -> Completion:
        """Raises a kind of CannotGrade from `chat_errors`, once retries are used up."""
        while True:
            wanted = {**parameters, **self.endpoint.parameters, **self._replacements}
            sent = {name: value for name, value in wanted.items() if value is not None}
            try:
                return await self._with_retries(messages, sent, expected_output)
            except BadRequest as fault:
                if not self._adapt(sent, str(fault)):
                    raise
            except Stopped as fault:
                self.stopped = self.stopped or str(fault)
                raise

    def note_refusal(self, what: str) -> None:
        if (note := f"{self.endpoint.model} does not take {what}") not in self.adaptations:
            self.adaptations.append(note)

    async def close(self) -> None:
        if "_wire" in self.__dict__:
            await self._wire.close()

    def _adapt(self, sent: Json, complaint: str) -> bool:
        """Gives up the parameter that the server complains of, if there is one."""
        named = [name for name in sent if name in complaint]
        if "response_format" in sent and _FORMAT_WORDS.search(complaint):
            named = ["response_format"]
        for name in named[:1]:
            has_schema = name == "response_format" and sent[name]["type"] == "json_schema"
            # A late complaint about the schema must not bring back a format that was refused since.
            if not has_schema or name not in self._replacements:
                self._replacements[name] = {"type": "json_object"} if has_schema else None
            self.note_refusal(f"{name} as sent")
        return bool(named)

    async def _with_retries(self, messages: Sequence[Json], parameters: Json, expected_output: int) -> Completion:
        answers_before = self._answers

        def is_hopeless(state: RetryCallState) -> bool:
            fault = _fault_of(state)
            if isinstance(fault, RateLimited) and self._answers > answers_before:
                return state.attempt_number >= 4 * _ATTEMPTS  # Others get through, so this one's turn will come.
            return state.attempt_number >= (_ATTEMPTS_IF_TIMED_OUT if isinstance(fault, TimedOut) else _ATTEMPTS)

        retrying = AsyncRetrying(retry=retry_if_exception_type(Passing), stop=is_hopeless, wait=_wait, reraise=True)
        try:
            return await retrying(self._attempt, messages, parameters, expected_output)
        except Passing as fault:
            self._given_up += 1
            is_down = isinstance(fault, Unreachable) and self._answers == answers_before
            if is_down or self._given_up >= _GIVEN_UP_IN_A_ROW:
                raise Stopped(f"the server keeps failing: {fault}") from fault
            raise

    async def _attempt(self, messages: Sequence[Json], parameters: Json, expected_output: int) -> Completion:
        text, pictures = _contents(messages)
        estimate = estimate_usage(messages, expected_output)
        estimated_cost = self.meter.cost_of(estimate) if self._budget.limit is not None else 0.0
        async with self._throttle.slot(), self._budget.hold(estimated_cost):
            if self.stopped:
                raise Stopped(self.stopped)
            self.meter.usage.requests += 1
            body = await self._post({"model": self.endpoint.model, "messages": messages, **parameters}, pictures > 0)
            usage = body.counted(estimate)
            self._budget.spend(self.meter.record(usage), estimated_cost)
        self._answers, self._given_up = self._answers + 1, 0
        if was_cut(text, usage.input_tokens):
            kept = usage.input_tokens
            raise TooLong(f"the server silently cut the prompt to {kept} tokens", int(kept / PROMPT_SHARE))
        return body.completion(self.endpoint.model, usage)

    async def _post(self, request: Json, had_pictures: bool) -> Body:
        try:
            async with asyncio.timeout(self._timeout):
                response = await self._wire.post(to_json(request))
        except TimeoutError:
            raise TimedOut(f"no reply from {self.endpoint.public_url} in {self._timeout:g} s") from None
        if response.status >= 300:
            fault = classify(response.status, _error_in(response.content), response.headers, had_pictures=had_pictures)
        else:
            try:
                body = Body.model_validate_json(response.content)
            except ValidationError:
                raise Passing(f"{self.endpoint.public_url} did not answer with a chat completion") from None
            if body.choices:
                return body
            # OpenRouter reports errors inside a 200.
            code = body.error.get("code") if isinstance(body.error, dict) else None
            status = code if isinstance(code, int) else 502
            fault = classify(status, body.error or "the reply has no choices", {}, had_pictures=had_pictures)
        if isinstance(fault, Passing) and (fault.wait or 0) > _LONGEST_RETRY_AFTER:
            raise Stopped(f"the server asks us to wait {fault.wait:.0f} s ({fault})")
        raise fault

    @cached_property
    def _wire(self) -> "Wire":
        from gta_grader.runtime.wire import Wire

        return Wire(self.endpoint)


def _error_in(content: bytes) -> object:
    try:
        body = from_json(content)
    except ValueError:
        return content.decode(errors="replace")
    return body.get("error", body) if isinstance(body, dict) else body


def estimate_usage(messages: Sequence[Json], expected_output: int) -> Usage:
    text, pictures = _contents(messages)
    return Usage(1, estimate_tokens(text) + pictures * PICTURE_TOKENS, output_tokens=expected_output)


def _contents(messages: Sequence[Json]) -> tuple[str, int]:
    """All the text of the messages, and how many pictures they hold."""
    texts, pictures = [], 0
    for message in messages:
        content = message.get("content") or ""
        for part in [{"text": content}] if isinstance(content, str) else content:
            texts.append(part.get("text", ""))
            pictures += "image_url" in part
    return "\n".join(texts), pictures


def _fault_of(state: RetryCallState) -> Passing:
    assert state.outcome
    fault = state.outcome.exception()
    assert isinstance(fault, Passing)
    return fault


def _wait(state: RetryCallState) -> float:
    fault = _fault_of(state)
    if fault.wait is not None and fault.wait > 0:
        return fault.wait * random.uniform(1, 1.2)
    first, longest = (_FIRST_WAIT_IF_LIMITED, 45) if isinstance(fault, RateLimited) else (_FIRST_WAIT, 4)
    return min(first * 2.0 ** (state.attempt_number - 1), longest) * random.uniform(0.5, 1)
