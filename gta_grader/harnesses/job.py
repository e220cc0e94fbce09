"""What the agents of one `run` share: the tasks and their inputs, the folders, and the environments."""

import asyncio
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Self

from pydantic import Field
from pydantic.dataclasses import dataclass

from gta_grader.evidence.snapshot import take_snapshot
from gta_grader.grading.rounds import RunInRounds
from gta_grader.harnesses import isolation, kept, locks
from gta_grader.harnesses.agent import Agent, Environment
from gta_grader.harnesses.feedback import Mode
from gta_grader.harnesses.table import ENVIRONMENTS
from gta_grader.harnesses.workspace import inputs_of
from gta_grader.model import InputError, Task
from gta_grader.model.webarena.tasks import SCORING as LIVE_SITES
from gta_grader.model.webarena.tasks import is_live
from gta_grader.runtime.scratch import remove_tree
from gta_grader.runtime.store import key_of
from gta_grader.suites import Suite

_PARTING_SECONDS = 15


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """The keyword arguments that `run` has beyond those of `grade`. docs/running.md explains each."""

    limit: Annotated[int, Field(ge=1)] | None = None
    trials: Annotated[int, Field(ge=1, le=1_000)] = 1
    feedback: Annotated[int, Field(ge=0, le=100)] = 0
    feedback_mode: Mode = "checkpoint"
    agent_timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 1_800
    agent_concurrency: Annotated[int, Field(ge=1, le=256)] = 4


class TaskEnvironment(Environment):
    """One whose set-up differs from task to task, and from agent to agent."""

    @abstractmethod
    def prepare(self, task: Task) -> str:
        """Called before anything starts. Gives the task's part of the fingerprint, or raises InputError."""

    @abstractmethod
    def around(self, agent: Agent) -> Environment:
        """Itself, as it hosts this agent."""


class Job:
    """Raises InputError for an absent input. Enter it only while the store of `out` is held.

    With `is_guest` it is a worker's share of another process's job, which clears and removes the folders.
    """

    def __init__(
        self,
        suite: Suite,
        rubrics: Sequence[Path],
        out: Path,
        settings: RunSettings,
        tell: Callable[[str], None],
        agents: Iterable[Agent],
        *,
        is_guest: bool = False,
    ) -> None:
        self.is_guest, needs_inputs = is_guest, not all(agent.is_step_by_step for agent in agents)
        self.tasks, self.rubrics, self.out, self.settings, self.tell = suite.tasks, rubrics, out, settings, tell
        self.secrets = isolation.secrets_of(suite)
        if settings.limit:
            suite.keep_first(settings.limit)
        self.inputs: dict[str, dict[str, Path]] = {}
        kinds = {task.id: LIVE_SITES if is_live(task) else task.scoring or "" for task in self.tasks.values()}
        built: dict[str, Environment] = {
            kind: resolve_name(f"gta_grader.harnesses.{ENVIRONMENTS[kind]}")()
            for kind in ENVIRONMENTS.keys() & set(kinds.values())
        }
        self._environments = {name: built[kind] for name, kind in kinds.items() if kind in built}
        settings_of = {name: environment.fingerprint() for name, environment in self._environments.items()}
        problems: list[str] = []
        for task in self.tasks.values():
            try:
                if isinstance(environment := self._environments.get(task.id), TaskEnvironment):
                    settings_of[task.id] += environment.prepare(task)
                self.inputs[task.id] = inputs_of(task, self.secrets, out.resolve(), required=needs_inputs)
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*dict.fromkeys(problems))
        digest = cache(_digest)
        self.given = {
            name: key_of(
                self.tasks[name].goal,
                settings_of.get(name, ""),
                *(f"{one} {digest(path)}" for one, path in sorted(files.items())),
            ).hex()
            for name, files in self.inputs.items()
        }
        self.drafts = out / ".drafts"
        # Not within OUT, where a program would find the user's repository above it. The same at each rerun, since
        # harnesses record their paths.
        self.desks = Path(tempfile.gettempdir()).resolve() / f"gta-grader-run-{key_of(str(out.resolve())).hex()[:16]}"
        self.slots = asyncio.Semaphore(settings.agent_concurrency)
        self._stack, self._lock = AsyncExitStack(), asyncio.Lock()
        self._entered: set[Agent | Environment] = set()

    async def __aenter__(self) -> Self:
        if not self.is_guest:
            await locks.outwait_workers(self.out, self.tell)
        for folder in (self.desks, self.drafts):
            if not self.is_guest:
                remove_tree(folder)
                self._stack.callback(remove_tree, folder)
            folder.mkdir(mode=0o700, exist_ok=self.is_guest)
        # An agent's home may hold its login.
        (self.out / ".state").mkdir(mode=0o700, exist_ok=True)
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._stack:
            if not self.is_guest:  # Work that is cleared away under an agent must not be kept as its own.
                with suppress(TimeoutError):
                    await asyncio.wait_for(locks.outwait_workers(self.out, self.tell), _PARTING_SECONDS)

    async def start(self, agent: Agent, task: Task) -> Environment | None:
        """Sets up the agent and the task's environment, each on first use."""
        environment = self._environments.get(task.id)
        async with self._lock:
            for one in (environment, agent):
                if one and one not in self._entered:
                    await self._stack.enter_async_context(one)
                    self._entered.add(one)
        return environment.around(agent) if isinstance(environment, TaskEnvironment) else environment

    def earlier_runs(self, names: Collection[str]) -> list[RunInRounds]:
        """The other agents in OUT, which stand beside these."""
        runs = []
        for path in sorted((self.out / "runs").glob("*")):
            if path.name not in names and kept.is_kept(path):
                runs += (trials := kept.open_kept(path.name, path, self.tasks, given=self.given.__getitem__))
                if not trials:
                    self.tell(f"{path.name} was run on other tasks, and is left out")
        return runs


def _digest(path: Path) -> str:
    snapshot = take_snapshot(path)
    if snapshot.fault:
        raise InputError(f"{path}: {snapshot.fault.strerror}")
    return snapshot.digest
