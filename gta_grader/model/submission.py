"""What one agent left for one task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

FINAL_MESSAGE = "final.txt"


@dataclass(frozen=True, slots=True, kw_only=True)
class Submission:
    final_message: str = ""
    # Deliverables by their name within the submission, written with forward slashes.
    files: Mapping[str, Path] = field(default_factory=dict)
    trace: Path | None = None
    state: Path | None = None
    # What was left out and why, such as a link that points outside.
    skipped: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Run:
    """One trial of one agent over the tasks."""

    name: str
    trial: int
    path: Path
    # Reads the submission for a task id; None if there is none.
    fetch: Callable[[str], Submission | None]
