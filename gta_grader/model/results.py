"""The lines of `results.jsonl`, and `summary.json`. What a released version wrote must always load."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from gta_grader.model.verdict import Quote, Vote

Figures = dict[str, float | None]


@dataclass(slots=True, kw_only=True)
class CheckpointResult:
    id: str
    parent: str | None
    leaf: bool
    requirement: str = ""
    weight: float = 1.0
    critical: bool = False
    status: Literal["graded", "blocked", "ungraded"]
    score: float | None
    bounds: tuple[float, float]
    passed: bool | None
    by: str | None = None
    reason: str = ""
    quotes: tuple[Quote, ...] = ()
    expected: str | None = None
    observed: str | None = None
    location: str | None = None
    flags: tuple[str, ...] = ()
    votes: tuple[Vote, ...] = ()


@dataclass(frozen=True, slots=True)
class Flag:
    """Something about a submission that deserves a person's look."""

    kind: str
    file: str | None
    detail: str


@dataclass(slots=True, kw_only=True)
class TaskResult:
    format: Literal[1] = 1
    run: str
    trial: int
    task: str
    status: Literal["graded", "missing", "incomplete"]
    score: float | None
    bounds: tuple[float, float]
    success: bool | None
    published: Figures | None = None
    tags: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    concerns: tuple[str, ...] = ()
    checkpoints: list[CheckpointResult]

    def rated_leaves(self) -> Iterator[CheckpointResult]:
        """Those that Leaf SR pools. The leaves of a penalty group describe faults, whatever their own weight."""
        penalties = set()
        for one in self.checkpoints:
            if one.weight < 0 or one.parent in penalties:
                penalties.add(one.id)
            elif one.leaf and one.weight > 0:
                yield one


@dataclass(slots=True, kw_only=True)
class Scores:
    """`missing` and `incomplete` count over all trials. A metric is None until its bounds agree."""

    tasks: int
    missing: int
    incomplete: int
    metrics: Figures
    bounds: dict[str, tuple[float, float]]


@dataclass(slots=True, kw_only=True)
class RunSummary(Scores):
    trials: int
    published: Figures = field(default_factory=dict)
    by_tag: dict[str, Scores] = field(default_factory=dict)
    # How many tasks or verdicts carry each flag.
    flags: dict[str, int] = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class JudgeUsage:
    """What this invocation sent to one model, failed attempts included. `cost` is None for an unknown price."""

    model: str
    base_url: str
    requests: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: float | None


@dataclass(slots=True, kw_only=True)
class Summary:
    format: Literal[1] = 1
    runs: dict[str, RunSummary]
    # How many leaves are ungraded, for each of the commonest causes.
    ungraded: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    judges: list[JudgeUsage] = field(default_factory=list)
    version: str = ""
    rubrics: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
