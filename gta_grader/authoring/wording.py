"""Doubts about how leaves are worded. Real rubrics break these rules for good reasons, so they only ever warn."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gta_grader.judges.embedded.words import wording
from gta_grader.model import Checkpoint


class Doubt(NamedTuple):
    checkpoint: str
    rule: str
    message: str


def wording_faults(checkpoints: Sequence[Checkpoint]) -> list[Doubt]:
    first: dict[str, str] = {}
    return [
        Doubt(leaf.id, "duplicate", f"repeats {other!r}")
        for leaf in _leaves(checkpoints)
        if (other := first.setdefault(wording(leaf.requirement), leaf.id)) != leaf.id
    ]


def _leaves(checkpoints: Sequence[Checkpoint]) -> Iterator[Checkpoint]:
    for one in checkpoints:
        yield from _leaves(one.checkpoints) if one.checkpoints else [one]
