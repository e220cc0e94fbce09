"""What `run` adds to each task: wall time beside starting the same trivial command bare.

    python benchmarks/running.py [TASKS]

Tasks run one at a time, each with an input, a deliverable and a check. The time of a one-task job, which is start-up,
is taken off. Contenders take turns, and the medians are shown.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

COMMAND = "cat > answer.txt; echo done"
ROUNDS = 5


def timed(command: list[str], folder: Path) -> float:
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, input=b"goal", capture_output=True, check=True)
    return time.perf_counter() - began


def job(count: int) -> list[float]:
    """A first run, then a rerun."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        leaf = {"id": "made", "requirement": "It is there.", "check": {"type": "file_exists", "path": "answer.txt"}}
        tasks = [
            {"id": f"t{n}", "goal": f"Task {n}.", "inputs": ["in.txt"], "checkpoints": [leaf]} for n in range(count)
        ]
        (folder / "rubric.json").write_text(json.dumps(tasks))
        (folder / "in.txt").write_text("input")
        command = [sys.executable, "-m", "gta_grader", "run", "rubric.json", "--command", COMMAND, "--judge", "none"]
        return [timed([*command, "--agent-concurrency", "1"], folder) for _ in range(2)]


def one_round(count: int) -> dict[str, float]:
    with TemporaryDirectory() as name:
        bare = sum(timed(["sh", "-c", COMMAND], Path(name)) for _ in range(count))
    first, again = (many - one for many, one in zip(job(count + 1), job(1), strict=True))
    return {"bare command": bare, "run": first, "rerun": again}


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    rounds = [one_round(count) for _ in range(ROUNDS)]
    for name in rounds[0]:
        print(f"{name:14}{statistics.median(one[name] for one in rounds) * 1000 / count:6.1f} ms a task")


if __name__ == "__main__":
    main()
