"""Prints the tables of docs/speed.md. It needs the `dev` extra and a quiet machine, and takes about 20 minutes.

python benchmarks/speed [PART ...]
"""

import argparse
import compileall
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import COMMAND, HERE, Bench
from workload import add_pictures

Rows = Iterator[tuple[str, ...]]
_PEERS = ("inspect", "pydantic-evals")
# In a process of its own, since a child's peak memory starts from its parent's.
_OFFICE = "import json, office_files; print(json.dumps(office_files.measure()._asdict()))"
_LOAD = "import sys, pathlib, gta_grader.suites as suites; suites.load_rubrics([pathlib.Path(sys.argv[1])])"


def peers(bench: Bench) -> Rows:
    yield "Tasks", "Measure", "Command", "Python API", "Inspect AI", "pydantic-evals", "Command ÷ best peer"
    for tasks in (132, 5_280):
        work = bench.workload(tasks)
        ours = partial(bench.grade, work), partial(bench.grade, work, api=True)
        costs = bench.in_turns(*ours, *(partial(bench.peer, name, work) for name in _PEERS))
        for title, field, form in (("CPU s", "cpu", ".2f"), ("Peak MB", "megabytes", ".0f")):
            figures = [getattr(cost, field) for cost in costs]
            yield f"{tasks:,}", title, *(format(one, form) for one in figures), f"{figures[0] / min(figures[2:]):.2f}"


def targets(bench: Bench) -> Rows:
    yield "Measure", "Result"
    (start,) = bench.in_turns(partial(bench.grade, bench.workload(1)))
    slow = bench.grade(bench.workload(480), latency=1)
    least = slow.requests / 16 + start.wall
    yield "Wall time with a 1 s judge, 480 tasks", f"{slow.wall:.1f} s, {slow.wall / least:.2f} of the least possible"
    together, alone = bench.grade(bench.workload(132)), bench.grade(bench.workload(132), "--batch-size", "1")
    yield "Prompt volume", f"{together.characters / alone.characters:.2f} of judging each leaf alone"
    bench.grade(bench.workload(1_320))
    (again,) = bench.in_turns(partial(bench.grade, bench.workload(1_320), again=True))
    yield "Unchanged rerun, 1,320 tasks", f"{again.wall:.2f} s, {again.requests:.0f} requests"
    (checked,) = bench.in_turns(partial(bench.grade, bench.workload(1, checks=True), "--judge", "none"))
    yield "One task with 9 checks, whole process", f"{checked.wall:.2f} s"
    office = json.loads(subprocess.check_output([sys.executable, "-c", _OFFICE], cwd=HERE.parent))
    busy = f"{office['cold_cpu_seconds'] / office['cold_seconds']:.2f} of {office['cores']} cores busy"
    times = f"{office['cold_seconds']:.1f} s with {busy}; {office['rerun_seconds']:.1f} s again"
    yield f"One task with {office['megabytes']:.0f} MB of Office files", times


def sizes(bench: Bench) -> Rows:
    yield "Job", "CPU s", "Wall s", "Peak MB"
    pictured = bench.workload(100, size=10_000)
    add_pictures(pictured.folder)
    jobs = {
        "1 task": partial(bench.grade, bench.workload(1)),
        "1 task of 500 leaves": partial(bench.grade, bench.workload(1, leaves=500, size=60_000)),
        "1 task of 5,000 leaves": partial(bench.grade, bench.workload(1, leaves=5_000, size=60_000)),
        "100 tasks with a picture each": partial(bench.grade, pictured),
        "10,000 tasks of 9 checks": partial(bench.grade, bench.workload(10_000, checks=True), "--judge", "none"),
        "10,000 tasks": partial(bench.grade, bench.workload(10_000)),
        "`report` on those": partial(bench.measure, *COMMAND, "report", bench.out),
        "`export` of those as JUnit": partial(bench.measure, *COMMAND, "export", bench.out, "--format", "junit"),
        "`compare` of those with a copy": lambda: bench.measure(
            *COMMAND, "compare", bench.out, shutil.copytree(bench.out, bench.folder / "copy")
        ),
        "100,000 tasks": lambda: bench.grade(bench.workload(100_000)),
        "Loading their rubrics alone": lambda: bench.measure(
            sys.executable, "-c", _LOAD, bench.workload(100_000).paths[0]
        ),
    }
    for title, job in jobs.items():
        cost = job()
        yield title, f"{cost.cpu:.1f}", f"{cost.wall:.1f}", f"{cost.megabytes:.0f}"


PARTS = {part.__name__: part for part in (peers, targets, sizes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    # Without bytecode, a start takes twice the CPU time.
    compileall.compile_dir(Path(find_spec("gta_grader").origin).parent, quiet=1)
    judge = subprocess.Popen([sys.executable, HERE / "judge.py"], stdout=subprocess.PIPE, text=True)
    try:
        with TemporaryDirectory() as folder:
            bench = Bench(Path(folder), judge.stdout.readline().strip(), options.rounds)
            for name in options.parts or PARTS:
                for number, row in enumerate(PARTS[name](bench)):
                    line = f"| {' | '.join(row)} |"
                    print(line if number else f"\n{line}\n{'|---' * len(row)}|", flush=True)
    finally:
        judge.terminate()


main()
