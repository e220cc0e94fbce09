"""What every agent is. It is entered once a run, and then takes turns: one for each task, trial and round."""

import asyncio
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field

from gta_grader.model import CannotGrade, InputError, Task
from gta_grader.runtime.endpoint import Endpoint
from gta_grader.runtime.mounts import View
from gta_grader.runtime.sandbox import Outcome, Sandbox
from gta_grader.runtime.watching import Limits

TIMED_OUT = "timeout"


class CannotRun(CannotGrade):
    """Our failure, such as a harness that did not start or lost its model: the turn is tried again, then ungraded.

    Any other exception from a built-in agent counts the same. The agent's own failure is a Turn with an `exit`.
    """


class Options(BaseModel):
    """An agent's settings, from a preset or `--agent-option`. A change to any of them runs its tasks again."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    model: str | None = None
    base_url: str | None = None
    # The name of the variable that holds the agent's own key.
    key_variable: str | None = None
    # Variables for its programs: some with their values, and some to take from our environment.
    env: dict[str, str] = Field(default_factory=dict)
    pass_env: tuple[str, ...] = ()
    # Further files and folders that its programs may read.
    visible: tuple[Path, ...] = ()

    def endpoint(self) -> Endpoint:
        """The agent's model, which never takes a key or an address from the judge's variables."""
        if not self.model:
            raise InputError("this agent needs a model: give --model, and --model-base-url unless it is OpenAI's")
        key = os.environ[self.key_variable].strip() if self.key_variable else None
        url = (self.base_url or Endpoint(self.model).base_url).rstrip("/").removesuffix("/chat/completions")
        if not url.startswith(("http://", "https://")):
            raise InputError("--model-base-url must start with http:// or https://, as in http://localhost:11434/v1")
        endpoint = Endpoint(self.model, url, key)
        if endpoint.is_openai and not key:
            raise InputError(f"{self.model}: no key; name the variable that holds it with --model-key-variable")
        return endpoint


@dataclass(slots=True, kw_only=True)
class Attempt:
    """One agent's conversation about one task, in one trial.

    All that must reach the next round goes into the three folders, since a job may be stopped between rounds. Their
    paths are the same in every round, and inside the sandbox. A turn that is tried again finds them as they were.
    """

    # With its checks and references, so for built-in agents alone: nothing of it but the goal may reach a model.
    task: Task
    trial: int
    # 1 for the goal; later rounds bring feedback.
    round: int
    # Holds the inputs. What is new or changed here is delivered.
    workspace: Path
    # HOME of the agent's programs, for their own state.
    home: Path
    # Out of the sandbox's sight: for a harness's trace and history.
    notes: Path
    # For this turn. An agent should end itself by then; `Agent.grace` later it is cancelled.
    seconds: float
    # What its programs get, the variables that the user named included. An Environment may add to them.
    variables: dict[str, str]
    view: View
    # What an Environment offers to built-in agents, such as the open page.
    setting: Any = None

    async def launch(
        self,
        command: Sequence[str],
        stdin: bytes = b"",
        *,
        variables: Mapping[str, str] | None = None,
        seconds: float | None = None,
        network: bool = True,
    ) -> Outcome:
        """Runs a program in the workspace, sandboxed where that works. A time-out or cancellation ends its whole tree.

        `variables` replace the attempt's, so that `{}` keeps every key away. Raises CannotGrade if it cannot start.
        """
        stop = threading.Event()
        box = Sandbox(
            folder=self.workspace,
            view=self.view,
            limits=Limits(
                seconds=seconds or self.seconds, memory_mb=32_768, processes=2_048, disk_mb=20_480, output_mb=256
            ),
            environment={"HOME": str(self.home), **(self.variables if variables is None else variables)},
            network=network,
            allow_unsandboxed=True,
            stop=stop,
        )
        # A thread of its own: the shared pool is small, and grading needs it meanwhile.
        with ThreadPoolExecutor(1) as thread:
            try:
                return await asyncio.wrap_future(thread.submit(box.run, command, stdin))
            finally:
                stop.set()


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """How a turn ended. Whatever the `exit`, what the agent left is graded."""

    final: str = ""
    # 0, a program's status, or a few words such as TIMED_OUT.
    exit: int | str = 0
    # Of this turn alone, in dollars. With None, the trace may give it.
    cost: float | None = None
    # Files to keep beside `files/`, by name: `trace.jsonl` (of the whole conversation so far), `state.json`.
    records: Mapping[str, Path | bytes] = field(default_factory=dict)
    # Kept as `log.txt`, such as a program's standard error.
    log: str = ""
    # To be blanked out of all that is kept of the turn, such as a login's cookies.
    secrets: Collection[str] = ()


class Agent(ABC):
    """A subclass with settings of its own sets `options_type`, and annotates `options` with the same class."""

    options_type: ClassVar[type[Options]] = Options
    # Seconds past the time limit at which a turn is cancelled, which loses its records.
    grace: ClassVar[float] = 10
    # Whether all that the agent can execute goes through `Attempt.launch`.
    is_confined: ClassVar[bool] = True

    def __init__(self, options: Options) -> None:
        self.options = options

    @property
    def is_step_by_step(self) -> bool:
        """Whether it only predicts GTA-Atomic's steps, and so opens no input."""
        return False

    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:  # noqa: B027
        """Called before anything starts. Raises InputError for a bad set-up, or for tasks that it cannot take."""

    def programs(self) -> Sequence[Path]:
        """Programs that it launches. The sandbox shows the installation of each, read-only."""
        return ()

    def files(self) -> Sequence[Path]:
        """Files and folders that its programs read. The sandbox shows them, read-only."""
        return ()

    def fingerprint(self) -> str:
        """What its work depends on besides its options, such as a version or the text of a file that they name."""
        return ""

    async def __aenter__(self) -> Self:
        """Set-up, before the first turn of a run. Skipped if every turn is reused."""
        return self

    async def __aexit__(self, *_: object) -> None:  # noqa: B027
        """Tear-down, also after Ctrl-C."""

    @abstractmethod
    async def turn(self, attempt: Attempt, message: str) -> Turn:
        """`message` is the goal or, in later rounds, the feedback. Turns of different attempts run side by side."""


class Environment(ABC):
    """What a suite puts around any agent, such as a browser. One serves all the agents of a job."""

    def fingerprint(self) -> str:
        """Its settings. When they change, the work done in it is done again."""
        return ""

    async def __aenter__(self) -> Self:
        """Set-up, before the first turn that needs it."""
        return self

    async def __aexit__(self, *_: object) -> None:  # noqa: B027
        """Tear-down, also after Ctrl-C."""

    @abstractmethod
    async def host(self, attempt: Attempt, message: str, play: Callable[[str], Awaitable[Turn]]) -> Turn:
        """Sets `attempt.variables` or `attempt.setting`, awaits `play(message)`, and adds to the turn's records.

        `play` also returns after a time-out, so that the state can still be captured.
        """
