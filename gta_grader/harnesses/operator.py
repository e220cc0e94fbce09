"""The tree-search web agent. It is given the open site and the message, and never the task's checkpoints."""

import asyncio
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveFloat

from gta_grader.evidence import Library
from gta_grader.grading import OutFolder
from gta_grader.harnesses.agent import TIMED_OUT, Agent, Attempt, CannotRun, Options, Turn
from gta_grader.harnesses.kept import place_of
from gta_grader.model import CannotGrade, InputError, Task
from gta_grader.model.webarena.tasks import is_live
from gta_grader.runtime.chat import DEFAULT_TIMEOUT, ChatClient
from gta_grader.runtime.completion import Completion, Json
from gta_grader.runtime.spending import Price, Usage
from gta_grader.runtime.store import Store, key_of
from gta_grader.runtime.throttle import Throttle
from gta_grader.traces.reading import read_trace
from gta_grader.web.operator.examples import Example, Examples, examples_in, read_examples
from gta_grader.web.operator.prompts import TEMPLATES
from gta_grader.web.operator.proposer import ModelProposer
from gta_grader.web.operator.reward import ChecklistReward
from gta_grader.web.operator.search import TreeSearch
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Candidate

_TRACE = "trace.jsonl"
# The run's own limit on turns at once is what counts.
_MOST_REQUESTS = 256
# One request that has taken this share of the turn's time is not being answered.
_HANGING_SHARE = 0.5


class OperatorOptions(Options, SearchSettings):
    # On the same server.
    reward_model: str | None = None
    parameters: dict[str, Any] = Field(default_factory=dict)
    reward_parameters: dict[str, Any] = Field(default_factory=dict)
    price: Price | None = None
    reward_price: Price | None = None
    request_timeout: PositiveFloat = DEFAULT_TIMEOUT
    examples: Path | None = None
    ask_before_writing: bool = False


class _Client(ChatClient):
    """Knows whether the requests under way have had to be sent again, or hang."""

    _asked = _repeats_settled = 0
    # Seconds for which the requests that were cancelled had waited, at most.
    _abandoned_after = 0.0

    def is_failing(self, patience: float) -> bool:
        return self.meter.usage.requests - self._asked > self._repeats_settled or self._abandoned_after > patience

    async def complete(self, messages: Sequence[Json], *, expected_output: int, **parameters: object) -> Completion:
        self._asked += 1
        began = time.monotonic()
        try:
            completion = await super().complete(messages, expected_output=expected_output, **parameters)
        except asyncio.CancelledError:
            self._abandoned_after = max(self._abandoned_after, time.monotonic() - began)
            raise
        self._repeats_settled = max(self.meter.usage.requests - self._asked, self._repeats_settled)
        return completion


class Operator(Agent):
    options_type = OperatorOptions
    options: OperatorOptions

    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        options = self.options
        if other := next((task for task in tasks if not is_live(task)), None):
            raise InputError(f"{other.id}: the operator works only on live sites, with tasks in WebArena's format")
        if options.ask_before_writing and not sys.stdin.isatty():
            raise InputError("ask_before_writing needs a terminal to ask at")
        options.endpoint()
        self._examples = _examples_at(options.examples.expanduser()) if options.examples else []

    def fingerprint(self) -> str:
        return key_of(*TEMPLATES.sources.values(), *(one.model_dump_json() for one in self._examples)).hex()

    async def __aenter__(self) -> Self:
        self._library, self._throttle, self._terminal = Library(), Throttle(_MOST_REQUESTS), asyncio.Lock()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._library.close()

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        options, session, goal = self.options, attempt.setting, _goal_so_far(attempt, message)
        actor = self._client(options.model, options.parameters, options.price)
        judge_price = options.reward_price or (None if options.reward_model else options.price)
        judge = self._client(options.reward_model or options.model, options.reward_parameters, judge_price)
        async with AsyncExitStack() as stack:
            stack.push_async_callback(actor.close)
            stack.push_async_callback(judge.close)
            proposer = ModelProposer(actor, goal, session.sites, Examples(self._examples, goal, session.sites), options)
            reward = ChecklistReward(judge, goal, options, stack.enter_context(closing(Store())), self._library)
            search = TreeSearch(session, proposer, reward, options, self._ask if options.ask_before_writing else None)
            answer, ending = await _within(attempt.seconds, search, (actor, judge))
        if proposer.silence:
            raise CannotRun(f"the model gave no reply that could be read: {proposer.silence}")
        search.tree.goal, search.tree.checklist = goal, reward.checklist
        usage = Usage()
        for client in (actor, judge):
            usage.add(client.meter.usage)
        cost = None if actor.meter.cost is None or judge.meter.cost is None else actor.meter.cost + judge.meter.cost
        with (attempt.notes / _TRACE).open("ab") as trace:
            trace.write(search.recording.close(search.tree, answer, usage, cost))
        return Turn(final=answer or "", exit=ending, cost=cost, records={_TRACE: attempt.notes / _TRACE})

    def _client(self, model: str | None, parameters: Json, price: Price | None) -> _Client:
        endpoint = replace(self.options.endpoint(), model=str(model), parameters=parameters)
        return _Client(endpoint, self._throttle, price=price, timeout=self.options.request_timeout)

    async def _ask(self, candidate: Candidate) -> bool:
        loop, branch = asyncio.get_running_loop(), candidate.branch
        requests = ", ".join(" ".join(request) for request in candidate.held)
        question = f"At {candidate.origin.sight.url}, {branch.action} {branch.element} sends {requests}. Allow? [y/N] "
        async with self._terminal:
            # A page's text must not steer the terminal.
            print("".join(filter(str.isprintable, question)), end="", file=sys.stderr, flush=True)
            # A thread that waited in `input` could not be cancelled.
            typed = asyncio.Event()
            loop.add_reader(sys.stdin, typed.set)
            try:
                await typed.wait()
            finally:
                loop.remove_reader(sys.stdin)
            return sys.stdin.readline().strip().lower() in ("y", "yes")


async def _within(seconds: float, search: TreeSearch, clients: Sequence[_Client]) -> tuple[str | None, int | str]:
    """The answer and the exit."""
    try:
        async with asyncio.timeout(seconds) as limit:
            answer = await search.run()
    except CannotGrade as fault:
        raise CannotRun(str(fault)) from fault
    except TimeoutError:
        if not limit.expired():
            raise
        if any(client.is_failing(seconds * _HANGING_SHARE) for client in clients):
            raise CannotRun("the time ran out while the model's server was failing") from None
        search.tree.ending = "out of budget"
        return None, TIMED_OUT
    return answer, 0 if answer is not None else search.tree.ending


def _goal_so_far(attempt: Attempt, message: str) -> str:
    """A later round brings only feedback, which joins what was asked before."""
    kept = attempt.notes / "goal.txt"
    goal = f"{kept.read_text(encoding='utf-8')}\n\n{message}" if kept.exists() else message
    kept.write_text(goal, encoding="utf-8")
    return goal


def _examples_at(path: Path) -> list[Example]:
    examples = list(_successful_steps(path)) if path.is_dir() else read_examples(path)
    if not examples:
        raise InputError(f"{path}: holds no steps; give a file of them, or the OUT of a run in which the operator won")
    return examples


def _successful_steps(out: Path) -> Iterator[Example]:
    for result in OutFolder(out).read_results():
        trace = out / "runs" / result.run / place_of(result.task, result.trial, 1) / _TRACE
        if result.success and trace.is_file() and (search := read_trace(trace).search):
            yield from examples_in(search)
