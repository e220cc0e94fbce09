"""A job on one worker: a grader of its own, on an event loop of its own, for as long as the head is there."""

import asyncio
import pickle
import socket
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any

from distributed import get_client, secede

from gta_grader.grading.cluster.line import HeadChat, HeadStore, Line, gone
from gta_grader.grading.cluster.terms import Order, Plan, view_of
from gta_grader.grading.grader import Grader
from gta_grader.grading.job import grade_rounds
from gta_grader.grading.out_folder import RESULT
from gta_grader.grading.outcome import fingerprint
from gta_grader.grading.rounds import NotRun
from gta_grader.model import InputError, Run, Submission, Task
from gta_grader.model.version import VERSION

_outposts: dict[bytes, "_Outpost"] = {}
_lock = threading.Lock()
# Of the task at hand: done once it waits for the judge.
_waiting: ContextVar[Future[None]] = ContextVar("waiting")


def grade_here(plan: bytes, order: bytes) -> list[str]:
    """What Dask runs. Gives a line of results for each round."""
    try:
        with _lock:
            if plan not in _outposts:
                _outposts[plan] = _Outpost(plan)
            outpost = _outposts[plan]
        return outpost.grade(pickle.loads(order))
    except InputError as error:
        raise InputError(*(f"on the worker {socket.gethostname()}: {one}" for one in error.problems)) from None


class _Outpost:
    def __init__(self, sealed: bytes) -> None:
        plan: Plan = pickle.loads(sealed)
        if plan.version != VERSION:
            raise InputError(f"it has gta-grader {VERSION}; install {plan.version}, as here")
        self._line = Line(plan.job, plan.head, get_client())
        self._line.ended.add_done_callback(lambda _: _outposts.pop(sealed, None))
        self._opened: Future[tuple[Grader, Mapping[str, Task], Sequence[Run]]] = Future()
        threading.Thread(target=asyncio.run, args=(self._stay(plan),), daemon=True).start()

    def grade(self, order: Order) -> list[str]:
        opened, waiting = self._opened.result(), Future[None]()
        work = asyncio.run_coroutine_threadsafe(self._grade(order, waiting, *opened), self._loop)
        endings: list[Future[Any]] = [work, self._line.ended]
        if wait([waiting, *endings], return_when=FIRST_COMPLETED).done == {waiting}:
            secede()  # Dask may start another task, since this one now needs no core.
        if work not in wait(endings, return_when=FIRST_COMPLETED).done or work.cancelled():
            raise gone()
        return work.result()

    async def _stay(self, plan: Plan) -> None:
        self._loop = asyncio.get_running_loop()
        seats = [] if isinstance(plan.judge, str) else plan.judge
        most = plan.settings.concurrency
        clients = [HeadChat(self._line, seat, one, most, _note_waiting) for seat, one in enumerate(seats)]
        try:
            grader = Grader(plan.settings, plan.judge, HeadStore(self._line), clients=clients)
            async with grader, plan.open(grader) as (tasks, runs):
                self._opened.set_result((grader, tasks, runs))
                await asyncio.wrap_future(self._line.ended)
                for task in (others := asyncio.all_tasks() - {asyncio.current_task()}):
                    task.cancel()
                await asyncio.gather(*others, return_exceptions=True)
        except Exception as fault:
            if self._opened.done():
                raise
            self._opened.set_exception(fault)

    async def _grade(
        self, order: Order, waiting: Future[None], grader: Grader, tasks: Mapping[str, Task], runs: Sequence[Run]
    ) -> list[str]:
        if self._line.ended.done():
            raise gone()
        _waiting.set(waiting)
        task = tasks.get(order.task)
        if not task or fingerprint(task) != order.rubric:
            raise InputError(f"the rubric of {order.task} is not the one that the job started with")
        run = replace(runs[order.position], name=order.run)
        if order.view:
            run = replace(run, fetch=partial(_fetch_same, task, run, order.view))
        return [RESULT.dump_json(one).decode() for one in await grade_rounds(grader, task, run, order.labels)]


def _note_waiting() -> None:
    if not (waiting := _waiting.get()).done():
        waiting.set_result(None)


def _fetch_same(task: Task, run: Run, view: bytes, name: str) -> Submission | None:
    submission = run.fetch(name)
    if view_of(task, submission) != view:
        raise NotRun(f"the worker {socket.gethostname()} sees other files than the process that started the job")
    return submission
