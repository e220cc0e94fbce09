"""The kinds of value that checks share, each refused at parse time if it cannot be meant."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from gta_grader.runtime.store import key_of


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is blank")
    return text


def _figure(value: object) -> object:
    # A `cases` file fills in every value as text.
    return float(value) if isinstance(value, str) else value


def _in_rubric_folder(name: object, info: ValidationInfo) -> Path:
    if not isinstance(name, str) or not name.strip():
        raise ValueError("must be the name of a file beside the rubric")
    path = rubric_folder(info) / name
    if not os.path.exists(path):  # noqa: PTH110  # Path.exists raises for a name that is too long.
        raise ValueError(f"{path} does not exist")
    return path


def _is_file(path: Path) -> Path:
    if not path.is_file() or not path.stat().st_size:
        raise ValueError(f"{path} is {'empty' if path.is_file() else 'not a file'}")
    return path


Text = Annotated[str, AfterValidator(_not_blank)]
one_or_more = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Figure = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_figure)]
RubricPath = Annotated[Path, BeforeValidator(_in_rubric_folder)]
RubricFile = Annotated[RubricPath, AfterValidator(_is_file)]


def rubric_folder(info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", "")).absolute()


def files_under(path: Path) -> list[Path]:
    found = path.rglob("*") if path.is_dir() else [path]
    return sorted(file for file in found if file.is_file() and "__pycache__" not in file.relative_to(path).parts)


def digest_of(paths: Iterable[Path]) -> str:
    """A fingerprint of the rubric author's files and folders."""
    parts = []
    for path in paths:
        for file in files_under(path):
            with file.open("rb") as data:
                parts += [str(file.relative_to(path.parent)), hashlib.file_digest(data, "sha256").hexdigest()]
    return key_of(*parts).hex()


def figure(value: float) -> str:
    return f"{value:,.15g}"


class Range(BaseModel):
    """Inclusive bounds on a count or a measure."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)
    # What a check that gives no bound means, if it means anything.
    default_min: ClassVar[float] = 0

    min: Annotated[Figure, Field(ge=0)] | None = None
    max: Annotated[Figure, Field(ge=0)] | None = None
    equals: Annotated[Figure, Field(ge=0)] | None = None

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if self.equals is not None and (self.min, self.max) != (None, None):
            raise ValueError("give `equals`, or `min` and `max`, not both")
        if self.high is None and not self.low:
            raise ValueError("give a bound: `min` above 0, `max` or `equals`")
        if self.high is not None and self.low > self.high:
            raise ValueError(f"`min` ({figure(self.low)}) is above `max` ({figure(self.high)})")
        return self

    @property
    def low(self) -> float:
        if (self.min, self.max, self.equals) == (None, None, None):
            return self.default_min
        return self.equals or self.min or 0

    @property
    def high(self) -> float | None:
        return self.max if self.equals is None else self.equals

    def admits(self, value: float) -> bool:
        return self.low <= value and (self.high is None or value <= self.high)

    @property
    def span(self) -> str:
        if self.high is None:
            return f"at least {figure(self.low)}"
        if self.low == self.high:
            return figure(self.low)
        return f"{figure(self.low)} to {figure(self.high)}" if self.low else f"at most {figure(self.high)}"


# A range as the value of a key, where a bare number means exactly that.
Bounded = Annotated[Range, BeforeValidator(lambda value: value if isinstance(value, dict) else {"equals": value})]
