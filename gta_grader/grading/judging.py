"""Chooses the judge for a job, and says which leaves it may decide."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gta_grader.evidence import Evidence
from gta_grader.grading.settings import Settings
from gta_grader.judges.base import Judge
from gta_grader.model import InputError, Node, Verdict, describe
from gta_grader.model.results import JudgeUsage
from gta_grader.runtime.endpoint import Endpoint, find_endpoint
from gta_grader.runtime.store import Store

if TYPE_CHECKING:
    from gta_grader.runtime.chat import ChatClient

JudgeChoice = str | Endpoint | Sequence[str | Endpoint] | None
NEEDS_A_MODEL = "only a chat model can weigh this requirement: name one with --judge MODEL (and --base-url URL)"


def choose_endpoints(choice: JudgeChoice, settings: Settings) -> list[Endpoint] | None:
    """None is checks alone, and an empty list adds the embedded judge. A key that happens to be set names no model."""
    choice = choice or os.environ.get("EVAL_OPENAI_MODEL", "").strip() or "embedded"
    names = [choice] if isinstance(choice, str | Endpoint) else list(choice)
    if names == ["none"]:
        return None
    if names == ["embedded"]:
        if settings.base_url:
            raise InputError("--base-url names a server but no model; add --judge MODEL")
        return []
    if "none" in names or "embedded" in names:
        raise InputError("a panel is made of chat models; give `none` or `embedded` alone")
    if any(name in names[:index] for index, name in enumerate(names)):
        raise InputError("a judge is named twice; to ask one model several times, use --samples")
    url, options = settings.base_url, settings.judge_options
    return [name if isinstance(name, Endpoint) else find_endpoint(name, url, options) for name in names]


class Judging:
    def __init__(
        self, endpoints: Sequence[Endpoint] | None, settings: Settings, store: Store, *, progress: bool
    ) -> None:
        self._clients: list[ChatClient] = []
        self._judge: Judge | None = None
        self._refusal = "a dry run" if settings.dry_run else "no judge was asked (--judge none)"
        if endpoints:
            self._judge = self._api_judge(endpoints, settings, store)
        elif endpoints is not None and not settings.dry_run:
            from gta_grader.judges.embedded import EmbeddedJudge

            self._judge, self._refusal = EmbeddedJudge(store, progress=progress), NEEDS_A_MODEL

    async def decide(self, evidence: Evidence, leaves: Sequence[Node]) -> Mapping[str, Verdict]:
        """The boundary: whatever goes wrong in a judge leaves its leaves ungraded, and the job goes on."""
        verdicts = dict.fromkeys((node.checkpoint.id for node in leaves), Verdict(score=None, reason=self._refusal))
        if not self._clients:  # No small model can weigh a general requirement, or see.
            leaves = [
                node
                for node in leaves
                if node.checkpoint.fact and not (node.checkpoint.visual or node.checkpoint.steps)
            ]
        try:
            return verdicts | dict(await self._judge.judge(evidence, leaves)) if self._judge and leaves else verdicts
        except InputError:  # The store has failed, so nothing more could be kept.
            raise
        except Exception as fault:
            return verdicts | {node.checkpoint.id: Verdict(score=None, reason=describe(fault)) for node in leaves}

    def usage(self) -> list[JudgeUsage]:
        return [
            JudgeUsage(
                model=client.endpoint.model,
                base_url=client.endpoint.public_url,
                requests=client.meter.usage.requests,
                input_tokens=client.meter.usage.input_tokens,
                cached_tokens=client.meter.usage.cached_tokens,
                output_tokens=client.meter.usage.output_tokens,
                cost=client.meter.cost,
            )
            for client in self._clients
        ]

    def warnings(self) -> list[str]:
        return [note for client in self._clients for note in client.adaptations]

    async def close(self) -> None:
        if self._judge:
            await self._judge.close()

    def _api_judge(self, endpoints: Sequence[Endpoint], settings: Settings, store: Store) -> Judge:
        from gta_grader.judges.api import ApiJudge
        from gta_grader.judges.member import Member
        from gta_grader.runtime.chat import ChatClient
        from gta_grader.runtime.spending import Budget, Price
        from gta_grader.runtime.throttle import Throttle

        throttle, budget = Throttle(settings.concurrency), Budget(settings.max_cost)
        price = Price(*settings.price) if settings.price else None
        self._clients = [ChatClient(one, throttle, budget, price=price, timeout=settings.timeout) for one in endpoints]
        for client in self._clients:
            if settings.max_cost is not None and client.meter.cost is None:
                raise InputError(f"--max-cost needs the price of {client.endpoint.model}; give --price INPUT,OUTPUT")
        return ApiJudge(
            [Member(client, settings.context_tokens, settings.pictures) for client in self._clients],
            store,
            threshold=settings.threshold,
            batch_size=settings.batch_size,
            samples=settings.samples,
            dry_run=settings.dry_run,
        )
