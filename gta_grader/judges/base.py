"""What every judge is."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from gta_grader.evidence import Evidence, Exhibit
from gta_grader.model import Checkpoint, Node, Verdict


class Judge(Protocol):
    async def judge(self, evidence: Evidence, leaves: Sequence[Node]) -> Mapping[str, Verdict]:
        """A verdict for each leaf, by id. Each leaf's `scope` holds something. Raising leaves them all ungraded."""

    async def close(self) -> None: ...


def scope(evidence: Evidence, leaf: Checkpoint) -> Sequence[Exhibit]:
    """The part of the work that can earn this leaf."""
    return evidence.work if leaf.path is None and leaf.fact is None else evidence.select(leaf.path)
