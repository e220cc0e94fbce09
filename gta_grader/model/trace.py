"""What an agent did, whichever harness recorded it."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

CallOutcome = Literal["ok", "error", "unknown"]


@dataclass(slots=True, kw_only=True)
class Call:
    tool: str
    # Text takes a fraction of the memory of what it parses into, and a long trace holds very many calls.
    arguments_json: str = "null"
    # Long text within the arguments was shortened, to keep a very large trace in memory.
    clipped: bool = False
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
