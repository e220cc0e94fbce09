"""A worker's line to the head, and the store and judge at its other end."""

import asyncio
import pickle
import threading
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from typing import Any

from distributed import Client, Queue

from gta_grader.grading.cluster.terms import SILENCE_SECONDS, Answer, Ask
from gta_grader.model import InputError
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.completion import Completion, Json
from gta_grader.runtime.endpoint import Endpoint
from gta_grader.runtime.spending import Price
from gta_grader.runtime.store import Store
from gta_grader.runtime.throttle import Throttle


class Line:
    """Safe across threads."""

    def __init__(self, job: str, head: str, client: Client) -> None:
        self._asks, self._answers = Queue(job, client), Queue(f"{job}-{uuid.uuid4().hex}", client)
        self._client, self._head = client, head
        self._numbers = count(1)
        self._waiting: dict[int, Future[Any]] = {}
        self._lock = threading.Lock()
        # Done once the job is over, or the head is lost or silent.
        self.ended: Future[None] = Future()
        threading.Thread(target=self._listen, daemon=True).start()
        client.subscribe_topic(head, self._hear_of_head)
        for event in client.get_events(head):
            self._hear_of_head(event)
        self.ask("get", []).result()  # The head now knows of this worker, and sends it pulses.

    def ask(self, service: str, *arguments: object) -> Future[Any]:
        with self._lock:
            if self.ended.done():
                raise gone()
            number = next(self._numbers)
            answer = self._waiting[number] = Future()
        answer.set_running_or_notify_cancel()
        self._asks.put(pickle.dumps(Ask(self._answers.name, number, service, arguments)))
        return answer

    def _hear_of_head(self, event: tuple[float, dict[str, Any]]) -> None:
        if event[1].get("action") == "remove-client" and not self.ended.done():
            # In a thread, since Dask calls this on its event loop.
            threading.Thread(target=self._hang_up, daemon=True).start()

    def _hang_up(self) -> None:
        with suppress(Exception):  # The line has ended meanwhile.
            self._answers.put(pickle.dumps(Answer(is_last=True)))

    def _listen(self) -> None:
        with suppress(Exception):  # Silence, or the scheduler is lost.
            while not (answer := self._next()).is_last:
                if waiting := self._waiting.pop(answer.number, None):
                    waiting.set_exception(answer.fault) if answer.fault else waiting.set_result(answer.value)
        with self._lock:
            self.ended.set_result(None)
        for waiting in self._waiting.values():
            waiting.set_exception(gone())
        with suppress(Exception):
            self._client.unsubscribe_topic(self._head)
            self._asks.close()
            self._answers.close()

    def _next(self) -> Answer:
        answer: Answer = pickle.loads(self._answers.get(timeout=SILENCE_SECONDS))
        return answer


def gone() -> InputError:
    return InputError("the worker lost its line to the process that started the job")


class HeadStore(Store):
    def __init__(self, line: Line) -> None:
        self._line = line

    def get_many(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = self._line.ask("get", list(keys)).result()
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        if values:
            self._line.ask("put", dict(values)).result()

    def close(self) -> None:
        """The head closes the real one."""


class HeadChat(ChatClient):
    """Retries, limits and prices are the head's. `on_wait` is called as each request leaves."""

    def __init__(self, line: Line, seat: int, endpoint: Endpoint, most: int, on_wait: Callable[[], None]) -> None:
        super().__init__(endpoint, Throttle(most), price=Price(0, 0))
        self._line, self._seat, self._on_wait = line, seat, on_wait

    async def complete(self, messages: Sequence[Json], *, expected_output: int, **parameters: object) -> Completion:
        self._on_wait()
        options = {"expected_output": expected_output, **parameters}
        completion: Completion = await asyncio.wrap_future(self._line.ask("complete", self._seat, messages, options))
        return completion

    def note_refusal(self, what: str) -> None:
        self._line.ask("note_refusal", self._seat, what)
