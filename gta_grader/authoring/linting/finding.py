"""One thing that `lint` has to say."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Level = Literal["error", "warning", "untested"]


class Remark(NamedTuple):
    """About a checkpoint, or with None, about the whole task."""

    checkpoint: str | None
    level: Level
    rule: str
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    # `file:line`
    where: str
    level: Level
    rule: str
    task: str | None = None
    checkpoint: str | None = None
    message: str

    def __str__(self) -> str:
        parts = (self.where, self.level, self.checkpoint, self.message)
        return f"{': '.join(filter(None, parts))} [{self.rule}]"
