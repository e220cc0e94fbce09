"""Grades one submission: checks first, then the judge on what is left."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from gta_grader.evidence import Evidence, Library
from gta_grader.evidence.exhibit import FileExhibit
from gta_grader.grading.checking import run_check
from gta_grader.grading.flagging import find_flags
from gta_grader.grading.given import as_given
from gta_grader.grading.judging import JudgeChoice, Judging, choose_endpoints
from gta_grader.grading.measuring import measure
from gta_grader.grading.outcome import fingerprint, task_result
from gta_grader.grading.rounds import NotRun
from gta_grader.grading.settings import Settings
from gta_grader.judges.base import scope
from gta_grader.model import Checkpoint, InputError, Node, Submission, Task, Verdict, describe, flags, roll_up
from gta_grader.model.published import RULES
from gta_grader.model.published.rule import Measures
from gta_grader.model.results import Delivered, Flag, TaskResult
from gta_grader.model.submission import Fetch
from gta_grader.model.trace import Effort
from gta_grader.runtime.secrets import redact, remember_keys
from gta_grader.runtime.similarity import Similarity
from gta_grader.runtime.store import Store
from gta_grader.traces import effort_of

_LONGEST_BLANK = 4_096


@dataclass(slots=True)
class _Checked:
    # The part of the task that applies to this submission.
    tree: Task
    verdicts: dict[str, Verdict]
    flags: tuple[Flag, ...] = ()
    evidence: Evidence | None = None
    to_judge: Sequence[Node] = field(default_factory=list)
    measures: Measures | None = None
    effort: Effort | None = None
    # In the place of evidence, whatever is known of a submission that could not be read.
    unread: Submission | None = None


class Grader:
    """Holds what the tasks of a job share: the store, the readers and the judge. Use it with `async with`."""

    def __init__(
        self, settings: Settings, judge: JudgeChoice = None, store_path: Path | None = None, *, progress: bool = False
    ) -> None:
        remember_keys()
        self.settings = settings
        self.endpoints = choose_endpoints(judge, settings)
        self._store = Store(store_path)
        self.library = Library(self._store)
        self._similar = Similarity(self._store, progress=progress)
        try:
            self.judging = Judging(self.endpoints, settings, self._store, progress=progress)
        except InputError:
            self._store.close()
            raise

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.library.close()
        await self.judging.close()
        self._store.close()

    async def grade(self, task: Task, fetch: Fetch, *, run: str = "run", trial: int = 1) -> TaskResult:
        """Only a failure of the store raises."""
        checked = await asyncio.to_thread(self._check_and_measure, task, fetch)
        if checked.evidence and checked.to_judge:
            checked.verdicts |= await self.judging.decide(checked.evidence, checked.to_judge)
        threshold = self.settings.threshold
        result = task_result(
            checked.tree, checked.verdicts, checked.flags, threshold, run=run, trial=trial, measures=checked.measures
        )
        result.effort, result.rubric = checked.effort, fingerprint(task)
        if checked.evidence:
            result.files = tuple(Delivered(one.name, one.size, one.digest[:16]) for one in checked.evidence.files)
        if self.settings.stages and checked.evidence and result.status != "missing" and not self.settings.dry_run:
            await self.judging.add_stages(checked.evidence, result)
        return result

    async def explain(self, task: Task, fetch: Fetch, leaves: Sequence[Checkpoint]) -> Mapping[str, Verdict]:
        """Second verdicts, whose reasons an agent may be shown. No score rests on them."""
        evidence = await asyncio.to_thread(lambda: self._evidence(task, fetch(task.id)))
        return await self.judging.decide_openly(evidence, leaves)

    def _evidence(self, task: Task, submission: Submission | None) -> Evidence:
        submission = submission or Submission()
        return Evidence(as_given(task, submission), submission, self.library)

    def _check_and_measure(self, task: Task, fetch: Fetch) -> _Checked:
        checked = self._check(task, fetch)
        if not self.settings.dry_run:
            checked.measures = measure(
                task, checked.tree, checked.evidence or checked.unread, checked.verdicts, self._similar
            )
            checked.effort = effort_of(checked.evidence) if checked.evidence else None
        return checked

    def _check(self, whole: Task, fetch: Fetch) -> _Checked:
        submission = None
        try:
            submission = fetch(whole.id)
            task = _tree_for(whole, submission)
            evidence = self._evidence(task, submission)
            found, is_empty = find_flags(evidence), _holds_nothing(evidence)
        except InputError:
            raise
        except Exception as fault:
            context = "" if isinstance(fault, NotRun) else "could not read the submission: "
            unread = fault.like if isinstance(fault, NotRun) else submission
            task, reason = _tree_for(whole, unread), redact(context + describe(fault))
            return _Checked(task, _all(_leaves(task), Verdict(score=None, reason=reason)), unread=unread)
        leaves = _leaves(task)
        if is_empty:
            reason = "The submission holds nothing." if submission else "There is no submission."
            found = (Flag(flags.NOTHING_DELIVERED, None, reason), *found)
            return _Checked(task, _all(leaves, _zero(reason)), found, evidence)

        verdicts = {}
        for leaf, _ in leaves:
            if leaf.check and not self.settings.dry_run:
                verdicts[leaf.id] = run_check(
                    leaf, evidence, self._store, self._similar, allow_unsandboxed=self.settings.allow_unsandboxed
                )
            elif leaf.check:
                verdicts[leaf.id] = Verdict(score=None, reason="a dry run")
            elif not (leaf.trace or scope(evidence, leaf)):
                verdicts[leaf.id] = _zero(
                    f"Nothing was delivered that matches {leaf.path}." if leaf.path else "Nothing was delivered."
                )
        to_judge = [node for node in leaves if node.checkpoint.id not in verdicts]
        if verdicts and to_judge:  # What the checks have already blocked is not worth a request.
            outcomes = roll_up(task, {name: one.score for name, one in verdicts.items()}, self.settings.threshold)
            to_judge = [node for node in to_judge if not outcomes.checkpoints[node.checkpoint.id].blocked_by]
        return _Checked(task, verdicts, found, evidence, to_judge)


def _tree_for(task: Task, submission: Submission | None) -> Task:
    rule = RULES.get(task.scoring or "")
    return rule.tree_for(task, submission) if rule and rule.tree_for else task


def _leaves(task: Task) -> list[Node]:
    return [node for node in task.walk() if node.checkpoint.is_leaf]


def _holds_nothing(evidence: Evidence) -> bool:
    left = evidence.submission
    records = [
        one for one in (left.trace, left.state) if one and not (isinstance(one, Path) and not one.stat().st_size)
    ]
    if evidence.final or records or (left.prediction and left.prediction.steps):
        return False
    return all(map(_is_blank, evidence.files))


def _is_blank(file: FileExhibit) -> bool:
    if file.size > _LONGEST_BLANK or file.document.unread or any(one.text.strip() for one in file.document.passages):
        return False
    # A picture has no text either.
    return not file.size or not file.source.path.read_bytes().strip()


def _zero(reason: str) -> Verdict:
    return Verdict(score=0, by="rule", reason=reason)


def _all(leaves: Sequence[Node], verdict: Verdict) -> dict[str, Verdict]:
    return {node.checkpoint.id: verdict for node in leaves}
