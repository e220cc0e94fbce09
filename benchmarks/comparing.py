"""What intervals add to a grading, and how `compare` grows with the tasks. Two runs, ten leaves a task. Linux only.

python benchmarks/comparing.py [TASKS ...]
"""

import os
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time

from gta_grader.grading.metrics import RunTally
from gta_grader.grading.out_folder import RESULT, OutFolder
from gta_grader.grading.outcome import task_result
from gta_grader.model import Checkpoint, Run, Task, Verdict
from gta_grader.model.results import Summary

_LEAVES = tuple(Checkpoint(id=f"c{n}", requirement=f"The report makes point {n}.", weight=n + 1) for n in range(10))
_VERDICTS = [Verdict(score=score, reason="The report does so in part. " * 4) for score in range(11)]
_READ = "import sys, gta_grader; sum(1 for _ in gta_grader.Results(sys.argv[1]))"


def write_grading(out: OutFolder, tasks: int) -> float:
    """Gives the seconds spent on the summary: all its metrics and intervals, for the run and for a tag."""
    rng, runs, seconds = Random(0), {}, 0.0
    with out.results.open("wb") as file:
        for name in ("old", "new"):
            tally = RunTally([Run(name, 1, out.path, None)])
            for number in range(tasks):
                task = Task(id=f"t{number}", goal="Write.", tags=(f"tag{number % 10}",), checkpoints=_LEAVES)
                verdicts = {leaf.id: rng.choice(_VERDICTS) for leaf in _LEAVES}
                result = task_result(task, verdicts, (), 7, run=name, trial=1)
                file.write(RESULT.dump_json(result) + b"\n")
                seconds -= process_time()
                tally.add(task, result)
                seconds += process_time()
            seconds -= process_time()
            runs[name] = tally.summary()
            seconds += process_time()
    out.write_summary(Summary(runs=runs))
    return seconds


def measure(*arguments: str) -> tuple[float, float]:
    """A Python process's CPU seconds and peak megabytes."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(
        os.posix_spawn(sys.executable, ["python", *arguments], os.environ, file_actions=quiet), 0
    )
    if status:
        raise SystemExit(f"failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    for tasks in map(int, sys.argv[1:] or (10_000, 100_000)):
        with TemporaryDirectory() as folder:
            out = OutFolder(Path(folder))
            tallying = write_grading(out, tasks)
            reading, _ = measure("-c", _READ, folder)
            seconds, megabytes = measure("-m", "gta_grader", "compare", folder)
            print(
                f"{tasks:,} tasks, {out.results.stat().st_size / 2**20:,.0f} MB of results: "
                f"summary {1e6 * tallying / (2 * tasks):.0f} µs a result; "
                f"compare {seconds:.1f} s, {seconds / reading:.1f} times reading them, {megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main()
