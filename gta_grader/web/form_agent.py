"""Asks a model to fill in a form, a field or a page at a time."""

import asyncio
import json
import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gta_grader.model import CannotGrade
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.chat_errors import BadReply
from gta_grader.runtime.completion import Json
from gta_grader.runtime.templates import Templates
from gta_grader.web import observation
from gta_grader.web.actions import Actions, Fill, action_for
from gta_grader.web.form import Control, Form
from gta_grader.web.log import Done
from gta_grader.web.replies import parse_reply

_render = Templates("gta_grader.web").render
View = Literal["visible", "relevant", "full", "tree"]
_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(page|fields)\b)", re.IGNORECASE)
_TOKENS_A_FIELD = 60
_MOST_SCREENS = 8


@dataclass(frozen=True, slots=True)
class Prompter:
    view: View
    per_field: bool
    screenshots: bool

    async def next_fields(self, form: Form) -> list[Control]:
        return await form.next_fields(1 if self.per_field else None)

    async def request(self, form: Form, fields: Sequence[Control]) -> Json:
        listed = [_inert(_listing(one)) for one in fields]
        text = _render("request", page=_inert(await self._see(form, fields)), fields=listed)
        if not self.screenshots:
            return {"role": "user", "content": text}
        actions = Actions(form.page)
        if self.per_field:
            pictures = [await actions.take_element_screenshot_with_border(fields[0].name)]
        else:
            pictures = (await actions.take_page_screenshots())[-_MOST_SCREENS:]
        urls = (f"data:image/png;base64,{b64encode(picture).decode()}" for picture in pictures)
        parts = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        return {"role": "user", "content": [*parts, {"type": "text", "text": text}]}

    async def _see(self, form: Form, fields: Sequence[Control]) -> str:
        if self.view == "full":
            return form.fragment
        if self.view == "tree":
            return await observation.accessibility_tree(form.page)
        if self.view == "relevant":
            return "\n...\n".join([await observation.relevant_html(form.page, one.name) for one in fields])
        return await observation.visible_html(form.page)


def as_reply(fills: Sequence[Fill]) -> Json:
    calls = (f"{action}({_quoted(name)}, {_quoted(value)})" for action, name, value in fills)
    return {"role": "assistant", "content": "\n".join(calls)}


async def fill_in(form: Form, client: ChatClient, prompter: Prompter, examples: Sequence[Json], seconds: float) -> bool:
    """False if the time ran out. `client` serves this form alone.

    A useless reply costs its fields. A server that fails, or a page too long for the model, raises CannotGrade.
    """
    opening = [{"role": "system", "content": _render("instructions")}, *examples]
    sent = client.meter.usage.requests
    try:
        async with asyncio.timeout(seconds) as limit:
            while fields := await prompter.next_fields(form):
                messages = [*opening, await prompter.request(form, fields)]
                try:
                    reply = await client.complete(messages, expected_output=_TOKENS_A_FIELD * len(fields))
                except BadReply as fault:
                    form.log.step([Done(action_for(one.kind), {"name": one.name}, str(fault)) for one in fields])
                    sent = client.meter.usage.requests
                else:
                    sent = client.meter.usage.requests
                    form.log.step(await _carry_out(form, fields, reply.text), reply.text, reply.usage)
    except TimeoutError:
        if not limit.expired():  # The page hung, which is not the agent's doing.
            raise
        if client.meter.usage.requests > sent + 1:  # The last request had to be sent again.
            raise CannotGrade("the time ran out while the model's server was failing") from None
        return False
    return True


async def _carry_out(form: Form, fields: Sequence[Control], reply: str) -> list[Done]:
    asked = {one.name for one in fields}
    fills: dict[str, Fill] = {}
    failed = []
    for call in parse_reply(reply):
        if not isinstance(call, Fill):
            failed.append(Done(call.action, {"text": call.text}, "it takes a name and a value, both literal"))
        elif call.name in asked:
            fills[call.name] = call  # A model that thinks aloud means its last.
        else:
            failed.append(Done(call.action, {"name": call.name, "value": call.value}, "that field was not asked for"))
    if not (fills or failed):
        failed = [Done(action_for(one.kind), {"name": one.name}, "the reply holds no call") for one in fields]
    return [*await form.fill(list(fills.values())), *failed]


def _listing(field: Control) -> str:
    line = f"{_quoted(field.name)}: {action_for(field.kind)}"
    if field.limits:
        return line + ", from {:g} to {:g} in steps of {:g}".format(*field.limits)
    return f"{line}, of {_quoted(field.options)}" if field.options else line


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _inert(text: str) -> str:
    """A page's markup is what the model should see, so only our own tags are escaped."""
    return _OUR_TAGS.sub("&lt;", text)
