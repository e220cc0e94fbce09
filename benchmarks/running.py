"""What `run` adds to each task: wall time beside starting the same trivial command bare.

    python benchmarks/running.py [TASKS]

Tasks run one at a time, each with an input, a deliverable and a check. The time of a one-task job, which is start-up,
is taken off. Contenders take turns, and the medians are shown.
"""

import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

COMMAND = "cat > answer.txt; echo done"
ROUNDS = 5


def timed(command: list[str], folder: Path) -> tuple[float, float]:
    """Wall and CPU seconds."""
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, input=b"goal", capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - began, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def job(count: int) -> list[tuple[float, float]]:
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


def one_round(count: int) -> dict[str, list[float]]:
    with TemporaryDirectory() as name:
        bare = [
            sum(part) for part in zip(*(timed(["sh", "-c", COMMAND], Path(name)) for _ in range(count)), strict=True)
        ]
    first, again = ([a - b for a, b in zip(*pair, strict=True)] for pair in zip(job(count + 1), job(1), strict=True))
    return {"bare command": bare, "run": first, "rerun": again}


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    rounds = [one_round(count) for _ in range(ROUNDS)]
    print(f"{'ms a task':14}{'Wall':>8}{'CPU':>8}")
    for name in rounds[0]:
        wall, cpu = (statistics.median(one[name][part] for one in rounds) * 1000 / count for part in (0, 1))
        print(f"{name:14}{wall:8.1f}{cpu:8.1f}")


if __name__ == "__main__":
    main()
