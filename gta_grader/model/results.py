"""The lines of `results.jsonl`, and `summary.json`. What a released version wrote must always load."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from gta_grader.model.flags import NOTHING_TO_SCORE
from gta_grader.model.trace import Effort, EffortSummary
from gta_grader.model.verdict import Quote, Vote

Figures = dict[str, float | None]

# In the order of the summary.
METRIC_TITLES = {
    "root_score": "Root Score",
    "root_sr": "Root SR",
    "leaf_sr": "Leaf SR",
    "tool_sr": "Tool SR",
    "p_sr": "P-SR",
    "o_sr": "O-SR",
    "l_sr": "L-SR",
    "c_sr": "C-SR",
    "inst_acc": "InstAcc",
    "tool_acc": "ToolAcc",
    "arg_acc": "ArgAcc",
    "summ_acc": "SummAcc",
    "p_f1": "P-F1",
    "o_f1": "O-F1",
    "l_f1": "L-F1",
    "c_f1": "C-F1",
    "ans_acc": "AnsAcc",
    "ans_acc_i": "AnsAcc+I",
    "field_score": "Field Score",
    "do_nothing": "Doing nothing",
    **{f"field_score_{kind}": kind for kind in ("radio", "checkbox", "select", "range", "text", "textarea")},
}


def in_order(metrics: Iterable[str]) -> list[str]:
    given = set(metrics)
    return [*(name for name in METRIC_TITLES if name in given), *sorted(given - METRIC_TITLES.keys())]


@dataclass(frozen=True, slots=True)
class Stage:
    """Where the agent's work on a failed leaf first went wrong, as a model sees it."""

    name: str
    reason: str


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
    stage: Stage | None = None
    # What the grader had said, where a label took its place.
    overruled: Vote | None = None


@dataclass(frozen=True, slots=True)
class Flag:
    """Something about a submission that deserves a person's look."""

    kind: str
    file: str | None
    detail: str


@dataclass(frozen=True, slots=True)
class Share:
    """What a task adds to a pooled rate: between `low` and `high` earned, `of` so many."""

    low: float
    high: float
    of: int
    # `of` is only the least that it can be, so the rate may be as low as 0.
    may_be_larger: bool = False
    # The rate is pooled within each group, and then every group counts the same.
    group: str = ""


@dataclass(frozen=True, slots=True)
class Delivered:
    """A file of the submission. `digest` is the start of its SHA-256, to tell whether it is still what was graded."""

    name: str
    size: int
    digest: str


@dataclass(slots=True, kw_only=True)
class TaskResult:
    format: Literal[1] = 1
    run: str
    trial: int
    # Rounds after the first had feedback, and their lines stand apart, in `assisted.jsonl`.
    round: int = 1
    task: str
    status: Literal["graded", "missing", "incomplete"]
    score: float | None
    bounds: tuple[float, float]
    success: bool | None
    published: Figures | None = None
    # By the name of each metric that the task's benchmark adds.
    shares: dict[str, Share] = field(default_factory=dict)
    effort: Effort | None = None
    tags: tuple[str, ...] = ()
    # A fingerprint of the goal and the tree, equal wherever the same rubric was used.
    rubric: str = ""
    # Likewise of the files, the final message and the web state.
    work: str = ""
    files: tuple[Delivered, ...] = ()
    flags: tuple[Flag, ...] = ()
    concerns: tuple[str, ...] = ()
    checkpoints: list[CheckpointResult]

    @property
    def is_left_out(self) -> bool:
        return any(flag.kind == NOTHING_TO_SCORE for flag in self.flags)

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
    # At 95%, over tasks, and wide enough for any outcome of the ungraded leaves. Absent where there are too few tasks.
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class Assisted(Scores):
    """A round after feedback, against the first. A task that stopped earlier counts with its last round."""

    round: int
    # Counts are over all trials.
    continued: int
    tasks_up: int = 0
    tasks_down: int = 0
    leaves_gained: int = 0
    leaves_lost: int = 0
    # Those of the leaves above that no feedback mentioned.
    holdout_gained: int = 0
    holdout_lost: int = 0
    # In Root Score.
    gain: float | None
    # Of this round and all before it.
    seconds: float | None
    cost: float | None


@dataclass(slots=True, kw_only=True)
class RunSummary(Scores):
    trials: int
    published: Figures = field(default_factory=dict)
    by_tag: dict[str, Scores] = field(default_factory=dict)
    # How many tasks or verdicts carry each flag.
    flags: dict[str, int] = field(default_factory=dict)
    effort: EffortSummary | None = None
    # How many failed leaves were put down to each stage.
    stages: dict[str, int] = field(default_factory=dict)
    assisted: list[Assisted] = field(default_factory=list)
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
