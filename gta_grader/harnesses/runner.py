"""Takes one agent through its turns, and keeps each as a submission. A turn that is kept is not taken again."""

import asyncio
import re
import shutil
import time
import uuid
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import count, product
from pathlib import Path

from gta_grader.evidence import limits
from gta_grader.grading import Grader
from gta_grader.grading.out_folder import replacing
from gta_grader.grading.rounds import RunInRounds
from gta_grader.harnesses import function, isolation, kept, locks, saved_keys
from gta_grader.harnesses.agent import TIMED_OUT, Agent, Attempt, CannotRun, Turn
from gta_grader.harnesses.feedback import compose_feedback
from gta_grader.harnesses.job import Job
from gta_grader.harnesses.kept import RunInfo, place_of, read_info
from gta_grader.harnesses.workspace import Desk
from gta_grader.model import FINAL_MESSAGE, InputError, Task, describe
from gta_grader.model.results import TaskResult
from gta_grader.runtime.sandbox import why_no_sandbox
from gta_grader.runtime.scratch import remove_tree, unlock_tree
from gta_grader.runtime.secrets import redact, remember_keys
from gta_grader.runtime.store import key_of
from gta_grader.suites.folders import read_folder

# Seconds before the second and the third try.
_WAITS = (1.0, 4.0)
# After so many turns in a row that could not be run, each gets one try until one succeeds.
_PATIENCE = 4
_LONGEST_LOG = 100_000
_KEY_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


