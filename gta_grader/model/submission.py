"""What one agent left for one task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gta_grader.model.atomic.steps import Prediction
from gta_grader.model.forms.state import FormState
from gta_grader.model.trace import Trace
from gta_grader.model.webarena.state import Ending

FINAL_MESSAGE = "final.txt"


@dataclass(frozen=True, slots=True, kw_only=True)
class Submission:
    final_message: str = ""
    # Deliverables by their name within the submission, written with forward slashes.
    files: Mapping[str, Path] = field(default_factory=dict)
    # Already parsed where it came as part of a predictions file.
    trace: Path | Trace | None = None
    state: Path | None = None
    # The state as read, if it is that of a form.
    form: FormState | None = None
    # The state and the exit as read, for the checks of a live site. `ending_of` adds the final message.
    ending: Ending = field(default_factory=Ending)
    # `run.json`: the time, cost and exit.
    run_info: Path | None = None
    # How long the agent ran, where an eval pack says.
    seconds: float | None = None
    # The steps of a GTA-Atomic record, each in its place.
    prediction: Prediction | None = None
    # What was left out and why, such as a link that points outside.
    skipped: tuple[str, ...] = ()


# Reads the submission for a task id; None if there is none.
Fetch = Callable[[str], Submission | None]


@dataclass(frozen=True, slots=True)
class Run:
    """One trial of one agent over the tasks."""

    name: str
    trial: int
    path: Path
    fetch: Fetch
