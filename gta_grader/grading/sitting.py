"""One submission on its way to a result: all that is decided without a judge."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gta_grader.evidence import Evidence, FileChanged, Library
from gta_grader.evidence.exhibit import FileExhibit
from gta_grader.grading.checking import run_check
from gta_grader.grading.flagging import find_flags
from gta_grader.grading.measuring import measure
from gta_grader.grading.outcome import fingerprint, task_result, work_fingerprint
from gta_grader.grading.overrides import Overrides, overrule
from gta_grader.grading.rounds import NotRun
from gta_grader.grading.settings import Settings
from gta_grader.judges.base import scope
from gta_grader.model import InputError, Node, Submission, Task, Verdict, describe, flags, roll_up
from gta_grader.model.atomic.steps import Similar
from gta_grader.model.published import RULES
from gta_grader.model.published.rule import Measures
from gta_grader.model.results import Delivered, Flag, TaskResult
from gta_grader.model.submission import Fetch
from gta_grader.model.trace import Effort
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store
from gta_grader.traces import effort_of

_LONGEST_BLANK = 4_096
_LONGEST_LIGHT_MESSAGE = 100_000


class Tools(NamedTuple):
    settings: Settings
    store: Store
    library: Library
    similar: Similar


class Sitting:
    """Call `check`, `settle` the judge's verdicts on `to_judge`, and take the `result`."""

    def __init__(self, task: Task, fetch: Fetch, tools: Tools, labels: Overrides) -> None:
        self.evidence: Evidence | None = None
        self.to_judge: Sequence[Node] = ()
        self._whole, self._tools, self._labels = task, tools, labels
        self._verdicts: dict[str, Verdict] = {}
        self._flags: tuple[Flag, ...] = ()
        self._measures: Measures | None = None
        self._effort: Effort | None = None
        self._work = ""
        self._submission: Submission | None = None
        # Why the submission could not be read.
        self._unread: str | None = None
        try:
            self._submission = fetch(task.id)
        except Exception as fault:
            self._give_up(fault)
        rule = RULES.get(task.scoring or "")
        # The part of the task that applies to this submission.
        self._tree = rule.tree_for(task, self._submission) if rule and rule.tree_for else task
        self._leaves = {node.checkpoint.id: node for node in self._tree.walk() if node.checkpoint.is_leaf}

    @property
    def is_light(self) -> bool:
        """Whether `check` is sure to be over in a moment."""
        left = self._submission or Submission()
        has_checks = any(leaf.check for leaf, _ in self._leaves.values())
        if has_checks or left.trace or left.prediction or len(left.final_message) > _LONGEST_LIGHT_MESSAGE:
            return False
        inputs = (self._tree.folder / name for name in self._tree.inputs)
        return self._tools.library.is_light([*inputs, *left.files.values()])

    def check(self) -> None:
        is_empty = self._read()
        if not self.evidence:
            self.settle(dict.fromkeys(self._leaves, Verdict(score=None, reason=self._unread or "")))
        elif is_empty:
            reason = "The submission holds nothing." if self._submission else "There is no submission."
            self._flags = (Flag(flags.NOTHING_DELIVERED, None, reason), *self._flags)
            self.settle(dict.fromkeys(self._leaves, _zero(reason)))
        else:
            self._run_checks(self.evidence)
        self._give_up_if_changed()
        if not self._tools.settings.dry_run:
            work = self.evidence or self._submission
            self._measures = measure(self._whole, self._tree, work, self._verdicts, self._tools.similar)
            self._effort = effort_of(self.evidence) if self.evidence else None

    def settle(self, verdicts: Mapping[str, Verdict]) -> None:
        self._verdicts |= verdicts
        threshold = self._tools.settings.threshold
        for name in self._labels.keys() & verdicts.keys():
            leaf = self._leaves[name].checkpoint
            self._verdicts[name] = overrule(leaf, verdicts[name], self._labels[name], self._work, threshold)

    def result(self, run: str, trial: int) -> TaskResult:
        threshold = self._tools.settings.threshold
        result = task_result(
            self._tree, self._verdicts, self._flags, threshold, run=run, trial=trial, measures=self._measures
        )
        result.effort, result.rubric, result.work = self._effort, fingerprint(self._whole), self._work
        if self.evidence:
            result.files = tuple(Delivered(one.name, one.size, one.digest[:16]) for one in self.evidence.files)
        return result

    def _read(self) -> bool:
        """Whether the submission holds nothing."""
        if self._unread:
            return False
        try:
            evidence = evidence_for(self._tree, self._submission, self._tools.library)
            found, is_empty, work = find_flags(evidence), _holds_nothing(evidence), work_fingerprint(evidence)
        except Exception as fault:
            self._give_up(fault)
            return False
        self.evidence, self._flags, self._work = evidence, found, work
        return is_empty

    def _give_up_if_changed(self) -> None:
        try:
            if self.evidence:
                self.evidence.confirm()
        except FileChanged as fault:
            self.evidence, self.to_judge, self._flags = None, (), ()
            self.settle(dict.fromkeys(self._leaves, Verdict(score=None, reason=redact(str(fault)))))

    def _give_up(self, fault: Exception) -> None:
        if isinstance(fault, InputError):
            raise fault
        if isinstance(fault, NotRun):
            self._submission, self._unread = fault.like, redact(describe(fault))
        else:
            self._unread = redact(f"could not read the submission: {describe(fault)}")

    def _run_checks(self, evidence: Evidence) -> None:
        settings, store, _, similar = self._tools
        verdicts = {}
        for leaf, _ in self._leaves.values():
            if leaf.check and not settings.dry_run:
                verdicts[leaf.id] = run_check(
                    leaf, evidence, store, similar, allow_unsandboxed=settings.allow_unsandboxed
                )
            elif leaf.check:
                verdicts[leaf.id] = Verdict(score=None, reason="a dry run")
            elif not (leaf.trace or scope(evidence, leaf)):
                verdicts[leaf.id] = _zero(
                    f"Nothing was delivered that matches {leaf.path}." if leaf.path else "Nothing was delivered."
                )
        self.settle(verdicts)
        self.to_judge = [node for name, node in self._leaves.items() if name not in verdicts]
        if verdicts and self.to_judge:  # What the checks have already blocked is not worth a request.
            scores = {name: one.score for name, one in self._verdicts.items()}
            outcomes = roll_up(self._tree, scores, settings.threshold).checkpoints
            self.to_judge = [node for node in self.to_judge if not outcomes[node.checkpoint.id].blocked_by]


def evidence_for(task: Task, submission: Submission | None, library: Library) -> Evidence:
    submission = submission or Submission()
    return Evidence(task, submission, library)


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
    return not file.size or not file.source.read_bytes().strip()


def _zero(reason: str) -> Verdict:
    return Verdict(score=0, by="rule", reason=reason)