class Runner:
    """Raises InputError for a bad set-up."""

    def __init__(self, name: str, agent: Agent, job: Job) -> None:
        self.name, self._agent, self._job = name, agent, job
        self._folder = job.out / "runs" / name
        if not kept.is_kept(self._folder) and any(self._folder.glob("[!.]*")):
            raise InputError(f"{self._folder}: was not made by `run`; choose another --name or --out")
        options = agent.options
        self._variables = isolation.variables_for(options)
        keys = {options.key_variable, *filter(_KEY_NAME.search, (*options.pass_env, *options.env))}
        self._keys = [
            value for name, value in self._variables.items() if name in keys and len(value) >= isolation.SHORTEST_KEY
        ]
        remember_keys(*self._keys)
        agent.prepare(list(job.tasks.values()), job.rubrics)
        self._view = isolation.view_for(agent, self._variables, job.secrets, job.out, job.tasks)
        passed = (self._variables[name] for name in options.pass_env if name not in keys)
        self._identity = key_of(type(agent).__name__, options.model_dump_json(), agent.fingerprint(), *passed).hex()
        self._failures_in_a_row = self._reused_rounds = 0
        self._exits: Counter[str] = Counter()
        self._example = ""
        # A callable's thread on another worker cannot be ended, or even seen.
        self._desk_mark = [uuid.uuid4().hex] if job.is_guest and isinstance(agent, function.Function) else []

    def open(self, grader: Grader) -> list[RunInRounds]:
        """Sets aside all that is out of date first, so that a job that is stopped leaves no mix of old and new."""
        job, settings = self._job, self._job.settings
        reused = stale = 0
        for trial, task in product(range(1, settings.trials + 1), job.tasks.values()):
            if self._is_kept(task, trial, 1, self._key(task, task.goal, None)):
                reused += 1
            else:
                stale += self._retire(task, trial, 1)
        if reused:
            job.tell(f"{self.name}: reused {reused} of {settings.trials * len(job.tasks)} tasks, already finished")
        if stale:
            job.tell(
                f"{self.name}: running {stale} again, as the agent, a goal or an input has changed; the earlier work "
                f"is now in {job.out / '.replaced' / self.name} (--name keeps two agents side by side)"
            )
        self._folder.mkdir(parents=True, exist_ok=True)
        manifest = kept.Manifest(
            trials=settings.trials,
            rounds=settings.feedback + 1,
            tasks=list(job.tasks),
            agent=self._identity,
            is_step_by_step=self._agent.is_step_by_step,
        )
        with replacing(self._folder / kept.MANIFEST) as file:
            file.write(manifest.model_dump_json().encode())
        return self._trials(grader)

    def join(self, grader: Grader) -> list[RunInRounds]:
        """The runs that another process has opened."""
        if not kept.is_kept(self._folder):
            raise InputError(f"{self._folder}: is not there; every worker must share OUT")
        if kept.read_manifest(self._folder).agent != self._identity:
            raise InputError(f"{self.name}: its files, version or variables are not those that the job began with")
        return self._trials(grader)

    def _trials(self, grader: Grader) -> list[RunInRounds]:
        return kept.open_kept(self.name, self._folder, self._job.tasks, play=partial(self._play, grader))

    def count_workers_turns(self) -> None:
        """What they would have told, going by the rounds that are kept."""
        job, unconfined = self._job, 0
        for trial, task in product(range(1, job.settings.trials + 1), job.tasks):
            for number in range(1, job.settings.feedback + 2):
                if (info := read_info(folder := self._folder / place_of(task, trial, number))) and not info.not_run:
                    self._count_exit(info, folder)
                    unconfined += self._agent.is_confined and info.isolation == "none"
        if unconfined:
            job.tell(f"{self.name}: {unconfined} turns ran unconfined, with access to the rubric: no sandbox worked")

    def close(self) -> None:
        if self._reused_rounds:
            self._job.tell(f"{self.name}: reused {self._reused_rounds} rounds of feedback")
        if self._exits:
            counts = ", ".join(f"{ending} ({number})" for ending, number in self._exits.most_common())
            self._job.tell(f"{self.name}: graded on what it left after exit {counts}; see {self._example}")

    def _count_exit(self, info: RunInfo, folder: Path) -> None:
        if info.exit:
            self._exits[str(info.exit)] += 1
            self._example = str(log if (log := folder / "log.txt").exists() else folder)

    async def _play(self, grader: Grader, trial: int, task: Task, number: int, before: TaskResult | None) -> None:
        lock = self._job.drafts / f"{self._short_name(task, trial)}.lock"
        async with locks.holding(lock) if self._job.is_guest else nullcontext():
            await self._renew(grader, trial, task, number, before)

    async def _renew(self, grader: Grader, trial: int, task: Task, number: int, before: TaskResult | None) -> None:
        message: str | None = task.goal
        earlier = None
        if before:
            last = self._folder / place_of(task.id, trial, number - 1)
            earlier, mode = read_info(last), self._job.settings.feedback_mode
            message = await compose_feedback(grader, task, lambda _: read_folder(last), before, mode)
            if not message and before.status == "incomplete":  # Our failure to grade must not undo a finished round.
                return
        if message and self._is_kept(task, trial, number, self._key(task, message, earlier)):
            self._reused_rounds += number > 1
            return
        self._retire(task, trial, number)
        if message:
            async with self._job.slots:
                await self._take(task, trial, number, message, earlier)

    def _short_name(self, task: Task, trial: int, *marks: str) -> str:
        return key_of(self.name, task.id, str(trial), *marks).hex()[:12]

    def _desk(self, task: Task, trial: int) -> Desk:
        """The same in every round, unless a callable that was abandoned may still write there."""
        name = self._short_name(task, trial, *self._desk_mark)
        desks = (Desk(self._job.desks / f"{name}{'-' * n}", self._job.inputs[task.id], self._keys) for n in count())
        return next(desk for desk in desks if desk.workspace not in function.in_use)

    def _key(self, task: Task, message: str, earlier: RunInfo | None) -> str:
        return key_of(earlier.key if earlier else self._identity, self._job.given[task.id], message).hex()

    def _is_kept(self, task: Task, trial: int, number: int, key: str) -> bool:
        info, limit = read_info(self._folder / place_of(task.id, trial, number)), self._job.settings.agent_timeout
        if not info or info.not_run or info.key != key:
            return False
        # Another time limit touches only a turn that met the old one, or would meet the new.
        return info.time_limit == limit or (info.exit != TIMED_OUT and info.turn_seconds <= limit)

    def _retire(self, task: Task, trial: int, first: int) -> bool:
        """Moves this round and the later ones out of the run, the last first. True if that held any work."""
        end = next(number for number in count(first) if not (self._folder / place_of(task.id, trial, number)).exists())
        had_work = False
        for number in reversed(range(first, end)):
            place = place_of(task.id, trial, number)
            target = self._job.drafts / uuid.uuid4().hex
            if not ((info := read_info(self._folder / place)) and info.not_run):
                had_work, target = True, self._job.out / ".replaced" / self.name / place
                remove_tree(target)
            _move(self._folder / place, target)
        return had_work

    async def _take(self, task: Task, trial: int, number: int, message: str, earlier: RunInfo | None) -> None:
        job, place, desk = self._job, place_of(task.id, trial, number), self._desk(task, trial)
        saved, draft = job.out / ".state" / self.name, job.drafts / uuid.uuid4().hex
        info = RunInfo(
            isolation="bubblewrap" if self._agent.is_confined and not why_no_sandbox() else "none",
            time_limit=job.settings.agent_timeout,
            agent=self._identity,
            given=job.given[task.id],
            key=self._key(task, message, earlier),
        )
        try:
            last = saved / place_of(task.id, trial, number - 1) if earlier else None
            turn, seconds = await self._try(task, trial, number, message, desk, last)
            remember_keys(*turn.secrets)
            desk = replace(desk, keys=[*desk.keys, *turn.secrets])
            await asyncio.to_thread(unlock_tree, desk.root)
            await asyncio.to_thread(self._write, turn, desk, draft)
            info.skipped = await asyncio.to_thread(self._harvest, desk, draft / "files", saved / place)
        except InputError:
            raise
        except Exception as fault:  # Ours: never a zero, and never the end of the job.
            for half_made in (draft, saved / place, desk.root):
                remove_tree(half_made)
            draft.mkdir()
            info.not_run = redact(describe(fault))
        else:
            before = earlier or RunInfo(seconds=0, cost=0)
            info.exit, info.turn_seconds = turn.exit, round(seconds, 3)
            info.seconds = round(seconds + (before.seconds or 0), 3)
            info.cost = None if turn.cost is None or before.cost is None else turn.cost + before.cost
        if earlier:
            (draft / "feedback.txt").write_text(message, encoding="utf-8")
        (draft / "run.json").write_text(info.model_dump_json(indent=2, exclude_none=True), encoding="utf-8")
        _move(draft, self._folder / place)
        remove_tree(desk.root)
        self._count_exit(info, self._folder / place)

    async def _try(
        self, task: Task, trial: int, number: int, message: str, desk: Desk, last: Path | None
    ) -> tuple[Turn, float]:
        """The turn and its seconds. Each try finds the desk as the first did."""
        waits, seconds = iter(_WAITS), 0.0

        async def play(attempt: Attempt, message: str) -> Turn:
            nonlocal seconds
            began = time.monotonic()
            try:
                async with asyncio.timeout(attempt.seconds + self._agent.grace) as deadline:
                    return await self._agent.turn(attempt, message)
            except TimeoutError:
                if deadline.expired():
                    return Turn(exit=TIMED_OUT)
                raise
            finally:
                seconds = time.monotonic() - began

        while True:
            await asyncio.to_thread(self._lay, desk, last)
            attempt = Attempt(
                task=task,
                trial=trial,
                round=number,
                workspace=desk.workspace,
                home=desk.root / "home",
                notes=desk.root / "notes",
                seconds=self._job.settings.agent_timeout,
                variables=dict(self._variables),
                view=self._view._replace(writable=[desk.root / "home"]),
            )
            try:
                environment, own = await self._job.start(self._agent, task), partial(play, attempt)
                turn = await (environment.host(attempt, message, own) if environment else own(message))
                _require_room(desk)
            except InputError:
                raise
            except Exception:
                if self._failures_in_a_row >= _PATIENCE or (wait := next(waits, None)) is None:
                    self._failures_in_a_row += 1
                    raise
                await asyncio.sleep(wait)
            else:
                self._failures_in_a_row = 0
                return turn, seconds

    def _lay(self, desk: Desk, last: Path | None) -> None:
        desk.lay(last)
        _require_room(desk)
        saved_keys.put_back(desk.root, self._keys)

    def _harvest(self, desk: Desk, files: Path, saved: Path) -> list[str]:
        skipped = desk.harvest(files, saved)
        saved_keys.take_out(saved, self._keys)
        return skipped

    def _write(self, turn: Turn, desk: Desk, draft: Path) -> None:
        texts = {FINAL_MESSAGE: turn.final, **({"log.txt": redact(turn.log[-_LONGEST_LOG:])} if turn.log else {})}
        draft.mkdir()
        for name, record in {**turn.records, **{n: text.encode(errors="replace") for n, text in texts.items()}}.items():
            # The agent may have put a link in the place of a file.
            if isinstance(record, Path) and record.is_relative_to(desk.root) and record.resolve() != record:
                continue
            (draft / name).write_bytes(desk.without_keys(record.read_bytes() if isinstance(record, Path) else record))


def _require_room(desk: Desk) -> None:
    """An agent that could not write its work has not failed at it."""
    if shutil.disk_usage(desk.root.parent).free < limits.SPARE_BYTES:
        raise CannotRun("the temporary disk is full; make room or set TMPDIR")


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
