"""A Python callable as an agent. It runs in our own process, so nothing is kept from it."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from traceback import format_exc

from gta_grader.harnesses.agent import Agent, Attempt, CannotRun, Options, Turn

Reply = str | Turn | None
# Given the goal or the feedback, and the workspace.
AgentFunction = Callable[[str, Path], Reply | Awaitable[Reply]]
# The workspaces of the calls under way, those that were abandoned included.
in_use: set[Path] = set()


class Function(Agent):
    grace = 0
    is_confined = False

    def __init__(self, function: AgentFunction) -> None:
        super().__init__(Options())
        # Here, since a worker that is sent the function may not have its source.
        self._function, self._fingerprint = function, _described(function)

    def fingerprint(self) -> str:
        return self._fingerprint

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        try:
            reply = await _in_daemon_thread(partial(self._function, message, attempt.workspace), attempt.workspace)
            reply = await reply if inspect.isawaitable(reply) else reply
        except CannotRun:
            raise
        except (Exception, SystemExit) as fault:  # The agent's own crash.
            return Turn(exit=type(fault).__name__, log=format_exc())
        return reply if isinstance(reply, Turn) else Turn(final="" if reply is None else str(reply))


def _in_daemon_thread(call: Callable[[], object], workspace: Path) -> Awaitable[object]:
    """A thread cannot be ended, so one that passes the time limit must not keep the job from ending."""
    outcome: Future[object] = Future()

    def work() -> None:
        try:
            try:
                reply = call()
            finally:
                in_use.discard(workspace)
        except BaseException as fault:
            outcome.set_exception(fault)
        else:
            outcome.set_result(reply)

    outcome.set_running_or_notify_cancel()
    in_use.add(workspace)
    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(outcome)


def _described(function: object) -> str:
    """Its source and the plain values bound to it, which stay the same from one process to the next."""
    if isinstance(function, partial):
        return _described(function.func) + _plain(*function.args, *function.keywords.values())
    owner = getattr(function, "__self__", None if inspect.isroutine(function) else function)
    code = function if inspect.isroutine(function) else type(function)
    text = code.__qualname__
    with suppress(OSError, TypeError):
        text += inspect.getsource(code)
    bound = dict(getattr(owner, "__dict__", {}))
    if inspect.isfunction(function):
        text += _plain(*function.__code__.co_consts)
        bound |= inspect.getclosurevars(function).nonlocals
    # What it counts up as it works is no setting.
    return text + _plain(*(value for name, value in bound.items() if f"{name} +=" not in text))


def _plain(*values: object) -> str:
    return repr([value for value in values if isinstance(value, str | int | float | Path)])
