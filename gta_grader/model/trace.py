"""What an agent did, whichever harness recorded it."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from gta_grader.model.search import Search

CallOutcome = Literal["ok", "error", "unknown"]


@dataclass(slots=True, kw_only=True)
class Call:
    tool: str
    # Text takes a fraction of the memory of what it parses into, and a long trace holds very many calls.
    arguments_json: str = "null"
    # Long text within the arguments was shortened, to keep a very large trace in memory.
    clipped: bool = False
    # Fingerprints of the values that were clipped or removed as keys, so that checks can still compare them.
    altered: tuple[int, ...] = field(default=(), repr=False)
    outcome: CallOutcome = "unknown"
    # Why the outcome is an error, such as "exit code 1".
    cause: str = ""
    # None if no result was recorded. A long one keeps its start and its end.
    result: str | None = None
    # The outcome is unknown, but the result opens like an error message. A guess, which no rate rests on.
    reads_as_error: bool = False
    # A GTA tool server answered with its placeholder and ran no tool.
    dummy: bool = False
    # What the agent said just before.
    remark: str = ""
    # The model reply that made the call, from 1, so parallel calls share it. None if replies are not recorded.
    step: int | None = None
    seconds: float | None = None
    subagent: bool = False

    @property
    def arguments(self) -> Any:
        """Usually a mapping; text if the agent wrote no valid JSON; None if the trace does not hold them."""
        return json.loads(self.arguments_json)


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens. `input` includes those that were `cached`."""

    input: int = 0
    output: int = 0
    cached: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input + other.input, self.output + other.output, self.cached + other.cached)


@dataclass(slots=True, kw_only=True)
class Trace:
    """A figure is None where the trace does not give it."""

    format: str
    calls: list[Call] = field(default_factory=list)
    # The last thing that the main agent said.
    final: str | None = None
    # Model replies.
    steps: int | None = None
    usage: Usage | None = None
    seconds: float | None = None
    # In dollars, as the harness gave it.
    cost: float | None = None
    # Why the run itself failed, if it did.
    failure: str | None = None
    # Why there may have been more calls than these.
    gaps: list[str] = field(default_factory=list)
    # What was skipped without losing a call that ran, such as a last line cut short.
    warnings: list[str] = field(default_factory=list)
    search: Search | None = None


@dataclass(slots=True)
class CallCounts:
    """`dummy` calls are also among the `ok`."""

    ok: int = 0
    error: int = 0
    unknown: int = 0
    dummy: int = 0

    @property
    def total(self) -> int:
        return self.ok + self.error + self.unknown

    def __add__(self, other: "CallCounts") -> "CallCounts":
        return CallCounts(
            self.ok + other.ok, self.error + other.error, self.unknown + other.unknown, self.dummy + other.dummy
        )


@dataclass(slots=True, kw_only=True)
class Effort:
    """What one task took. A figure is None where nothing records it."""

    format: str | None = None
    calls: CallCounts | None = None
    by_tool: dict[str, CallCounts] = field(default_factory=dict)
    steps: int | None = None
    seconds: float | None = None
    tokens: Usage | None = None
    cost: float | None = None
    # Why the agent's run failed.
    failure: str | None = None
    # Why there may have been more calls than those counted.
    gaps: tuple[str, ...] = ()
    # What was skipped in reading the trace.
    warnings: tuple[str, ...] = ()
    # Why the trace or `run.json` could not be read.
    unreadable: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CallRate:
    """The percentage of ok calls among those of known outcome. `bounds` let the unknown ones go either way."""

    rate: float | None
    bounds: tuple[float, float] | None
    calls: CallCounts
    # Tasks that the counts come from, over all trials.
    covers: int


@dataclass(frozen=True, slots=True, kw_only=True)
class CategorySuccess:
    """Root SR over the tasks of one tool category. `rate` is None until its bounds agree."""

    rate: float | None
    bounds: tuple[float, float]
    covers: int
    # Of those, how many were placed by the tools that the agent called, for want of a label in the rubric.
    placed_by_trace: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Amount:
    """`total` is for one trial of all the tasks, and None unless every task gave a figure."""

    total: float | None
    # For one task, over those covered.
    mean: float | None
    covers: int


@dataclass(frozen=True, slots=True, kw_only=True)
class EffortSummary:
    # What every `covers` is out of: tasks times trials.
    attempts: int
    tool_sr: CallRate
    by_tool: dict[str, CallRate]
    by_category: dict[str, CallRate]
    # p_sr, o_sr, l_sr and c_sr, for the categories that have a task.
    success_by_category: dict[str, CategorySuccess]
    steps: Amount
    seconds: Amount
    tokens: Amount
    cost: Amount
    score_per_cost: float | None
    warnings: list[str]
