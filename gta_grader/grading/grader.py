"""Grades one submission: checks first, then the judge on what is left."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gta_grader.evidence import Library
from gta_grader.grading.judging import JudgeChoice, Judging, choose_endpoints
from gta_grader.grading.overrides import Overrides
from gta_grader.grading.settings import Settings
from gta_grader.grading.sitting import Sitting, Tools, evidence_for
from gta_grader.model import Checkpoint, InputError, Task, Verdict
from gta_grader.model.results import TaskResult
from gta_grader.model.submission import Fetch
from gta_grader.runtime.secrets import remember_keys
from gta_grader.runtime.similarity import Similarity
from gta_grader.runtime.store import Store

if TYPE_CHECKING:
    from gta_grader.runtime.chat import ChatClient


class Grader:
    """Holds what the tasks of a job share: the store, the readers and the judge. Use it with `async with`.

    `clients` stand in for those that it would open to the judge's servers.
    """

    def __init__(
        self,
        settings: Settings,
        judge: JudgeChoice = None,
        store: Path | Store | None = None,
        *,
        progress: bool = False,
        clients: "Sequence[ChatClient]" = (),
    ) -> None:
        remember_keys()
        self.settings = settings
        self.endpoints = choose_endpoints(judge, settings)
        self.store = store if isinstance(store, Store) else Store(store)
        self.library = Library(self.store)
        self._tools = Tools(settings, self.store, self.library, Similarity(self.store, progress=progress))
        try:
            self.judging = Judging(self.endpoints, settings, self.store, progress=progress, clients=clients)
        except InputError:
            self.store.close()
            raise

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.library.close()
        await self.judging.close()
        self.store.close()

    async def grade(
        self, task: Task, fetch: Fetch, *, run: str = "run", trial: int = 1, labels: Overrides | None = None
    ) -> TaskResult:
        """Only a failure of the store raises."""
        sitting = Sitting(task, fetch, self._tools, labels or {})
        if sitting.is_light:  # Threads that share the interpreter would spend more on taking turns than on the work.
            sitting.check()
        else:
            await asyncio.to_thread(sitting.check)
        if sitting.evidence and sitting.to_judge:
            sitting.settle(await self.judging.decide(sitting.evidence, sitting.to_judge))
        result = sitting.result(run, trial)
        if self.settings.stages and sitting.evidence and result.status != "missing" and not self.settings.dry_run:
            await self.judging.add_stages(sitting.evidence, result)
        return result

    async def explain(self, task: Task, fetch: Fetch, leaves: Sequence[Checkpoint]) -> Mapping[str, Verdict]:
        """Second verdicts, whose reasons an agent may be shown. No score rests on them."""
        evidence = await asyncio.to_thread(lambda: evidence_for(task, fetch(task.id), self.library))
        return await self.judging.decide_openly(evidence, leaves)
