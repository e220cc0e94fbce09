"""Grades every task of every run, a bounded number at a time."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from itertools import product

from gta_grader.grading.grader import Grader
from gta_grader.grading.metrics import RunTally
from gta_grader.grading.overrides import Overrides
from gta_grader.grading.rounds import RunInRounds
from gta_grader.model import Run, Task
from gta_grader.model.results import Summary, TaskResult

# Tasks beyond the requests in flight, so that files are read while the judge is busy.
_READ_AHEAD = 4
_CAUSES_KEPT = 5

GradeTask = Callable[[Task, Run, Overrides | None], Awaitable[list[TaskResult]]]


async def grade_runs(
    grader: Grader,
    tasks: Sequence[Task],
    runs: Sequence[Run],
    receive: Callable[[int, Sequence[TaskResult]], None],
    *,
    grade: GradeTask | None = None,
    elsewhere: int = 0,
    labels: Mapping[tuple[str, int, str], Overrides] | None = None,
) -> Summary:
    """`receive` gets a task's rounds as they are ready, with its position in run and task order.

    `grade` stands in for the grader's own work. `elsewhere` is how many tasks may be with agents or on other machines
    at once. `labels` are by run, trial and task.
    """
    grade, labels = grade or partial(grade_rounds, grader), labels or {}
    tallies = {
        name: RunTally([run for run in runs if run.name == name]) for name in dict.fromkeys(run.name for run in runs)
    }
    causes: Counter[str] = Counter()
    waiting = enumerate(product(runs, tasks))

    async def work() -> None:
        for position, (run, task) in waiting:
            rounds = await grade(task, run, labels.get((run.name, run.trial, task.id)))
            tallies[run.name].add(task, rounds[0])
            tallies[run.name].add_later(task, rounds)
            for result in rounds:
                causes.update(_cause(one.reason) for one in result.checkpoints if one.leaf and one.status == "ungraded")
            receive(position, rounds)
            await asyncio.sleep(0)  # A task whose verdicts are all stored waits for nothing, and Ctrl-C needs a turn.

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(grader.settings.concurrency + max(_READ_AHEAD, grader.library.workers.size) + elsewhere):
                workers.create_task(work())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None

    ungraded = dict(sorted(causes.items(), key=lambda item: (-item[1], item[0]))[:_CAUSES_KEPT])
    if others := causes.total() - sum(ungraded.values()):
        ungraded["other causes"] = others
    summaries = {name: tally.summary() for name, tally in tallies.items()}
    notes = [f"{name}: {note}" for name, run in summaries.items() if run.effort for note in run.effort.warnings]
    return Summary(
        runs=summaries,
        ungraded=ungraded,
        warnings=[*grader.judging.warnings(), *notes],
        judges=grader.judging.usage(),
    )


async def grade_rounds(grader: Grader, task: Task, run: Run, labels: Overrides | None) -> list[TaskResult]:
    """Labels are of the first round."""
    if not isinstance(run, RunInRounds):
        return [await grader.grade(task, run.fetch, run=run.name, trial=run.trial, labels=labels)]
    results: list[TaskResult] = []
    for number in range(1, run.rounds + 1):
        if not (fetch := await run.next_round(task, number, results[-1] if results else None)):
            break
        results.append(
            await grader.grade(task, fetch, run=run.name, trial=run.trial, labels=None if results else labels)
        )
        results[-1].round = number
    return results


def _cause(reason: str) -> str:
    """Abstentions are one cause, whatever words each comes with."""
    head, abstained, _ = reason.partition("abstained")
    remedy = "; a chat judge can decide (--judge MODEL)" if "--judge" in reason else ""
    return f"{head}abstained, as the report explains{remedy}" if abstained else reason
