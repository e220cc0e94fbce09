"""The process reward: the goal becomes a tree of checkpoints, and the grader's own judge scores each candidate."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from gta_grader.evidence import Evidence, Library
from gta_grader.judges.api import ApiJudge
from gta_grader.judges.member import Member
from gta_grader.judges.reply import TEXT, closed, json_objects, json_schema_format, without_thinking
from gta_grader.model import DEFAULT_THRESHOLD, FULL_MARKS, CannotGrade, Checkpoint, Submission, Task, roll_up
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.chat_errors import BadReply
from gta_grader.runtime.store import Store
from gta_grader.traces.values import mappings, word
from gta_grader.web.operator.actions import as_call, element_of
from gta_grader.web.operator.prompts import render
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Node, Proposal

_FORMAT = json_schema_format("checklist", closed(subgoals={"type": "array", "items": closed(title=TEXT, aim=TEXT)}))
_TRIES = 3
_TOKENS_A_SUBGOAL = 50
# Past this the search would be blind, and its result no measure of the agent.
_FAILURES_IN_A_ROW = 6


class ChecklistReward:
    """For one task. It knows the goal and the pages, and nothing of how the task will be graded."""

    def __init__(self, client: ChatClient, goal: str, settings: SearchSettings, store: Store, library: Library) -> None:
        self._client, self._goal, self._settings, self._library = client, goal, settings, library
        self._judge = ApiJudge(
            [Member(client, settings.reward_context, picture_budget=0)],
            store,
            threshold=DEFAULT_THRESHOLD,
            batch_size=settings.subgoals,
            samples=settings.reward_samples,
        )
        # Empty until the first reward is wanted.
        self.checklist: list[str] = []
        self._splitting = asyncio.Lock()
        self._scores: dict[tuple[int, Proposal], Mapping[str, float | None]] = {}
        self._failures = 0

    async def score(self, node: Node, proposal: Proposal) -> float | None:
        """Raises CannotGrade if the judge is lost."""
        async with self._splitting:
            self.checklist = self.checklist or await self._split(node.line[0].sight.url)
        task = self._task()
        evidence = Evidence(task, Submission(final_message=self._record(node, proposal)), self._library)
        verdicts = await self._judge.judge(evidence, [one for one in task.walk() if one.checkpoint.is_leaf])
        scores = {name: verdict.score for name, verdict in sorted(verdicts.items())}
        if (total := roll_up(task, scores).root.bounds.value) is not None:
            self._scores[node.id, proposal], self._failures = scores, 0
            return total / FULL_MARKS
        self._failures += 1
        if self._client.stopped or self._failures >= _FAILURES_IN_A_ROW:
            cause = next(verdict.reason for verdict in verdicts.values() if verdict.score is None)
            raise CannotGrade(f"the reward's judge gives no scores: {cause}")
        return None

    async def _split(self, url: str) -> list[str]:
        """If the model writes no checklist, the goal is its one item."""
        most = self._settings.subgoals
        messages = [{"role": "user", "content": render("checklist", goal=self._goal, url=url, most=most)}]
        for _ in range(_TRIES):
            with suppress(BadReply):
                reply = await self._client.complete(
                    messages, expected_output=most * _TOKENS_A_SUBGOAL, response_format=_FORMAT
                )
                if items := _subgoals(reply.text):
                    # The last item is the goal's end, so a list that is too long loses its middle.
                    return [*items[:-1][: most - 1], items[-1]]
        return [self._goal]

    def _task(self) -> Task:
        leaves = (Checkpoint(id=str(place), requirement=item) for place, item in enumerate(self.checklist, start=1))
        progress = Checkpoint(
            id="progress", requirement="As things stand after the next action", checkpoints=(*leaves,)
        )
        return Task(id="step", goal=render("reward_goal", goal=self._goal), checkpoints=(progress,))

    def _record(self, node: Node, proposal: Proposal) -> str:
        history, last = list(enumerate(node.line))[1:], node.came_by
        earlier = self._scores.get((last.origin.id, last.proposal), {}) if last else {}
        return render(
            "record",
            sight=node.sight,
            history=history[max(len(history) - self._settings.reward_history, 0) :],
            earlier=", ".join(f"checkpoint {name}: {score:g}" for name, score in earlier.items()),
            call=as_call(proposal.action),
            element=element_of(proposal.action, node.sight),
            reason=proposal.reason,
        )


def _subgoals(reply: str) -> list[str]:
    listed = (one for value, _, _ in json_objects(without_thinking(reply)) for one in mappings(value.get("subgoals")))
    items = (": ".join(filter(None, (word(one.get(key)).strip() for key in ("title", "aim")))) for one in listed)
    return [item for item in items if item]
