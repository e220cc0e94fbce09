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
    if leaf.fact is None:
        return evidence.work if leaf.path is None else evidence.select(leaf.path)
    return [one for one in evidence.select(leaf.path) if not any(_repeats(one, given) for given in evidence.inputs)]


def _repeats(exhibit: Exhibit, given: Exhibit) -> bool:
    """An input saved again with other spacing may be a task's whole point, but it states no fact of the agent's."""
    if not given.size / 2 <= exhibit.size <= given.size * 2:
        return False
    ours, theirs = exhibit.document, given.document
    is_comparable = ours.kind == theirs.kind or {ours.kind, theirs.kind} == {"text", "markdown"}
    return is_comparable and bool(ours.passages) and ours.text.split() == theirs.text.split()
