"""Graders that outlive their callers' event loops, on a thread of their own."""

import asyncio
import atexit
import os
import sqlite3
import threading
import time
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from gta_grader.grading import Grader, JudgeChoice, OutFolder, Settings
from gta_grader.grading.judging import choose_endpoints
from gta_grader.model import InputError, Task
from gta_grader.model.results import TaskResult
from gta_grader.model.submission import Fetch

# A job gives up on a judge that is down, and is run again. An evaluation goes on for hours, and cannot be.
_SECONDS_BETWEEN_TRIES = 30.0
_READ_AHEAD = 4
_CLOSING_SECONDS = 5


class Service:
    """One judge client, cap on requests, budget and store of verdicts, for callers on any thread or loop."""

    def __init__(self, grader: Grader, loop: asyncio.AbstractEventLoop) -> None:
        self.grader, self._loop = grader, loop
        # Without it, thousands of samples would hold their evidence in memory while they wait for the judge.
        self._room = asyncio.Semaphore(grader.settings.concurrency + _READ_AHEAD)
        self._next_try = 0.0

    def submit(self, task: Task, fetch: Fetch) -> Future[TaskResult]:
        return asyncio.run_coroutine_threadsafe(self._grade(task, fetch), self._loop)

    async def _grade(self, task: Task, fetch: Fetch) -> TaskResult:
        async with self._room:
            if (now := time.monotonic()) >= self._next_try:
                self._next_try = now + _SECONDS_BETWEEN_TRIES
                for client in self.grader.judging.clients:
                    client.stopped = None
            return await self.grader.grade(task, fetch)


class _Host:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self.services: list[tuple[object, Service]] = []
        threading.Thread(target=self.loop.run_forever, name="gta-grader", daemon=True).start()

    async def close(self) -> None:
        async with AsyncExitStack() as graders:
            for _, service in self.services:
                graders.push_async_exit(service.grader)


# By process id, since a forked child has none of its parent's threads.
_hosts: dict[int, _Host] = {}
_lock = threading.Lock()


def service_for(settings: Settings, judge: JudgeChoice, folder: Path | None) -> Service:
    """The same one for the same choices, however many scorers, tests or trials ask."""
    key = (settings, choose_endpoints(judge, settings), folder)
    with _lock:
        host = _hosts.get(os.getpid()) or _hosts.setdefault(os.getpid(), _Host())
        if not (service := next((one for known, one in host.services if known == key), None)):
            service = Service(_open(settings, judge, folder), host.loop)
            host.services.append((key, service))
        return service


def _open(settings: Settings, judge: JudgeChoice, folder: Path | None, number: int = 1) -> Grader:
    """A store serves one grader at a time, so others, such as pytest-xdist's workers, each take the next."""
    if folder is None:
        return Grader(settings, judge)
    home = folder if number == 1 else folder / str(number)
    try:
        home.mkdir(parents=True, exist_ok=True)
        return Grader(settings, judge, OutFolder(home).store)
    except OSError as error:
        raise InputError(f"{home}: {error.strerror}") from error
    except InputError as error:
        if getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            raise
    return _open(settings, judge, folder, number + 1)


@atexit.register
def _close() -> None:
    if host := _hosts.get(os.getpid()):
        # What needs a new thread to close cannot have one now, and ends with the process.
        with suppress(RuntimeError, TimeoutError):
            asyncio.run_coroutine_threadsafe(host.close(), host.loop).result(_CLOSING_SECONDS)
