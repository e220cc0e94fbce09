"""Chooses the judge for a job, and says which leaves it may decide."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gta_grader.evidence import Evidence
from gta_grader.grading.rounds import held_out
from gta_grader.grading.settings import Settings
from gta_grader.judges.base import Judge, scope
from gta_grader.model import CannotGrade, Checkpoint, InputError, Node, Verdict, describe, flags
from gta_grader.model.results import Flag, JudgeUsage, TaskResult
from gta_grader.runtime.endpoint import Endpoint, find_endpoint
from gta_grader.runtime.store import Store
from gta_grader.traces import trace_of

if TYPE_CHECKING:
    from gta_grader.judges.member import Member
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


def open_clients(endpoints: Sequence[Endpoint], settings: Settings) -> "list[ChatClient]":
    """They share one cap on requests in flight and one budget."""
    from gta_grader.runtime.chat import ChatClient
    from gta_grader.runtime.spending import Budget, Price
    from gta_grader.runtime.throttle import Throttle

    throttle, budget = Throttle(settings.concurrency), Budget(settings.max_cost)
    price = Price(*settings.price) if settings.price else None
    clients = [ChatClient(one, throttle, budget, price=price, timeout=settings.timeout) for one in endpoints]
    for client in clients:
        endpoint = client.endpoint
        if endpoint.is_openai and not endpoint.api_key and not settings.dry_run:
            raise InputError(
                f"{endpoint.model}: no key; set EVAL_OPENAI_API_KEY, or name your own server with --base-url"
            )
        if settings.max_cost is not None and client.meter.cost is None:
            raise InputError(f"--max-cost needs the price of {endpoint.model}; give --price INPUT,OUTPUT")
    return clients


class Judging:
    def __init__(
        self,
        endpoints: Sequence[Endpoint] | None,
        settings: Settings,
        store: Store,
        *,
        progress: bool,
        clients: "Sequence[ChatClient]" = (),
    ) -> None:
        if settings.stages and not endpoints:
            raise InputError("--stages needs a chat model: name one with --judge MODEL")
        self._store, self._batch_size, self._threshold = store, settings.batch_size, settings.threshold
        self.clients = clients or (open_clients(endpoints, settings) if endpoints else [])
        self._members: list[Member] = []
        self._judge: Judge | None = None
        self._refusal = "a dry run" if settings.dry_run else "no judge was asked (--judge none)"
        if endpoints:
            self._judge = self._api_judge(settings)
        elif endpoints is not None and not settings.dry_run:
            from gta_grader.judges.embedded import EmbeddedJudge

            self._judge, self._refusal = EmbeddedJudge(store, progress=progress), NEEDS_A_MODEL

    async def decide(self, evidence: Evidence, leaves: Sequence[Node]) -> Mapping[str, Verdict]:
        verdicts = dict.fromkeys((node.checkpoint.id for node in leaves), Verdict(score=None, reason=self._refusal))
        if not self.clients:  # No small model can weigh a general requirement, or see.
            leaves = [node for node in leaves if _is_plain_fact(node.checkpoint)]
        return verdicts | await _ask(self._judge, evidence, leaves) if self._judge and leaves else verdicts

    async def decide_openly(self, evidence: Evidence, leaves: Sequence[Checkpoint]) -> Mapping[str, Verdict]:
        """Asks in requests that hold no fact, reference, hold-out leaf or parent's text. Such leaves are left out."""
        from gta_grader.judges.api import ApiJudge

        hidden = held_out(evidence.task)
        plain = (leaf for leaf in leaves if not (leaf.check or leaf.fact or leaf.reference or leaf.id in hidden))
        asked = [Node(leaf) for leaf in plain if leaf.trace or scope(evidence, leaf)]
        if not (asked and self._members):
            return {}
        # A stored verdict does not record its batch-mates, so these are stored as another judge's.
        member = replace(self._members[0])
        member.identity += " open"
        judge = ApiJudge([member], self._store, threshold=self._threshold, batch_size=self._batch_size)
        return await _ask(judge, evidence, asked)

    async def add_stages(self, evidence: Evidence, result: TaskResult) -> None:
        """Labels each failed leaf with the stage that failed, or flags the task with why it could not."""
        from gta_grader.judges.stages import name_stages

        failed = [one for one in result.checkpoints if one.leaf and one.status == "graded" and one.passed is False]
        try:
            for start in range(0, len(failed), self._batch_size):
                batch = failed[start : start + self._batch_size]
                stages = await name_stages(self._members[0], self._store, evidence.task.goal, trace_of(evidence), batch)
                for leaf in batch:
                    leaf.stage = stages[leaf.id]
        except CannotGrade as fault:
            result.flags += (Flag(flags.NO_STAGES, None, str(fault)),)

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
            for client in self.clients
        ]

    def warnings(self) -> list[str]:
        return [note for client in self.clients for note in client.adaptations]

    async def close(self) -> None:
        if self._judge:
            await self._judge.close()

    def _api_judge(self, settings: Settings) -> Judge:
        from gta_grader.judges.api import ApiJudge
        from gta_grader.judges.member import Member

        for client in self.clients:
            seat = sum(other.client.endpoint.identity == client.endpoint.identity for other in self._members)
            self._members.append(Member(client, settings.context_tokens, settings.pictures, seat=seat))
        return ApiJudge(
            self._members,
            self._store,
            threshold=settings.threshold,
            batch_size=settings.batch_size,
            samples=settings.samples,
            dry_run=settings.dry_run,
        )


async def _ask(judge: Judge, evidence: Evidence, leaves: Sequence[Node]) -> dict[str, Verdict]:
    """The boundary: whatever goes wrong in a judge leaves its leaves ungraded, and the job goes on."""
    try:
        return dict(await judge.judge(evidence, leaves))
    except InputError:  # The store has failed, so nothing more could be kept.
        raise
    except Exception as fault:
        return {node.checkpoint.id: Verdict(score=None, reason=describe(fault)) for node in leaves}


def _is_plain_fact(leaf: Checkpoint) -> bool:
    return bool(leaf.fact) and not (leaf.visual or leaf.steps or leaf.trace)
