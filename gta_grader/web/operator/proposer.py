"""Asks a model for the next action, in three contexts that differ so that its answers do."""

from collections.abc import Callable, Sequence

from gta_grader.judges.reply import without_thinking
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.chat_errors import BadReply, TooLong
from gta_grader.runtime.completion import Json
from gta_grader.web.browsing.terms import Sight, Sites
from gta_grader.web.operator.actions import NOTE, offered
from gta_grader.web.operator.examples import Examples
from gta_grader.web.operator.expansion import Rejection
from gta_grader.web.operator.parsing import Malformed, parse_reply
from gta_grader.web.operator.prompts import render
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Node, Proposal

_PLAIN, _EXAMPLES, _REPHRASED = _VARIANTS = range(3)
_EXPECTED_OUTPUT = 300
_SHORTEST_PAGE = 1_000
_SHRINK = 0.6
_ESCAPED = "&lt;"


class ModelProposer:
    """For one task."""

    def __init__(
        self, client: ChatClient, goal: str, sites: Sites, examples: Examples, settings: SearchSettings
    ) -> None:
        self._client, self._goal, self._sites = client, goal, sites
        self._examples, self._settings = examples, settings
        self._rephrasing: str | None = None
        # Characters of a page that are sent, once the server has found one too long.
        self._room: int | None = None
        # Why no step has had any reply, such as too low an output limit. Empty once one has.
        self.silence: str | None = None

    async def propose(self, node: Node, variant: int, rejected: Sequence[Rejection]) -> Proposal:
        settings, sight = self._settings, node.sight
        variant = variant % len(_VARIANTS) if settings.vary_context else _PLAIN
        if variant == _REPHRASED and self._rephrasing is None:
            self._rephrasing = await self._rephrase(node.line[0].sight)
        history = list(enumerate(node.line))[1:]
        values = {
            "goal": self._goal,
            "sites": self._sites.addresses,
            "rephrasing": self._rephrasing if variant == _REPHRASED else None,
            "examples": self._examples.nearest(sight, settings.examples_shown) if variant == _EXAMPLES else (),
            "notes": [one.action.text for one in node.history if one.action.name == NOTE],
            "history": history,
            "shown": settings.history[variant],
            "sight": sight,
            "actions": offered(sight, settings),
            "rejected": rejected[max(len(rejected) - settings.rejections_shown, 0) :],
            "step": len(history) + 1,
        }
        opening = [{"role": "system", "content": render("instructions")}]
        try:
            reply = await self._ask(opening, sight, lambda page: render("step", page=page, **values))
        except BadReply as fault:
            self.silence = str(fault) if self.silence is None else self.silence
            raise Malformed(str(fault)) from None
        self.silence = ""
        # The prompt writes "<" so, and models copy it. Only where the source does too can that be meant.
        return parse_reply(reply if _ESCAPED in self._goal or _ESCAPED in sight.text else reply.replace(_ESCAPED, "<"))

    async def _rephrase(self, start: Sight) -> str:
        try:
            notes = await self._ask(
                [], start, lambda page: render("rephrase", goal=self._goal, url=start.url, page=page)
            )
        except BadReply:
            return ""
        return without_thinking(notes).strip()

    async def _ask(self, opening: Sequence[Json], sight: Sight, request_for: Callable[[str], str]) -> str:
        while True:
            page = sight.text[: self._room]
            messages = [*opening, {"role": "user", "content": request_for(page)}]
            try:
                return (await self._client.complete(messages, expected_output=_EXPECTED_OUTPUT)).text
            except TooLong:
                if len(page) <= _SHORTEST_PAGE:
                    raise
                self._room = int(len(page) * _SHRINK)
