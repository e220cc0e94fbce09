"""A cluster's worker takes part in a `run` that another process has opened."""

import asyncio
import os
import re
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from gta_grader.grading import Grader
from gta_grader.grading.cluster.terms import KEY_IN_PLAN, Opener
from gta_grader.grading.rounds import RunInRounds
from gta_grader.harnesses import locks
from gta_grader.harnesses.agent import Agent
from gta_grader.harnesses.job import Job, RunSettings
from gta_grader.harnesses.runner import Runner
from gta_grader.model import InputError, Task
from gta_grader.model.webarena.tasks import is_live
from gta_grader.runtime.secrets import redact
from gta_grader.suites import Suite, load_rubrics

_LOGIN = re.compile(r"://[^/\s@:]*:[^/\s@]+@")
# For an earlier job to end, in tenths of a second.
_PATIENCE = 100
_came_from: list[Path] = []
_moving = threading.Lock()


def opener_for(
    suite: Suite, rubrics: Sequence[Path], agents: Mapping[str, Agent], out: Path, ours: RunSettings
) -> Opener:
    """Raises InputError for a job that no cluster may be given."""
    if live := next(filter(is_live, suite.tasks.values()), None):
        raise InputError(f"{live.id}: is on a live site, which workers would reset under each other; drop --scheduler")
    for name, agent in agents.items():
        if redact(options := agent.options.model_dump_json()) != options or _LOGIN.search(options):
            raise InputError(f"{name}: {KEY_IN_PLAN}")
    return partial(_on_a_worker, Path.cwd(), rubrics, agents, out, ours)


@asynccontextmanager
async def _on_a_worker(
    project: Path, rubrics: Sequence[Path], agents: Mapping[str, Agent], out: Path, ours: RunSettings, grader: Grader
) -> AsyncIterator[tuple[Mapping[str, Task], Sequence[RunInRounds]]]:
    async with _visiting(project):  # Commands, options and the sandbox's view all start from it.
        suite = load_rubrics(rubrics)
        job = Job(suite, rubrics, out, ours, suite.warnings.append, agents.values(), is_guest=True)
        runs = [trial for name, agent in agents.items() for trial in Runner(name, agent, job).join(grader)]
        async with locks.as_a_worker(out):
            grader.store.get(b"")  # Only a head that is still there answers, so any later one will see the lock.
            async with job:
                yield job.tasks, [*runs, *job.earlier_runs(agents)]


@asynccontextmanager
async def _visiting(folder: Path) -> AsyncIterator[None]:
    """A process has one current folder, so only jobs with the same can share it. The last to end goes back."""
    for _ in range(_PATIENCE):
        if _arrive(folder):
            break
        await asyncio.sleep(0.1)
    else:
        raise InputError(f"it runs the agents of a job in {Path.cwd()}; start this one there, or once that has ended")
    try:
        yield
    finally:
        with _moving:
            home = _came_from.pop()
            if not _came_from:
                os.chdir(home)


def _arrive(folder: Path) -> bool:
    with _moving:
        home = Path.cwd()
        if _came_from and home != folder.resolve():
            return False
        try:
            os.chdir(folder)
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}; every worker must share the job's current folder") from None
        _came_from.append(home)
        return True
