"""The browser around any agent on a form, and the built-in agents that fill forms in."""

import asyncio
import json
import os
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field

from gta_grader.harnesses.agent import TIMED_OUT, Agent, Attempt, CannotRun, Environment, Options, Turn
from gta_grader.harnesses.web_browser import ENDPOINT, PAGE_URL, chromium_files, own_browser
from gta_grader.model import CannotGrade, InputError, Task
from gta_grader.model.forms.fields import checks_of, questions
from gta_grader.model.forms.scoring import CHOICES, score
from gta_grader.model.forms.state import SCORING, as_text
from gta_grader.model.webarena.tasks import IMPOSSIBLE, is_live
from gta_grader.runtime.browser import missing_browser
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.completion import Json
from gta_grader.runtime.throttle import Throttle
from gta_grader.suites.turking.answers import read_answers
from gta_grader.suites.turking.tasks import examples_for, page_of
from gta_grader.web.actions import Fill, action_for
from gta_grader.web.baselines import random_value, right_values
from gta_grader.web.form import Control, Form, FormSite
from gta_grader.web.form_agent import Prompter, View, as_reply, fill_in
from gta_grader.web.outside import Posts, reporting_page
from gta_grader.web.server import hosts_in

_ALLOW = "GTA_GRADER_ALLOW_HOSTS"
# The run's own limit on turns at once is what counts.
_MOST_REQUESTS = 64


class Setting(NamedTuple):
    form: Form
    site: FormSite


def _allowed_hosts() -> list[str]:
    return hosts_in(os.environ.get(_ALLOW, ""), _ALLOW)


def _open(site: FormSite, task: Task) -> AbstractAsyncContextManager[Form]:
    return site.open(page_of(task), [check["name"] for _, check in checks_of(task)])


class FormPages(Environment):
    def fingerprint(self) -> str:
        """Work on a page that lacked its pictures or scripts is done again once their hosts are allowed."""
        return " ".join(sorted(_allowed_hosts()))

    async def __aenter__(self) -> Self:
        if cause := missing_browser("Running an agent on a web page"):
            raise InputError(cause)
        self._chromium = chromium_files()
        self._site = await FormSite(_allowed_hosts()).__aenter__()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._site.__aexit__()

    async def host(self, attempt: Attempt, message: str, play: Callable[[str], Awaitable[Turn]]) -> Turn:
        try:
            async with _open(self._site, attempt.task) as form:
                return await self._play_on(form, attempt, message, play)
        except CannotGrade as fault:
            raise CannotRun(str(fault)) from fault

    async def _play_on(
        self, form: Form, attempt: Attempt, message: str, play: Callable[[str], Awaitable[Turn]]
    ) -> Turn:
        attempt.setting = Setting(form, self._site)
        attempt.view = attempt.view._replace(readable=[*attempt.view.readable, *self._chromium])
        posts = Posts(form)
        with self._site.server.serving(reporting_page(form), posts.receive) as served:
            attempt.variables[PAGE_URL] = served.url
            is_wanted = ENDPOINT in attempt.variables
            async with own_browser(attempt, served.url, self._site.reach) if is_wanted else nullcontext() as endpoint:
                if endpoint:
                    attempt.variables[ENDPOINT] = endpoint
                turn = await play(f"{message}\n\nThe page, not yet filled in, is at {served.url}")
            state = form.state(posts.reading() or await form.read())
        records: dict[str, Path | bytes] = {"state.json": json.dumps(asdict(state)).encode()}
        if trace := form.log.as_jsonl():
            records["trace.jsonl"] = trace
        return replace(turn, records={**turn.records, **records})


class _OnForms(Agent):
    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        if other := next((task for task in tasks if task.scoring != SCORING), None):
            raise InputError(f"{other.id}: this agent only fills in forms, from a template.html and a batch.csv")


class Nothing(_OnForms):
    """On a live site it gives up at once, which passes the impossible tasks."""

    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        super().prepare([task for task in tasks if not is_live(task)], rubrics)

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        return Turn(final=IMPOSSIBLE if is_live(attempt.task) else "")


class _Scripted(_OnForms):
    @abstractmethod
    def choose(self, attempt: Attempt, fields: Sequence[Control]) -> list[Fill]: ...

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        form: Form = attempt.setting.form
        while fields := await form.next_fields():
            form.log.step(await form.fill(self.choose(attempt, fields)))
        return Turn()


def _fills(fields: Sequence[Control], value_of: Callable[[Control], str | None]) -> list[Fill]:
    """Choices come last, since one such as "does not apply" may hide other fields."""
    fields = sorted(fields, key=lambda one: (one.kind == "checkbox", one.kind in CHOICES))
    return [Fill(action_for(one.kind), one.name, value) for one in fields if (value := value_of(one)) is not None]


