"""One chat model on a panel, and what has been learned of its server."""

import re
from dataclasses import dataclass, field

from gta_grader.judges import prompts
from gta_grader.judges.reply import RESPONSE_FORMAT
from gta_grader.judges.request import TOKENS_A_VERDICT, Request
from gta_grader.runtime.chat import ChatClient, estimate_usage
from gta_grader.runtime.completion import Completion, Json
from gta_grader.runtime.spending import Usage
from gta_grader.runtime.store import key_of


@dataclass(slots=True, eq=False)
class Member:
    client: ChatClient
    # Both start as the user set them, and fall when the server says so.
    context: int
    picture_budget: int
    has_seen_pictures: bool = False
    # Tells apart models of one name on one host.
    seat: int = 0
    identity: str = field(init=False)
    limits: tuple[int, int] = field(init=False)

    def __post_init__(self) -> None:
        self.identity = repr((self.client.endpoint.identity, self.seat, prompts.prompt_version()))
        self.limits = (self.context, self.picture_budget)

    @property
    def name(self) -> str:
        return self.client.endpoint.model

    async def ask(self, request: Request, leaf_count: int, *, is_repeated: bool) -> Completion:
        """`is_repeated` says that other requests share this evidence, which makes it worth caching."""
        parameters: Json = {"response_format": RESPONSE_FORMAT}
        if self.client.endpoint.is_openai:
            parameters["prompt_cache_key"] = key_of(request.evidence).hex()[:32]
        if self._caches_only_when_told:
            # Writing to the cache costs a quarter more, so a lone request marks nothing.
            parameters["prompt_cache_options"] = {"mode": "explicit"}
        messages = self._messages(request, mark_for_cache=is_repeated and self._caches_only_when_told)
        completion = await self.client.complete(messages, expected_output=leaf_count * TOKENS_A_VERDICT, **parameters)
        self.has_seen_pictures |= request.picture_count > 0
        return completion

    def estimate(self, request: Request, leaf_count: int) -> Usage:
        return estimate_usage(self._messages(request, mark_for_cache=False), leaf_count * TOKENS_A_VERDICT)

    def _messages(self, request: Request, *, mark_for_cache: bool) -> list[Json]:
        shown = list(request.shown.values())
        return prompts.messages(request.evidence, shown, request.question, mark_for_cache=mark_for_cache)

    @property
    def _caches_only_when_told(self) -> bool:
        version = self.client.endpoint.is_openai and re.match(r"gpt-(\d+)(?:\.(\d+))?", self.name)
        return bool(version and (int(version[1]), int(version[2] or 0)) >= (5, 6))
