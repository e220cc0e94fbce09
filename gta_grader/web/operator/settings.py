"""Every choice that shapes the search."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

Share = Annotated[float, Field(ge=0, le=1)]


class SearchSettings(BaseModel):
    """docs/operator.md explains each."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    # The mechanisms, in the order in which the paper's ablation adds them.
    dynamic_actions: bool = True
    validation: bool = True
    recovery: bool = True
    candidates: Annotated[int, Field(ge=1, le=32)] = 3
    drop_lone_stops: bool = True
    merge: Literal["sum", "max", "none"] = "sum"
    vary_context: bool = True
    backtracking: bool = True
    checkpoints: bool = True
    reroot: bool = True
    delay_flagged: bool = True
    suspect: bool = True
    defer_stops: bool = True
    compare: bool = True
    gate: bool = True

    # Beyond the paper, and part of `defer_stops`: the reward below which a stop is unfinished, and the gap in reward
    # by which another candidate outdoes it. With 0 and 1, neither ever holds.
    unfinished_below: Share = 0.6
    clear_lead: Share = 0.25

    steps: PositiveInt = 20
    depth: PositiveInt = 20
    browser_steps: PositiveInt = 100
    frontier: PositiveInt = 4
    stops_to_see: NonNegativeInt = 2
    # From this share of `steps`, or after so many prunings, a stop need not wait for another.
    late_share: Share = 0.8
    late_prunings: NonNegativeInt = 3
    repeats: PositiveInt = 3
    tries: PositiveInt = 6
    extra_actions: tuple[Literal["go_forward", "note"], ...] = ()

    # Past steps shown to the plain, examples and rephrased variants, and to the judge.
    history: tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt] = (4, 2, 3)
    reward_history: NonNegativeInt = 9
    rejections_shown: NonNegativeInt = 5
    examples_shown: NonNegativeInt = 5
    error_size: PositiveInt = 1_000
    subgoals: Annotated[int, Field(ge=1, le=20)] = 5
    reward_samples: Annotated[int, Field(ge=1, le=99)] = 1
    reward_context: Annotated[int, Field(ge=2_000)] = 128_000
