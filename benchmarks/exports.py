"""Time and memory of each export at two sizes, and what a plug-in adds to grading. Usage: exports.py [TASKS]"""

import asyncio
import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

import gta_grader
from gta_grader.integrations.core import Scorer, Work
from gta_grader.model.results import TaskResult

LEAVES = [{"id": f"c{number}", "check": {"type": "contains", "text": f"word{number}"}} for number in range(10)]
ANSWER = " ".join(f"word{number}" for number in range(6))
SAMPLES = 3_000
READING = "import gta_grader, sys; sum(1 for _ in gta_grader.Results(sys.argv[1]))"
EXPORTS = ["csv", "csv --rows task", "csv --rows checkpoint", "markdown", "junit", "gta"]


def write_suite(folder: Path, count: int) -> Path:
    for number in range(count):
        (folder / f"run/t{number}").mkdir(parents=True)
        (folder / f"run/t{number}/final.txt").write_text(f"{ANSWER} {number}")
    tasks = [{"id": f"t{number}", "goal": "Answer.", "checkpoints": LEAVES} for number in range(count)]
    (folder / "rubric.json").write_text(json.dumps(tasks))
    return folder / "rubric.json"


def measure(*arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a Python process."""
    child = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def exports(folder: Path, most: int) -> None:
    out = folder / "out"
    (first,) = gta_grader.grade(write_suite(folder, 1), folder / "run", out=out, judge="none")
    dump = TypeAdapter(TaskResult).dump_json
    for count in (most // 10, most):
        with (out / "results.jsonl").open("wb") as file:
            file.writelines(dump(replace(first, task=f"t{number}")) + b"\n" for number in range(count))
        base, megabytes = measure("-c", READING, str(out))
        print(f"{count:,} tasks: reading them alone takes {base:.1f} s and {megabytes:.0f} MB")
        for name in EXPORTS:
            seconds, megabytes = measure("-m", "gta_grader", "export", str(out), "--format", *name.split())
            print(f"  {name:22} {seconds / base:4.1f} times as long, {megabytes:.0f} MB", flush=True)


async def plug_in(folder: Path) -> None:
    rubric = write_suite(folder, SAMPLES)
    start = time.process_time()
    await gta_grader.agrade(rubric, folder / "run", judge="none")
    middle = time.process_time()
    scorer = Scorer(rubric, judge="none")
    await asyncio.gather(*(scorer.agrade(Work(final=f"{ANSWER} {n}"), f"t{n}") for n in range(SAMPLES)))
    seconds = time.process_time() - middle
    print(f"{SAMPLES:,} samples at once: {seconds:.1f} s, {seconds / (middle - start):.2f} times the CPU of `grade`")


if __name__ == "__main__":
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        exports(Path(first), int(sys.argv[1]) if sys.argv[1:] else 100_000)
        asyncio.run(plug_in(Path(second)))
