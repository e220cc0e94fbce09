"""Which way a checkpoint counts. The parts of a penalty describe faults, so for them a pass is bad."""

from gta_grader.model.results import CheckpointResult, TaskResult


def fault_ids(result: TaskResult) -> set[str]:
    """The checkpoints on which a high score loses points. A penalty within a penalty wins some back."""
    found: set[str] = set()
    for one in result.checkpoints:
        if (one.weight < 0) != (one.parent in found):
            found.add(one.id)
    return found


def went_well(one: CheckpointResult, faults: set[str]) -> bool | None:
    """`passed` allows for a checkpoint's own weight, but not for those of its groups."""
    return None if one.passed is None else one.passed != (one.parent in faults)
