"""What a comparison finds. Rates are percentages, and a `value` is None until its bounds agree."""

from dataclasses import dataclass
from typing import Literal

Span = tuple[float, float]
Outcome = Literal["passed", "regressed", "undecided"]


@dataclass(frozen=True, slots=True)
class Figure:
    value: float | None
    bounds: Span
    # At 95%, and wide enough for any outcome of the ungraded leaves. None for a single task.
    interval: Span | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ComparedRun:
    """Over all of the run's own tasks, as in its summary."""

    tasks: int
    trials: int
    missing: int
    incomplete: int
    metrics: dict[str, Figure]
    # By k: the chance that a task succeeds in at least one of k trials, and in all of them. Empty for one trial.
    pass_at: dict[int, Figure]
    pass_all: dict[int, Figure]


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """One metric over the tasks that both runs have. `difference` is the candidate less the baseline."""

    baseline: Figure
    candidate: Figure
    difference: Figure
    p: float | None
    # For the number of pairs, by Holm's method.
    corrected_p: float | None
    # Of the candidate, in tasks.
    wins: int
    ties: int
    losses: int
    open: int
    tasks_needed: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Regression:
    """A leaf that passed in a smaller share of the candidate's trials, however the ungraded ones turn out."""

    task: str
    checkpoint: str
    requirement: str
    # Trials passed, and trials in all.
    baseline: tuple[int, int]
    candidate: tuple[int, int]
    # Why the candidate failed it.
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Gate:
    outcome: Outcome
    # The least and the most that the metric fell, over all of the baseline's tasks.
    drop: Span
    # Tasks for which the candidate has nothing to show, and which count as zeros here.
    lacking: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Pair:
    baseline: str
    candidate: str
    tasks: int
    # The run that the comparison's metric shows to be better, at 5% over all pairs.
    better: str | None
    metrics: dict[str, Change]
    leaves_improved: int
    leaves_regressed: int
    # The first of them, from the tasks whose score fell most.
    regressions: list[Regression]
    gate: Gate | None


@dataclass(frozen=True, kw_only=True)
class Findings:
    format: Literal[1] = 1
    metric: str
    max_drop: float | None
    # The worst outcome of any pair. None without `max_drop`.
    gate: Outcome | None
    runs: dict[str, ComparedRun]
    pairs: list[Pair]
    # What makes the runs less than comparable.
    warnings: list[str]
