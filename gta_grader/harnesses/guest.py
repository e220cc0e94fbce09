"""A cluster's worker takes part in a `run` that another process has opened."""

import os
import re
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path

from gta_grader.grading import Grader
from gta_grader.grading.cluster.terms import KEY_IN_PLAN, Opener
from gta_grader.grading.rounds import RunInRounds
from gta_grader.harnesses.agent import Agent
from gta_grader.harnesses.job import Job, RunSettings
from gta_grader.harnesses.runner import Runner
from gta_grader.model import InputError, Task
from gta_grader.model.webarena.tasks import is_live
from gta_grader.runtime.secrets import redact
from gta_grader.suites import Suite, load_rubrics

_LOGIN = re.compile(r"://[^/\s@:]*:[^/\s@]+@")
_came_from: list[Path] = []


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
    with _visiting(project):  # Commands, options and the sandbox's view all start from it.
        suite = load_rubrics(rubrics)
        job = Job(suite, rubrics, out, ours, suite.warnings.append, agents.values(), is_guest=True)
        runs = [trial for name, agent in agents.items() for trial in Runner(name, agent, job).join(grader)]
        async with job:
            yield job.tasks, [*runs, *job.earlier_runs(agents)]


@contextmanager
def _visiting(folder: Path) -> Iterator[None]:
    """A worker's next job may begin before this one has ended, so only the last to end goes back."""
    _came_from.append(Path.cwd())
    try:
        os.chdir(folder)
        yield
    finally:
        home = _came_from.pop()
        if not _came_from:
            os.chdir(home)
