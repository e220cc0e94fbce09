"""Every choice that shapes a grading."""

from dataclasses import fields
from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError
from pydantic.dataclasses import dataclass

from gta_grader.model import DEFAULT_THRESHOLD, InputError

_Count = Annotated[int, Field(ge=1)]
_Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True, kw_only=True, config=ConfigDict(extra="forbid"))
class Settings:
    """The keyword arguments of `grade`, and the options of the command. docs/judges.md explains each."""

    threshold: Annotated[float, Field(ge=0, lt=10)] = DEFAULT_THRESHOLD
    base_url: str | None = None
    concurrency: Annotated[int, Field(ge=1, le=1024)] = 16
    batch_size: _Count = 20
    samples: Annotated[int, Field(ge=1, le=99)] = 1
    context_tokens: Annotated[int, Field(ge=2_000)] = 128_000
    # The most that every hosted provider takes at full size.
    pictures: Annotated[int, Field(ge=0)] = 20
    timeout: Annotated[float, Field(gt=0)] = 600.0
    judge_options: dict[str, Any] = Field(default_factory=dict)
    max_cost: _Dollars | None = None
    price: tuple[_Dollars, _Dollars] | None = None
    stages: bool = False
    allow_unsandboxed: bool = False
    dry_run: bool = False

    @classmethod
    def of(cls, options: dict[str, Any]) -> "Settings":
        if unknown := options.keys() - {field.name for field in fields(cls)}:
            raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
        try:
            return cls(**options)
        except ValidationError as error:
            raise refusal(error) from None


def refusal(error: ValidationError) -> InputError:
    """Names each setting as its option."""
    return InputError(*(f"{str(one['loc'][0]).replace('_', '-')}: {one['msg']}" for one in error.errors()))
