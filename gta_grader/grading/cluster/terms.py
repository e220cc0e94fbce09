"""What the head and its workers tell each other. None of it holds a key."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from gta_grader.grading.grader import Grader
from gta_grader.grading.overrides import Overrides
from gta_grader.grading.settings import Settings
from gta_grader.model import Run, Submission, Task
from gta_grader.runtime.endpoint import Endpoint
from gta_grader.runtime.store import key_of

# The head shows each worker this often that it is alive. A worker gives up the job after so long a silence.
PULSE_SECONDS = 5
SILENCE_SECONDS = 120
KEY_IN_PLAN = "a key would be sent to the cluster; set it on the workers, and name its variable with --pass-env"

# Opens the job's tasks and runs again, on a worker.
Opener = Callable[[Grader], AbstractAsyncContextManager[tuple[Mapping[str, Task], Sequence[Run]]]]


@dataclass(frozen=True, slots=True)
class Seat(Endpoint):
    """A judge's endpoint without its key, login and parameters, under the identity that it has with them."""

    own_identity: str = ""

    @property
    def identity(self) -> str:
        return self.own_identity


class Plan(NamedTuple):
    # Also the name of the queue that the head listens on.
    job: str
    # The id of the head's client, under which the scheduler reports its loss.
    head: str
    version: str
    settings: Settings
    judge: str | list[Endpoint]
    open: Opener


class Order(NamedTuple):
    """One task of one run. `rubric` and `view` are what the head sees of its files."""

    position: int
    run: str
    task: str
    labels: Overrides | None
    rubric: str
    view: bytes | None


class Ask(NamedTuple):
    reply_to: str
    number: int
    service: str
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    """Number 0 answers nothing: it is a pulse, or with `is_last` the end of the job."""

    number: int = 0
    value: Any = None
    fault: Exception | None = None
    is_last: bool = False


def view_of(task: Task, submission: Submission | None) -> bytes:
    """Differs where a machine lacks a file or has an older copy, which must not be graded as the agent's work."""
    marks = [str((task.folder / name).exists()) for name in task.inputs]
    if submission:
        marks += [submission.final_message, str((submission.trace is None, submission.state is None))]
        for name, path in sorted(submission.files.items()):
            with suppress(OSError):
                marks.append(f"{name} {path.stat().st_size}")
    return key_of(*marks)
