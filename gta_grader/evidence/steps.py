"""What to do on a web page before it is looked at."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, StringConstraints, model_validator

_Filled = Annotated[str, StringConstraints(pattern=r"\S")]


class Step(BaseModel, frozen=True, extra="forbid", strict=True, defer_build=True):
    """One action, on the first visible element that matches a CSS selector.

    `{click: "#add"}`, `{fill: "#name", text: Ann}`, `{select: "#size", text: Large}`, `{press: Enter}` (a key, on
    whatever has the focus) or `{reload: true}`.
    """

    click: _Filled | None = None
    fill: _Filled | None = None
    select: _Filled | None = None
    press: _Filled | None = None
    reload: Literal[True] | None = None
    # YAML reads `text: 42` as a number.
    text: str | int | float | None = None

    @model_validator(mode="after")
    def _is_one_action(self) -> Self:
        if sum(action is not None for action in (self.click, self.fill, self.select, self.press, self.reload)) != 1:
            raise ValueError("a step is exactly one of click, fill, select, press and reload")
        if (self.text is None) == bool(self.fill or self.select):
            raise ValueError("fill and select need a text, and other steps take none")
        return self

    def __str__(self) -> str:
        return ", ".join(f"{key}: {value}" for key, value in self.model_dump(exclude_none=True).items())
