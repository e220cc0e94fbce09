"""What an agent did on a GTA-Atomic task, step by step."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from gta_grader.model.errors import CannotGrade

CATEGORIES = {
    "p": ("OCR", "ImageDescription", "RegionAttributeDescription", "TextToBbox"),
    "o": ("DrawBox", "AddText", "GoogleSearch"),
    "l": ("Calculator", "Solver", "Plot", "MathOCR", "CountGivenObject"),
    "c": ("TextToImage", "ImageStylization"),
}
IMAGE_MAKERS = ("DrawBox", "AddText", "Plot", "TextToImage", "ImageStylization")

# How alike the two texts of each pair are, from 0 to 1. Raises CannotGrade.
Similar = Callable[[Sequence[tuple[str, str]]], list[float]]
# The same, but None instead of raising.
SimilarIfPossible = Callable[[Sequence[tuple[str, str]]], list[float] | None]


class Step(NamedTuple):
    kind: Literal["call", "answer", "thought", "crash", "result", "malformed"]
    text: str = ""
    tool: str = ""
    # Text where the harness could not parse them.
    arguments: Any = None
    # None for a step that did not fail.
    error: str | None = None

    @property
    def is_text(self) -> bool:
        return self.kind in ("answer", "thought", "crash")


class Prediction(NamedTuple):
    """Step by step, each step was predicted from the reference steps before it, and no tool ran."""

    is_step_by_step: bool
    # None where the run holds nothing usable for the task.
    steps: tuple[Step, ...] | None = None
    # The record's own copy of the reference calls, with the paths of the machine that ran it.
    gold: tuple[Step, ...] = ()
    # Why the agent's calls are not known, if they are not.
    unseen: str | None = None

    def at(self, number: int | None) -> Step | None:
        """The step of this number, counted from 1, or else the last."""
        steps = self.steps or ()
        return next(iter(steps[-1:] if number is None else steps[number - 1 : number]), None)

    @property
    def calls(self) -> list[Step]:
        if self.unseen:
            raise CannotGrade(self.unseen)
        return calls_in(self.steps or ())


def calls_in(steps: Iterable[Step]) -> list[Step]:
    return [step for step in steps if step.kind == "call"]


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def normalised(arguments: Any, defaults: dict[str, Any]) -> Any:
    """Without what cannot change a call: outer spaces, the image's folder and defaults left unsaid."""
    if not isinstance(arguments, dict):
        return arguments
    trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in arguments.items()}
    if isinstance(trimmed.get("image"), str):
        trimmed["image"] = base_name(trimmed["image"])
    return defaults | trimmed
