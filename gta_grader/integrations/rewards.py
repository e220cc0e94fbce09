"""The files of a Harbor verifier. Harbor itself is not needed, since a task's container does not have it."""

import json
from dataclasses import asdict
from pathlib import Path

from gta_grader.integrations.core import Work, reward_of
from gta_grader.model import InputError
from gta_grader.model.results import TaskResult


def trial_work(files: Path, agent_logs: Path) -> Work:
    """Not every agent writes a trajectory."""
    trajectory = agent_logs / "trajectory.json"
    return Work(files=files, trace=trajectory if trajectory.is_file() and not trajectory.is_symlink() else None)


def clear_rewards(folder: Path) -> None:
    """The agent could write here, and what it left must not stand in for a grading that fails."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in ("reward.json", "reward.txt", "checkpoints.json"):
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename or folder}: {error.strerror}") from error


def write_rewards(folder: Path, result: TaskResult) -> dict[str, float]:
    """With no score it raises CannotGrade and writes no reward, which Harbor records as an error."""
    write_anew(folder / "checkpoints.json", json.dumps(asdict(result), indent=2))
    rewards = {"reward": reward_of(result)}
    write_anew(folder / "reward.json", json.dumps(rewards))
    return rewards


def write_anew(path: Path, text: str) -> None:
    """Never through a link, which the agent may have pointed at a file of the host's."""
    path.unlink(missing_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(f"{text}\n")
