"""Puts one task's questions to the model, and keeps each usable reply so that a rerun is free."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from gta_grader.authoring.planning.draft import Edit, response_format
from gta_grader.judges import prompts
from gta_grader.judges.dossier import Dossier
from gta_grader.judges.excerpts import Excerpts
from gta_grader.judges.pictures import Album
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.chat_errors import BadReply, TooLong
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store, key_of
from gta_grader.runtime.templates import Templates
from gta_grader.runtime.tokens import estimate_tokens

Result = TypeVar("Result")
_TRIES = 3
_EXPECTED_OUTPUT = 4_000
# The rest of the context is for the instructions, the tree and the reply.
_INPUTS_SHARE = 0.4
_LEAST_ROOM = 200
_MOST_LISTED = 50

render = Templates("gta_grader.authoring", finalize=prompts.escape).render


class Consultation:
    def __init__(self, client: ChatClient, store: Store, dossier: Dossier, context: int) -> None:
        self._client, self._store, self._dossier = client, store, dossier
        self._room = int(context * _INPUTS_SHARE)
        self._brief = ""
        self._identity = repr((client.endpoint.identity, context, dossier.fingerprint(())))

    async def ask(self, question: str, use: Callable[[Edit], Result]) -> Result:
        """`use` may raise BadReply, which the model is told of. Raises CannotGrade once the tries are used up."""
        key = key_of("plan", self._identity, render("instructions"), question)
        if stored := self._store.get(key):
            return use(Edit.of(stored.decode()))
        remark = ""
        for attempt in range(1, _TRIES + 1):
            try:
                edit = Edit.of(redact(await self._complete(f"{question}\n{remark}")))
                result = use(edit)
            except BadReply as fault:
                remark = render("retry", attempt=attempt + 1, fault=fault)
                cause = str(fault)
            else:
                self._store.put({key: edit.model_dump_json().encode()})
                return result
        raise BadReply(f"{cause} ({_TRIES} tries)")

    async def _complete(self, question: str) -> str:
        while True:
            self._brief = self._brief or await asyncio.to_thread(self._goal_and_inputs)
            content = redact(f"{self._brief}\n\n{question}")
            messages = [{"role": "system", "content": render("instructions")}, {"role": "user", "content": content}]
            try:
                reply = await self._client.complete(
                    messages, expected_output=_EXPECTED_OUTPUT, response_format=response_format()
                )
            except TooLong:
                self._room = min(self._room, sum(entry.tokens for entry in self._dossier.inputs)) // 2
                self._brief = ""
                if self._room < _LEAST_ROOM:
                    raise
            else:
                return reply.text

    def _goal_and_inputs(self) -> str:
        """As a judge is shown them: whole if they fit, or else the parts that the goal concerns."""
        inputs, goal = self._dossier.inputs, self._dossier.evidence.task.goal
        passages = {entry: list(entry.passages) for entry in inputs}
        if inputs and sum(entry.tokens for entry in inputs) > (room := max(self._room - estimate_tokens(goal), 0)):
            passages = Excerpts(inputs).choose(inputs, [line for line in goal.split("\n") if line.strip()], (), room)
        shown = [prompts.Shown(entry, passages[entry], Album()) for entry in inputs]
        return prompts.render_evidence(self._dossier, shown, _MOST_LISTED).partition("<evidence>")[0].strip()