def _right_fills(task: Task, fields: Sequence[Control]) -> list[Fill]:
    answers = {check["name"]: check["answers"] for _, check in checks_of(task)}
    return _fills(fields, lambda one: next(iter(right_values(one, answers[one.name])), None))


class Oracle(_Scripted):
    """The one agent that reads the answers. It shows what the page lets any agent reach."""

    def choose(self, attempt: Attempt, fields: Sequence[Control]) -> list[Fill]:
        return _right_fills(attempt.task, fields)

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        """Where annotators disagree, a follow-up may open only under another of the right choices."""
        form: Form = attempt.setting.form
        await super().turn(attempt, message)
        scored = {one.name: one for one in questions(attempt.task, form.state(form.now)) if one.is_scored}

        def earned() -> float:
            return sum(score(one.kind, scored[one.name].answers, one.value) or 0 for one in now())

        def now() -> list[Control]:
            return [one for one in form.now.fields if one.name in scored]

        for field in now():
            for value in right_values(field, scored[field.name].answers)[1:]:
                if not field.usable or all(one.usable or one.value for one in now()):
                    break
                before, points = [one for one in now() if one.usable], earned()
                form.log.step(await form.fill([Fill(action_for(field.kind), field.name, value)]))
                opened = [one for one in now() if one.usable and not one.value and one.name != field.name]
                form.log.step(await form.fill(self.choose(attempt, opened)))
                if earned() <= points:
                    undo = [
                        Fill(action_for(one.kind), one.name, as_text(one.value)) for one in before if one not in now()
                    ]
                    form.log.step(await form.fill(undo))
        return Turn()


class _ChanceOptions(Options):
    seed: int = 0


class Chance(_Scripted):
    options_type = _ChanceOptions
    options: _ChanceOptions

    def choose(self, attempt: Attempt, fields: Sequence[Control]) -> list[Fill]:
        seed = f"{self.options.seed} {attempt.task.id} {attempt.trial}"
        return _fills(fields, lambda one: random_value(one, Random(f"{seed} {one.name}")))


class _ReplayOptions(Options):
    answers: Path


class Replay(_Scripted):
    """Enters a plain file of answers into the live pages."""

    options_type = _ReplayOptions
    options: _ReplayOptions

    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        super().prepare(tasks, rubrics)
        found = read_answers(self.options.answers, {task.id: task for task in tasks}, [])
        self._values = {name: one.form.fields for name, one in found.items() if one.form}
        if not self._values:
            raise InputError(f"{self.options.answers}: matches no task, such as {tasks[0].id!r}")

    def fingerprint(self) -> str:
        return self.options.answers.read_bytes().decode(errors="replace")

    def choose(self, attempt: Attempt, fields: Sequence[Control]) -> list[Fill]:
        values = self._values.get(attempt.task.id, {})
        return _fills(fields, lambda one: as_text(values[one.name]) if one.name in values else None)


class _FormOptions(Options):
    per: Literal["page", "field"] = "page"
    view: View = "visible"
    screenshots: bool = False
    shots: Annotated[int, Field(ge=0, le=50)] = 0
    temperature: float | None = None


class FormFiller(_OnForms):
    options_type = _FormOptions
    options: _FormOptions

    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        super().prepare(tasks, rubrics)
        self.options.endpoint()

    async def __aenter__(self) -> Self:
        options = self.options
        self._endpoint = replace(options.endpoint(), parameters={"temperature": options.temperature})
        self._throttle = Throttle(_MOST_REQUESTS)
        self._prompter = Prompter(options.view, options.per == "field", options.screenshots)
        self._examples: dict[str, list[Json]] = {}
        self._showing = asyncio.Lock()
        return self

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        form, site = attempt.setting
        examples = await self._demonstrations(attempt.task, site) if self.options.shots else []
        client = ChatClient(self._endpoint, self._throttle)
        try:
            is_in_time = await fill_in(form, client, self._prompter, examples, attempt.seconds)
        finally:
            await client.close()
        return Turn(cost=client.meter.cost) if is_in_time else Turn(exit=TIMED_OUT, cost=client.meter.cost)

    async def _demonstrations(self, task: Task, site: FormSite) -> list[Json]:
        shown = []
        async with self._showing:
            for example in examples_for(task):
                if example.id not in self._examples:
                    self._examples[example.id] = await self._demonstrate(example, site)
                shown += self._examples[example.id]
                if len(shown) == 2 * self.options.shots:
                    return shown
        raise CannotRun(f"shots={self.options.shots}, but only {len(shown) // 2} other instances can serve as examples")

    async def _demonstrate(self, example: Task, site: FormSite) -> list[Json]:
        """The first request that the annotators have an answer to, and that answer."""
        async with _open(site, example) as form:
            while fields := await self._prompter.next_fields(form):
                if fills := _right_fills(example, fields):
                    return [await self._prompter.request(form, fields), as_reply(fills)]
        return []
