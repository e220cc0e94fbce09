"""What `grade` and `run` share: from opened tasks and runs to a finished OUT folder."""

import asyncio
import json
import shutil
import weakref
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

from gta_grader.api.common import PathLike
from gta_grader.api.reporting import write_page
from gta_grader.api.results import Results
from gta_grader.grading import Grader, JudgeChoice, OutFolder, ResultSpool, Settings, grade_runs
from gta_grader.grading.overrides import Overrides
from gta_grader.model import CannotGrade, InputError, Run, Task
from gta_grader.model.results import Summary, TaskResult
from gta_grader.model.version import VERSION
from gta_grader.runtime.extras import require_extra
from gta_grader.runtime.secrets import redact
from gta_grader.suites import Suite

if TYPE_CHECKING:
    from gta_grader.grading.cluster.terms import Opener


@dataclass(frozen=True, slots=True)
class Cluster:
    address: str
    opener: "Opener"

    def __post_init__(self) -> None:
        try:
            require_extra("dask", "distributed", "--scheduler")
        except CannotGrade as fault:
            raise InputError(str(fault)) from None


@dataclass(frozen=True, slots=True, kw_only=True)
class Assignment:
    suite: Suite
    rubrics: Sequence[Path]
    runs: Sequence[Run]
    # By run, trial and task.
    labels: Mapping[tuple[str, int, str], Overrides] = field(default_factory=dict)
    # How many agents are at work at once, if the runs are still being made.
    running: int = 0
    cluster: Cluster | None = None
    # What else is needed to repeat the grading.
    recorded: Mapping[str, object] = field(default_factory=dict)


def new_results(out: PathLike | None) -> Results:
    results = Results(Path(mkdtemp(prefix="gta-grader-") if out is None else out).expanduser(), Summary(runs={}))
    if out is None:
        weakref.finalize(results, shutil.rmtree, results.out, ignore_errors=True)
    return results


def refuse_writing_inside(runs: Sequence[Run], out: Path) -> None:
    for run in runs:
        if out.resolve().is_relative_to(run.path.resolve()):
            raise InputError(
                f"{out}: lies inside the run {run.path}, which grading never changes; choose another --out"
            )


@asynccontextmanager
async def grader_for(out: Path, settings: Settings, judge: JudgeChoice, progress: bool) -> AsyncIterator[Grader]:
    """It holds the store of `out`, which keeps a second job out."""
    try:
        if not settings.dry_run:
            out.mkdir(parents=True, exist_ok=True)
        async with Grader(settings, judge, OutFolder(out).store if out.is_dir() else None, progress=progress) as grader:
            yield grader
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from error


async def grade_into(results: Results, grader: Grader, work: Assignment, *, progress: bool) -> None:
    folder, count = OutFolder(results.out), len(work.suite.tasks) * len(work.runs)
    with _progress_bar("Running" if work.running else "Grading", count, progress) as advance:
        if grader.settings.dry_run:
            counted = await grade_runs(grader, list(work.suite.tasks.values()), work.runs, lambda *_: advance())
            summary = Summary(runs={}, judges=counted.judges)
        else:
            with closing(ResultSpool(folder, count)) as spool:

                def receive(position: int, rounds: Sequence[TaskResult]) -> None:
                    spool.add(position, rounds)
                    advance()

                summary = await _grade(grader, work, receive)
                spool.publish()
    results.summary = summary
    summary.warnings[:0] = map(redact, work.suite.warnings)
    summary.version, summary.rubrics = VERSION, [str(path) for path in work.rubrics]
    summary.settings = {**_public_settings(grader), "submissions": False, **work.recorded}
    if not grader.settings.dry_run:
        folder.write_summary(summary)
        write_page(folder, summary, work.suite.tasks, work.runs, grader.library)


async def _grade(grader: Grader, work: Assignment, receive: Callable[[int, Sequence[TaskResult]], None]) -> Summary:
    tasks = list(work.suite.tasks.values())
    if not work.cluster:
        return await grade_runs(grader, tasks, work.runs, receive, elsewhere=work.running, labels=work.labels)
    from gta_grader.grading.cluster.head import Head

    async with Head(work.cluster.address, grader, work.runs, work.cluster.opener) as head:
        slots = asyncio.Semaphore(work.running)

        async def grade(task: Task, run: Run, labels: Overrides | None) -> list[TaskResult]:
            async with slots if work.running else nullcontext():  # No worker knows of the others' agents.
                return await head.grade(task, run, labels)

        width = work.running or head.width
        return await grade_runs(grader, tasks, work.runs, receive, grade=grade, elsewhere=width, labels=work.labels)


@contextmanager
def _progress_bar(title: str, total: int, is_shown: bool) -> Iterator[Callable[[], Any]]:
    if not is_shown:
        yield lambda: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, desc=title, unit="task", leave=False) as bar:
        yield bar.update


def _public_settings(grader: Grader) -> dict[str, Any]:
    """What is needed to repeat the grading, without anything that could hold a key."""
    endpoints = grader.endpoints
    judges = ["none"] if endpoints is None else [f"{one.model}@{one.public_url}" for one in endpoints] or ["embedded"]
    settings = {name: value for name, value in asdict(grader.settings).items() if name != "base_url"}
    settings["judge_options"] = json.loads(redact(json.dumps(settings["judge_options"], default=str)))
    return {"judge": judges} | settings
