"""What the report costs to write, and how quickly it opens and answers, on generated gradings.

    python benchmarks/report.py [TASKS] [--runs N] [--no-browser]

Writing is held against reading the same results into `TaskResult`s, in the same process. In Chromium, each step
gives the wall time until its content is shown, and the CPU time of the page's main thread, which is what a reader
waits for, and of all the browser's processes.
"""

import argparse
import random
import time
import tracemalloc
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from gta_grader.api.reporting import write_page
from gta_grader.evidence import Library
from gta_grader.grading import OutFolder, ResultSpool
from gta_grader.grading.metrics import RunTally
from gta_grader.grading.outcome import task_result
from gta_grader.model import Checkpoint, Quote, Run, Task, Verdict
from gta_grader.model.results import Delivered, Summary
from gta_grader.runtime.browser import find_chromium

_RANDOM = random.Random(0)
_WORDS = ["".join(_RANDOM.choices("etaoinshrdlucmfw", k=_RANDOM.randint(2, 9))) for _ in range(3_000)]


def words(count: int) -> str:
    return " ".join(_RANDOM.choices(_WORDS, k=count))


def generate(folder: Path, count: int, leaves: int, run_count: int = 1) -> Callable[[], None]:
    """Writes the results, and returns the function that writes their page."""
    out, runs = OutFolder(folder), [Run(f"agent-{number}", 1, folder, lambda _: None) for number in range(run_count)]
    tallies, tasks = {run.name: RunTally([run]) for run in runs}, {}
    with closing(ResultSpool(out, count * run_count)) as spool:
        for number in range(count):
            parts = [Checkpoint(id=f"leaf-{place}", requirement=words(14)) for place in range(leaves)]
            groups = (Checkpoint(id=f"group-{at}", checkpoints=tuple(parts[at : at + 5])) for at in range(0, leaves, 5))
            task = Task(id=f"task-{number}", goal=words(60), tags=(f"tag-{number % 12}",), checkpoints=tuple(groups))
            for place, run in enumerate(runs):
                verdicts = {part.id: _verdict() for part in parts}
                result = task_result(task, verdicts, (), 7, run=run.name, trial=1)
                result.files = (Delivered("answer.md", 2_000, f"{number:016x}"),)
                tallies[run.name].add(task, result)
                spool.add(place * count + number, [result])
            tasks[task.id] = task
        spool.publish()
    summary = Summary(runs={name: tally.summary() for name, tally in tallies.items()}, settings={"threshold": 7})
    return partial(write_page, out, summary, tasks, runs, Library())


def _verdict() -> Verdict:
    score = _RANDOM.choice((0, 5, 9, 10))
    quotes = (Quote(words(8), "answer.md", "line 3", True, words(15), words(15)),) if score > 7 else ()
    return Verdict(score=score, by="judge", reason=words(20), quotes=quotes)


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def measure_writing(folder: Path, count: int, runs: int) -> None:
    write = generate(folder, count, leaves=10, run_count=runs)
    out = OutFolder(folder)
    writing = min(cpu_seconds(write) for _ in range(3))
    reading = min(cpu_seconds(lambda: sum(1 for _ in out.read_results())) for _ in range(3))
    tracemalloc.start()
    write()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    results, page = (path.stat().st_size / 1e6 for path in (out.results, out.report))
    print(f"{count:,} tasks: results {results:.1f} MB, page {page:.1f} MB, peak memory {peak / 1e6:.1f} MB")
    print(f"  writing: {1e3 * writing / count / runs:.3f} ms of CPU a result, {writing / reading:.2f} times reading it")


def measure_browsing(many: Path, deep: Path, count: int) -> None:
    import psutil
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=find_chromium()) as browser:
        page = browser.new_page()
        page.set_default_timeout(300_000)
        address = (many / "report.html").as_uri()
        page.goto((deep / "report.html").as_uri())

        def busy() -> float:
            ours = (one for one in psutil.Process().children(recursive=True) if "chrom" in one.name())
            return sum(sum(one.cpu_times()[:4]) for one in ours)

        def step(name: str, action: Callable[[], object], selector: str) -> None:
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            before, start = busy(), time.perf_counter()
            action()
            page.wait_for_selector(selector)
            wall, in_all = time.perf_counter() - start, busy() - before
            metrics = {one["name"]: one["value"] for one in session.send("Performance.getMetrics")["metrics"]}
            session.detach()
            print(f"  {name:44}{wall:6.2f} s; CPU: {metrics['TaskDuration']:.2f} s main thread, {in_all:.2f} s in all")

        # The browser's own start goes on after its first page, and must not count.
        spent = 0.0
        while busy() - spent > 0.1:
            spent = busy()
            page.wait_for_timeout(2_000)
        step("open the overview, and read the whole page", lambda: page.goto(address), "#runs")
        step("list the tasks", lambda: page.keyboard.press("2"), ".task-row .heat")
        step("open the last task", lambda: page.goto(f"{address}#task?id=task-{count - 1}"), ".checkpoint")
        step("count the failing checkpoints", lambda: page.keyboard.press("3"), ".failing")
        step("list the tasks again", lambda: page.keyboard.press("2"), ".task-row .heat")
        step(
            "search every verdict",
            lambda: page.fill("#search", "no such words"),
            '[role=status]:text-matches("tasks$")',
        )
        last = f"{(deep / 'report.html').as_uri()}#task?id=task-0&at=leaf-4999"
        step("open a task of 5,000 leaves, at its last", lambda: page.goto(last), ".target")
        step("show its failed leaves", lambda: page.select_option(".filters select", "lost"), ".checkpoint")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=int, nargs="?", default=10_000)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--no-browser", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as few, TemporaryDirectory() as many, TemporaryDirectory() as deep:
        measure_writing(Path(few), options.tasks // 10, options.runs)
        measure_writing(Path(many), options.tasks, options.runs)
        if not options.no_browser:
            generate(Path(deep), 1, leaves=5_000)()
            measure_browsing(Path(many), Path(deep), options.tasks)


if __name__ == "__main__":
    main()
