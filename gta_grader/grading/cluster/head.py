"""The process that started a job: it hands out tasks, and serves its workers the store and the judge."""

import asyncio
import logging
import pickle
import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn, Self

import cloudpickle
from distributed import Client, KilledWorker, Queue
from pydantic_core import from_json, to_json

from gta_grader.grading.cluster.outpost import grade_here
from gta_grader.grading.cluster.terms import KEY_IN_PLAN, PULSE_SECONDS, Answer, Ask, Opener, Order, Plan, Seat, view_of
from gta_grader.grading.grader import Grader
from gta_grader.grading.out_folder import RESULT
from gta_grader.grading.outcome import fingerprint
from gta_grader.grading.overrides import Overrides
from gta_grader.grading.rounds import NotRun, RunInRounds
from gta_grader.model import InputError, Run, Task, describe
from gta_grader.model.results import TaskResult
from gta_grader.model.version import VERSION
from gta_grader.runtime.completion import Completion
from gta_grader.runtime.endpoint import Endpoint
from gta_grader.runtime.secrets import without_known_keys

_CONNECT_SECONDS = 20
# Tasks are handed out for at least so many threads, since a cluster may grow.
_FEWEST_THREADS = 8


class Head:
    """Use it with `async with`. Raises InputError if the scheduler cannot be reached or is lost."""

    def __init__(self, address: str, grader: Grader, runs: Sequence[Run], opener: Opener) -> None:
        self._address, self._grader = address, grader
        self._positions = {id(run): position for position, run in enumerate(runs)}
        self._job = f"gta-grader-{uuid.uuid4().hex}"
        settings = replace(grader.settings, base_url=None, judge_options={})
        self._terms = Plan(self._job, "", VERSION, settings, _seats(grader), opener)
        if without_known_keys(text := cloudpickle.dumps(self._terms).decode("latin-1")) != text:
            raise InputError(KEY_IN_PLAN)
        self._services: dict[str, Callable[..., Awaitable[Any]]] = {
            "get": self._get,
            "put": self._put,
            "complete": self._complete,
            "note_refusal": self._note_refusal,
        }
        self._workers: dict[str, Queue] = {}
        self._busy: set[asyncio.Task[None]] = set()
        # How many tasks keep every worker busy.
        self.width = 0

    async def __aenter__(self) -> Self:
        try:
            self._client = Client(self._address, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS)
            await self._client
        except (OSError, ValueError) as error:
            raise InputError(f"{self._address}: no Dask scheduler answers there ({error})") from None
        self._plan: bytes = cloudpickle.dumps(self._terms._replace(head=self._client.id))
        if not (threads := sum((await self._client.nthreads()).values())):
            logging.getLogger("gta_grader").warning("%s: waiting for its first worker", self._address)
        self.width = 2 * max(threads, _FEWEST_THREADS)
        self._asks = await Queue(self._job, self._client)
        self._start(self._listen())
        self._start(self._pulse())
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._busy:
            task.cancel()
        await asyncio.gather(*self._busy, return_exceptions=True)
        with suppress(Exception):  # Without the scheduler, the workers stop at the silence.
            async with asyncio.timeout(PULSE_SECONDS):
                for queue in self._workers.values():
                    await queue.put(pickle.dumps(Answer(is_last=True)))
                for queue in [*self._workers.values(), self._asks] * 2:  # Dask counts an awaited queue as opened twice.
                    queue.close()
        await self._client.close()

    async def grade(self, task: Task, run: Run, labels: Overrides | None) -> list[TaskResult]:
        """A task whose worker dies is given to another. After Dask's limit of tries it is ungraded."""
        view = None
        if not isinstance(run, RunInRounds):  # Whose folders say for themselves whether they are whole.
            with suppress(Exception):  # The worker then meets the same fault, and reports it.
                view = view_of(task, run.fetch(task.id))
        order = Order(self._positions[id(run)], run.name, task.id, labels, fingerprint(task), view)
        try:
            key = f"{self._job}-{uuid.uuid4().hex}"
            lines = await self._client.submit(grade_here, self._plan, pickle.dumps(order), key=key)
        except KilledWorker:
            return [await self._grader.grade(task, _lost, run=run.name, trial=run.trial)]
        except InputError:
            raise
        except Exception as fault:
            raise InputError(f"{self._address}: {describe(fault)}; run the same command to go on") from fault
        return [RESULT.validate_json(without_known_keys(line)) for line in lines]

    def _start(self, work: Awaitable[None]) -> None:
        self._busy.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._finish)

    def _finish(self, task: "asyncio.Task[None]") -> None:
        self._busy.discard(task)
        if not task.cancelled() and task.exception():  # The line is broken. Closing fails every task that waits.
            self._closing = asyncio.ensure_future(self._client.close())

    async def _listen(self) -> None:
        while True:
            for message in (await self._asks.get(), *await self._asks.get(batch=True)):
                ask: Ask = pickle.loads(message)
                if ask.reply_to not in self._workers:
                    self._workers[ask.reply_to] = await Queue(ask.reply_to, self._client)
                self._start(self._serve(ask))

    async def _pulse(self) -> None:
        while True:
            await asyncio.sleep(PULSE_SECONDS)
            for queue in list(self._workers.values()):
                if not await queue.qsize():  # A dead worker's queue must not grow.
                    await queue.put(pickle.dumps(Answer()))

    async def _serve(self, ask: Ask) -> None:
        try:
            answer = Answer(ask.number, await self._services[ask.service](*ask.arguments))
        except Exception as fault:
            answer = Answer(ask.number, fault=fault)
        await self._workers[ask.reply_to].put(pickle.dumps(answer))

    async def _get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return self._grader.store.get_many(keys)

    async def _put(self, values: Mapping[bytes, bytes]) -> None:
        """A worker cannot remove a key that it does not know, so what holds one is not kept."""
        texts = {key: value.decode("latin-1") for key, value in values.items()}
        self._grader.store.put({key: values[key] for key, text in texts.items() if without_known_keys(text) == text})

    async def _complete(self, seat: int, messages: Any, options: dict[str, Any]) -> Completion:
        messages = from_json(without_known_keys(to_json(messages).decode()))
        completion = await self._grader.judging.clients[seat].complete(messages, **options)
        return replace(completion, text=without_known_keys(completion.text))

    async def _note_refusal(self, seat: int, what: str) -> None:
        self._grader.judging.clients[seat].note_refusal(what)


def _seats(grader: Grader) -> str | list[Endpoint]:
    if grader.endpoints is None:
        return "none"
    seats: list[Endpoint] = [Seat(one.model, one.public_url, own_identity=one.identity) for one in grader.endpoints]
    return seats or "embedded"


def _lost(_: str) -> NoReturn:
    raise NotRun("each worker that took this task died, through it or another task beside it")
