"""The operator's trace: a record for each action and restore as it happens, and last the tree."""

import json
from dataclasses import asdict, replace
from datetime import UTC, datetime

from gta_grader.model.search import Search
from gta_grader.runtime.completion import Json
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.spending import Usage
from gta_grader.web.browsing.terms import Effect, Restoration
from gta_grader.web.operator.actions import arguments_of
from gta_grader.web.operator.tree import Candidate, Node


class Recording:
    def __init__(self) -> None:
        self._records: list[Json] = []
        self._add("operator", format=1)

    def begin(self, candidate: Candidate) -> None:
        """Apart from `finish`, since an action that was cut short may still have changed the site."""
        proposal = candidate.proposal
        self._add(
            "action",
            branch=candidate.branch.id,
            url=candidate.origin.sight.url,
            summary=proposal.summary,
            reason=proposal.reason,
            tool=proposal.action.name,
            arguments=arguments_of(proposal.action),
            element=candidate.branch.element,
        )

    def finish(self, effect: Effect) -> None:
        sent, held = ([" ".join(request) for request in requests] for requests in (effect.sent, effect.held))
        self._add("effect", error=effect.error, sent=sent, held=held)

    def restore(self, node: Node, restoration: Restoration) -> None:
        figures = {name: getattr(restoration, name) for name in ("start", "replayed", "blocked", "cause")}
        self._add("restore", branch=node.id, restored=restoration.sight is not None, **figures)

    def close(self, tree: Search, answer: str | None, usage: Usage, cost: float | None) -> bytes:
        """All of it, as JSON lines."""
        tokens = {name: getattr(usage, name) for name in ("input_tokens", "cached_tokens", "output_tokens")}
        search = asdict(replace(tree, counts=dict(tree.counts)))
        self._add("end", answer=answer, replies=usage.requests, usage=tokens, cost=cost, search=search)
        lines = "".join(f"{json.dumps(one, ensure_ascii=False)}\n" for one in self._records)
        return redact(lines).encode(errors="replace")

    def _add(self, kind: str, **fields: object) -> None:
        self._records.append({"type": kind, "time": datetime.now(UTC).isoformat(timespec="milliseconds"), **fields})
