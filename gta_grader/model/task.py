"""A task: a goal, its input files and a tree of checkpoints."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, ConfigDict, Field, StrictBool, StrictStr
from pydantic.dataclasses import dataclass

MAX_DEPTH = 50
MAX_CHECKPOINTS = 100_000


def _as_file_name(name: str) -> str:
    if "\n" in name or "\0" in name or any(len(part.encode()) > 255 for part in name.split("/")):
        raise ValueError("must be the name of a file or folder, not its content")
    return name


Text = Annotated[StrictStr, Field(pattern=r"\S")]
_FileName = Annotated[Text, AfterValidator(_as_file_name)]
Weight = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-1e12, le=1e12)]


# Dataclasses with slots, because a large suite holds a million checkpoints in memory.
@dataclass(frozen=True, slots=True, kw_only=True, config=ConfigDict(extra="forbid"))
class Checkpoint:
    """A group if it has `checkpoints`, otherwise a leaf that a check or a judge decides."""

    id: Text
    requirement: StrictStr = ""
    # The words of the goal that demand it. For people; no judge sees it.
    basis: Text | None = None
    weight: Weight = 1.0
    critical: StrictBool = False
    holdout: StrictBool = False
    needs: tuple[Text, ...] = ()
    # Kept as data, so that a task can be stored and sent; `checks.parse_check` gives it meaning.
    check: dict[str, Any] | None = None
    fact: Text | None = None
    reference: Text | None = None
    path: Text | None = None
    scale: Literal["binary", "graded"] | None = None
    visual: StrictBool = False
    # Whether the judge is also shown the agent's tool calls.
    trace: StrictBool = False
    # What to do on a web page before the judge sees it: `evidence.steps.Step`, as data.
    steps: tuple[dict[str, Any], ...] = ()
    combine: Literal["mean", "any", "all"] = "mean"
    checkpoints: tuple["Checkpoint", ...] = ()

    @property
    def is_leaf(self) -> bool:
        return not self.checkpoints

    @property
    def is_penalty(self) -> bool:
        return self.weight < 0

    @property
    def is_binary(self) -> bool:
        return self.scale == "binary" or (self.scale is None and self.fact is not None)


class Node(NamedTuple):
    """A checkpoint in its place. `parents` runs from the top of the tree down."""

    checkpoint: Checkpoint
    parents: tuple[Checkpoint, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True, config=ConfigDict(extra="forbid"))
class Task:
    id: Text
    goal: Text
    inputs: tuple[_FileName, ...] = ()
    # For a task on a live site: the address of each tab that the agent finds open, and whether it must be logged in.
    start_url: tuple[Text, ...] = ()
    require_login: StrictBool = False
    tags: tuple[Text, ...] = ()
    scoring: Text | None = None
    combine: Literal["mean", "any", "all"] = "mean"
    checkpoints: Annotated[tuple[Checkpoint, ...], Field(min_length=1)]
    # Where the rubric was read from: `inputs` and the files that checks name are relative to it.
    folder: Path = Path()

    def walk(self) -> Iterator[Node]:
        """Every checkpoint in tree order, each group before its children."""
        stack = [Node(checkpoint) for checkpoint in reversed(self.checkpoints)]
        while stack:
            node = stack.pop()
            yield node
            if children := node.checkpoint.checkpoints:
                parents = (*node.parents, node.checkpoint)
                stack += [Node(child, parents) for child in reversed(children)]
