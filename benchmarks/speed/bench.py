"""Runs and times whole processes against the scripted judge."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

from workload import write_workload

HERE = Path(__file__).parent
COMMAND = (sys.executable, "-m", "gta_grader")
_API = "import sys, gta_grader; gta_grader.grade(*sys.argv[1:3], out=sys.argv[3], judge='judge', base_url=sys.argv[4])"


class Cost(NamedTuple):
    """`cpu` takes in child processes, and `megabytes` is the peak of the largest."""

    cpu: float
    wall: float
    megabytes: float
    requests: int
    characters: int


class Workload(NamedTuple):
    folder: Path
    score: float

    @property
    def paths(self) -> tuple[Path, Path]:
        return self.folder / "rubrics.json", self.folder / "run"


class Bench:
    def __init__(self, folder: Path, judge: str, rounds: int) -> None:
        self.folder, self.out, self._judge, self._rounds = folder, folder / "out", judge, rounds
        self.workload = cache(self._workload)

    def measure(self, *command: object) -> Cost:
        began = time.monotonic()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        if status:
            sys.exit(f"{process.args} ended with status {os.waitstatus_to_exitcode(status)}")
        with build_opener(ProxyHandler({})).open(f"{self._judge}/counts") as counts:
            return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, **json.load(counts))

    def grade(self, work: Workload, *options: str, latency: float = 0, again: bool = False, api: bool = False) -> Cost:
        """Stops the benchmark if the score is wrong."""
        if not again:
            shutil.rmtree(self.out, ignore_errors=True)
        url = f"{self._judge}/{latency}/v1"
        if api:
            cost = self.measure(sys.executable, "-c", _API, *work.paths, self.out, url)
        else:
            judge = ("--judge", "judge", "--base-url", url) if "--judge" not in options else ()
            cost = self.measure(*COMMAND, "grade", *work.paths, "--out", self.out, *judge, *options)
        score = json.loads((self.out / "summary.json").read_text())["runs"]["run"]["metrics"]["root_score"]
        if abs(score - work.score) > 1e-6:
            sys.exit(f"{work.folder.name} scored {score}, not {work.score}")
        return cost

    def peer(self, name: str, work: Workload) -> Cost:
        return self.measure(sys.executable, HERE / "peers.py", name, work.folder, f"{self._judge}/0/v1")

    def in_turns(self, *contenders: Callable[[], Cost]) -> list[Cost]:
        """The medians of each. Taking turns keeps ratios fair on a machine whose speed drifts."""
        rounds = [[one() for one in contenders] for _ in range(self._rounds)]
        return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]

    def _workload(self, tasks: int, **shape: int) -> Workload:
        folder = self.folder / f"{tasks} {shape}"
        return Workload(folder, write_workload(folder, tasks, **shape))
