"""Plans many tasks side by side with one model. One that fails does not stop the rest."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from gta_grader.authoring.planning.consulting import Consultation
from gta_grader.authoring.planning.planner import Planner
from gta_grader.evidence import Evidence, Library
from gta_grader.grading import JudgeChoice, Settings
from gta_grader.grading.judging import choose_endpoints, open_clients
from gta_grader.judges.dossier import Dossier
from gta_grader.model import InputError, Submission, Task, describe
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store

Work = Callable[[Planner], Awaitable[Task]]


@dataclass(slots=True)
class Harvest:
    """By task id: what was planned, what was refused on the way, and why a task has no result."""

    tasks: dict[str, Task] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)


def open_client(judge: JudgeChoice, settings: Settings) -> ChatClient:
    endpoints = choose_endpoints(judge, settings)
    if not endpoints or len(endpoints) > 1:
        raise InputError(
            "planning needs one chat model: name it with --judge MODEL (or EVAL_OPENAI_MODEL), "
            "and give --base-url URL for your own server or EVAL_OPENAI_API_KEY for a hosted one"
        )
    return open_clients(endpoints, settings)[0]


async def plan_all(
    jobs: Sequence[tuple[Task, Work]], client: ChatClient, cache: Path, context: int, *, max_depth: int, max_leaves: int
) -> Harvest:
    harvest, waiting = Harvest(), iter(jobs)

    def planner_for(task: Task) -> Planner:
        dossier = Dossier(Evidence(task, Submission(), library))
        model = Consultation(client, store, dossier, context)
        return Planner(dossier, model, max_depth=max_depth, max_leaves=max_leaves)

    async def work_through() -> None:
        for task, work in waiting:
            try:
                planner = await asyncio.to_thread(planner_for, task)
                harvest.tasks[task.id], harvest.notes[task.id] = await work(planner), planner.notes
            except InputError:  # The cache has failed, so nothing more could be kept.
                raise
            except Exception as fault:
                harvest.failed[task.id] = redact(describe(fault))

    with closing(Store(cache)) as store, closing(Library(store)) as library:
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(client.concurrency):
                    workers.create_task(work_through())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            await client.close()
    return harvest
